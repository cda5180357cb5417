import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { planning } from '../test/helpers/crew.ts';
import { test } from '../test/helpers/world.ts';
import { handOff } from './hand-off.ts';
import { timed } from './lab.ts';

const FILES = 50_000;
const PLANNING_MS = 5000;

/** A hundred small files in each folder. They are imported as one pack, as a clone has them. */
function initLarge(world) {
  const data = (text) => `data ${text.length}\n${text}\n`;
  const files = Array.from(
    { length: FILES },
    (_, i) => `M 100644 inline src/${Math.floor(i / 100)}/${i}.js\n${data(`export default ${i};\n`)}`,
  );
  const header = `commit refs/heads/main\ncommitter Test <test@example.com> 0 +0000\n${data('Add many files')}`;
  const input = `${header}from refs/heads/main^0\n${files.join('')}`;
  world.init();
  execFileSync('git', ['fast-import', '--quiet'], { cwd: world.repo, env: world.env, input });
  world.git('reset', '--quiet', '--hard');
  execFileSync('sync');
  // Git reads a file again on each command until its index is newer than the file.
  world.git('status');
}

test('first prompt in a large repository', async ({ world, crew, task }) => {
  initLarge(world);
  const worktreeMs = await timed(() => world.git('worktree', 'add', '--quiet', '--detach', join(world.dir, 'plain')));
  execFileSync('sync');
  let promptedAt = 0;
  const play = planning(['a'], (turn) => {
    promptedAt = performance.now();
    return turn.deliver();
  });
  crew.play = async (turn) => {
    if (turn.role === 'lead' && !promptedAt) await sleep(PLANNING_MS);
    return play(turn);
  };
  const startedAt = performance.now();
  await world.run();
  const [value, baseline] = [(promptedAt - startedAt) / 1000, Math.max(PLANNING_MS, worktreeMs) / 1000];
  task.meta.figures = [{ work: "50,000 files: to the first worker's prompt", value, baseline, unit: 's', times: 1.3 }];
});

test('hand-off in a large repository', async ({ world, task }) => {
  initLarge(world);
  const measured = await handOff(world, 12, 'shortest-hand-off.sh');
  task.meta.figures = [{ work: '50,000 files: hand-off', ...measured, unit: 'ms', times: 1.5 }];
});
