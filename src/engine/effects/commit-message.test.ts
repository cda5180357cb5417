import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { issuesClosedBy } from '../../views/commit-text.ts';
import { commitMessage } from './commit-message.ts';

const messageOf = (sim) => commitMessage(sim.run, sim.run.tasks.get('a'));

function submitted(words, goal = 'Build it.') {
  const sim = Sim.planned(['a'], {}, { goal });
  sim.must('developer-1', 'complete_task', words);
  return sim;
}

test.for([
  ['Fixes #7.', 'Fixes (#7).'],
  ['CLOSED: acme/app#7', 'CLOSED: (acme/app#7)'],
  ['resolves issues #1, #2 and GH-3', 'resolves issues (#1), (#2) and (GH-3)'],
  ['Fix https://example.com/a/b/-/issues/7', 'Fix (https://example.com/a/b/-/issues/7)'],
  ['cc @ann-b [skip ci]', 'cc @\u2060ann-b (skip ci)'],
  ['See #7, a fixture #8, @types/node and ann@example.com', 'See #7, a fixture #8, @types/node and ann@example.com'],
])("an agent's %j does nothing on a forge", ([text, written]) => {
  for (const words of [{ summary: text }, { summary: 'Done.', commitMessage: text }]) {
    const message = messageOf(submitted(words));
    expect(message).toContain(`${written}\n\nFlightdeck-Task: a`);
    expect(issuesClosedBy(message)).toEqual([]);
  }
});

test('what the user named stays', () => {
  const message = messageOf(submitted({ summary: 'Fixes #70, #7 for @ann' }, 'Mend #70, and tell @ann.'));
  expect(message).toContain('Fixes #70, (#7) for @ann\n');
  expect(issuesClosedBy(message)).toEqual(['#70']);
});

test("the user's own summary stays, but not an agent's that they submit again", () => {
  const resubmitted = (words) => {
    const sim = submitted({ summary: 'Fixes #7.' });
    sim.steer('take_task', { taskId: 'a' });
    sim.steer('submit_task', { taskId: 'a', ...words });
    return messageOf(sim);
  };
  expect(resubmitted({})).toContain('Fixes (#7).');
  expect(resubmitted({ summary: 'Closes #8.' })).toContain('Closes #8.');
  expect(resubmitted({ commitMessage: 'Closes #9.' })).toContain('Closes #9.');
});
