import { expect } from 'vitest';
import { planning } from '../../helpers/crew.ts';
import type { Scenario } from '../chaos.ts';
import { GIT_STEPS } from '../git-trap.ts';
import { WITH_GIT } from '../kills.ts';

const name = (value) => `export const name = '${value}';\n`;

const isQueued = (world) => world.events('sync.queued').at(-1)?.commit === world.git('rev-parse', 'HEAD');

function work(turn) {
  turn.write('name.js', name(turn.taskId === 'a' ? 'crew' : 'both'));
  return turn.complete();
}

/** The user's branch moves twice after the run has finished: first with a conflict, then with none. */
export const sync: Scenario = {
  name: 'sync',
  progress: [8, 30],
  kills: WITH_GIT,
  gitSteps: GIT_STEPS,
  async run(chaos) {
    const { world, limits } = chaos;
    world.init({ 'name.js': name('first') });
    world.configure({ limits });
    chaos.play(planning(['a'], work));
    let { report } = await world.run(0);
    const args = ['sync', report.runId];
    let restarts = 0;
    // Once the merge is queued, a user may go on with either command.
    const again = (runId) => (isQueued(world) && restarts++ % 2 === 0 ? ['resume', runId] : args);

    for (const files of [{ 'name.js': name('user') }, { 'other.txt': 'other\n' }]) {
      world.commit(files);
      const parents = `${report.head} ${world.git('rev-parse', 'HEAD')}`;
      report = await chaos.finish(args, again);
      expect(world.git('log', '-1', '--format=%P', report.branch)).toBe(parents);
    }
    chaos.expectLanded(report, ['a', 'sync', 'sync-2']);
    expect(`${world.show(report.branch, 'name.js')}\n`).toBe(name('both'));
    expect([report.tasks.length, world.crew.prompts({ taskId: 'sync-2' })]).toEqual([3, []]);
  },
};
