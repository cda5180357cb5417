import { expect } from 'vitest';
import type { Scenario } from '../chaos.ts';
import { GIT_STEPS } from '../git-trap.ts';
import { WITH_GIT } from '../kills.ts';
import { together } from '../together.ts';

const TASKS = [
  { taskId: 'left', dependsOn: [] },
  { taskId: 'right', dependsOn: [] },
  { taskId: 'red', dependsOn: ['left', 'right'] },
].map((task) => ({ role: 'developer', ...task }));

const sides = (text) => `export const sides = '${text}';\n`;

/** `left` and `right` collide in one line, and `red` fails the check at first. */
function work(turn) {
  const { taskId, attempt } = turn;
  if (taskId === 'left' || taskId === 'right') {
    const seesOther = turn.read('sides.js').includes(taskId === 'left' ? 'right' : 'left');
    turn.write('sides.js', sides(seesOther ? 'left right' : taskId));
  }
  const { dependsOn } = TASKS.find((task) => task.taskId === taskId);
  const isSound = dependsOn.every((id) => turn.has(`${id}.txt`)) && (taskId !== 'red' || attempt > 1);
  return turn.deliver(isSound ? 'ok\n' : 'broken\n');
}

export const crew: Scenario = {
  name: 'crew',
  progress: [0, 50],
  kills: WITH_GIT,
  gitSteps: GIT_STEPS,
  async run(chaos) {
    const { world, limits } = chaos;
    world.init({ 'sides.js': sides('none') });
    world.configure({ checks: ['! grep -rqs broken --include=*.txt .'], limits });
    const bothBegun = together(2);
    chaos.play(async (turn) => {
      if (turn.role === 'lead') return turn.tool('declare_tasks', { tasks: TASKS });
      if (await bothBegun(turn)) await work(turn);
    });

    const report = await chaos.finish(['run', '--project', world.repo, '--task', 'Build the sample.']);
    const ids = TASKS.map(({ taskId }) => taskId);
    chaos.expectLanded(report, ids);
    expect(ids.map((id) => world.show(report.branch, `${id}.txt`))).toEqual(ids.map(() => 'ok'));
    expect(`${world.show(report.branch, 'sides.js')}\n`).toBe(sides('left right'));
    expect(report.tasks.find(({ id }) => id === 'red').attempts).toBe(2);
  },
};
