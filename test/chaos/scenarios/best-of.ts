import { expect } from 'vitest';
import type { Scenario } from '../chaos.ts';
import { GIT_STEPS } from '../git-trap.ts';
import { WITH_GIT } from '../kills.ts';

/** Only the second candidate passes the tests of both sound ones. The third is red. */
const CANDIDATES = {
  'developer-1': { 'greet.txt': 'hello\n', 'tests/small.test.sh': 'grep -q hello greet.txt\n' },
  'developer-2': { 'greet.txt': 'hello\nHELLO\n', 'tests/capital.test.sh': 'grep -q HELLO greet.txt\n' },
  'developer-3': { 'greet.txt': 'bye\n', 'tests/wrong.test.sh': 'false\n' },
};

function play(turn) {
  if (turn.role === 'lead') return turn.tool('declare_tasks', { tasks: [{ taskId: 'greet', role: 'developer' }] });
  for (const [file, text] of Object.entries(CANDIDATES[turn.agentId])) turn.write(file, text);
  return turn.complete();
}

export const bestOf: Scenario = {
  name: 'best-of',
  progress: [0, 33],
  kills: WITH_GIT,
  gitSteps: GIT_STEPS,
  async run(chaos) {
    const { world, limits } = chaos;
    world.init({ 'tests/old.test.sh': 'true\n' });
    world.configure({ checks: ['for each in tests/*.sh; do sh "$each" || exit 1; done'], limits });
    chaos.play(play);

    const report = await chaos.finish(['run', '--project', world.repo, '--task', 'Greet.', '--best-of', '3']);
    const [{ candidates }] = report.tasks;
    expect(candidates.map(({ status }) => status)).toEqual(['not_chosen', 'chosen', 'not_chosen']);
    const branches = [candidates[0].branch, report.branch, candidates[2].branch];
    chaos.expectLanded(report, ['greet'], branches);
    expect(branches.map((branch) => world.show(branch, 'greet.txt'))).toEqual(['hello', 'hello\nHELLO', 'bye']);
  },
};
