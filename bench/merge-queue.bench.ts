import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { planning } from '../test/helpers/crew.ts';
import { test } from '../test/helpers/world.ts';
import { timed, working } from './lab.ts';

const ids = Array.from({ length: 16 }, (_, i) => `t${i}`);

test.for([
  { work: '16 tasks finishing together', times: 0.15 },
  { work: 'The same, with one of them bad', times: 0.55, bad: 't10' },
  { work: 'The same, with four checks side by side', times: 0.35, bad: 't10', parallelChecks: 4 },
])('$work', async ({ work, times, bad, parallelChecks = 1 }, { world, crew, task }) => {
  const check = 'sleep 2 && ! grep -qs bad t*.txt';
  world.init();
  world.configure({ checks: [check], limits: { parallelTasks: 16, parallelChecks, attempts: 1 } });
  crew.play = planning(ids, async (turn) => {
    await working(crew, 16);
    await turn.deliver(turn.taskId === bad ? 'bad\n' : 'ok\n');
  });
  await world.run(bad ? 1 : 0);
  expect(world.events('task.landed').length).toBe(bad ? 15 : 16);
  const ends = [...world.events('task.landed'), ...world.events('task.closed')].map(({ at }) => at);
  const value = (Math.max(...ends) - world.events('task.submitted')[0].at) / 1000;
  const once = await timed(() => execFileSync('sh', ['-c', check], { cwd: world.repo }));
  task.meta.figures = [{ work, value, baseline: (16 * once) / 1000, unit: 's', times }];
});
