import { setTimeout as sleep } from 'node:timers/promises';
import { planning } from '../test/helpers/crew.ts';
import { test, World } from '../test/helpers/world.ts';
import { handOff } from './hand-off.ts';

const ids = (count) => Array.from({ length: count }, (_, i) => `t${i}`);

/** From the first event of one type to the last of another. */
const span = (world, from, to) => world.events(to).at(-1).at - world.events(from)[0].at;

test('five layers', async ({ world, crew, task }) => {
  const id = (layer, i) => `t${layer * 4 + (i % 4)}`;
  const tasks = ids(20).map((taskId, n) => {
    const layer = Math.floor(n / 4);
    return { taskId, dependsOn: layer ? [id(layer - 1, n), id(layer - 1, n + 1)] : [] };
  });
  world.init();
  crew.play = planning(tasks, (turn) => sleep(2000).then(() => turn.deliver()));
  await world.run();
  const value = span(world, 'task.declared', 'task.landed') / 1000;
  task.meta.figures = [{ work: '20 tasks in five layers', value, baseline: 10, unit: 's', times: 1.15 }];
});

test('hand-off', async ({ world, task }) => {
  world.init();
  task.meta.figures = [{ work: 'Hand-off', ...(await handOff(world, 60, 'hand-off.sh')), unit: 'ms', times: 1.5 }];
});

test('many tasks', async ({ task }) => {
  const seconds = [];
  for (const count of [50, 500]) {
    const world = await World.create();
    world.init();
    world.crew.play = planning(ids(count));
    await world.run();
    seconds.push(span(world, 'task.declared', 'task.landed') / 1000);
    await world.close();
  }
  task.meta.figures = [
    { work: '500 tasks, against 50', value: seconds[1], baseline: seconds[0], unit: 's', times: 12 },
  ];
});
