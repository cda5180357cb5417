import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { planning } from '../test/helpers/crew.ts';
import { test } from '../test/helpers/world.ts';
import { handOff } from './hand-off.ts';
import { timed } from './lab.ts';

const FILES = 50_000;
const PLANNING_MS = 5000;

/** A hundred small files in each folder. */
function initLarge(world) {
  const files = Array.from({ length: FILES }, (_, i) => [
    `src/${Math.floor(i / 100)}/${i}.js`,
    `export default ${i};\n`,
  ]);
  world.init(Object.fromEntries(files));
  world.git('gc', '--quiet');
}

test('first prompt in a large repository', async ({ world, crew, task }) => {
  initLarge(world);
  const worktreeMs = await timed(() => world.git('worktree', 'add', '--quiet', '--detach', join(world.dir, 'plain')));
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
  task.meta.figures = [{ work: '50,000 files: hand-off', ...(await handOff(world, 10)), unit: 'ms', times: 1.5 }];
});
