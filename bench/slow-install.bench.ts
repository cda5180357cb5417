import { execFileSync } from 'node:child_process';
import { statfsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { planning, until } from '../test/helpers/crew.ts';
import { test } from '../test/helpers/world.ts';
import { equip, sh } from '../test/toolchains/tools.ts';
import { timed, working } from './lab.ts';

// The project is Flightdeck itself. Its install scripts are left out, since compiling SQLite takes minutes.
const PROJECT = fileURLToPath(new URL('..', import.meta.url));
const INSTALL = 'npm ci --ignore-scripts --no-audit --no-fund';
const WORKERS = ['a', 'b', 'c', 'd'];

/** In megabytes. The whole file system is asked, so that blocks which several files share count once. */
function usedOn(dir) {
  execFileSync('sync');
  const { blocks, bfree, bsize } = statfsSync(dir);
  return ((blocks - bfree) * bsize) / 2 ** 20;
}

test('a slow install', async ({ world, crew, task }) => {
  equip(world, 'npm');
  execFileSync('git', ['clone', '--quiet', '--depth=1', `file://${PROJECT}`, world.repo]);
  const plain = join(world.dir, 'plain');

  const atStart = usedOn(world.dir);
  world.env.npm_config_cache = join(world.dir, 'plain-cache');
  const coldMs = await timed(() => {
    world.git('worktree', 'add', '--quiet', '--detach', plain);
    sh(world, INSTALL, plain);
  });
  const afterOne = usedOn(world.dir);

  world.env.npm_config_cache = join(world.dir, 'cache');
  world.configure({ workspace: { setup: INSTALL } });
  crew.play = planning(WORKERS, (turn) => turn.cancelled);
  const readyMs = await timed(async () => {
    world.launch();
    await working(crew, WORKERS.length);
    await until(() => world.events('head.checked').length > 0);
  });
  const used = usedOn(world.dir) - afterOne;

  const work = 'A slow install: four workers and the checks';
  task.meta.figures = [
    { work, value: readyMs / 1000, baseline: coldMs / 1000, unit: 's', times: 2 },
    { work: 'The same, on disk', value: used, baseline: afterOne - atStart, unit: 'MB', times: 2 },
  ];
});
