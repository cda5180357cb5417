import { expect, test } from 'vitest';
import { Sim } from '../../test/helpers/sim.ts';
import { statsOf, statsTables } from './stats.ts';
import { samplesOf } from './stats-samples.ts';

const samplesIn = (sim) => samplesOf(sim.journal.map((text) => JSON.parse(text)));
const spend = (sim, taskId, costUsd) =>
  sim.record([{ type: 'usage.recorded', agentId: 'developer-1', taskId, usage: { costUsd } }]);

function review(sim, verdict) {
  sim.must('code-reviewer-1', 'submit_review', { verdict, feedback: 'Mend it.' });
  sim.end('code-reviewer-1');
}

/** `a` lands at once, `b` after a review's finding and on the next model, `c` fails, and `d` never ends. */
function mixedRun() {
  const ladders = { developer: ['small', 'big'].map((model) => ({ provider: 'one', model })) };
  const settings = { review: { reviewers: ['code-reviewer'] }, limits: { parallelTasks: 1, escalateAfter: 1 } };
  const sim = Sim.planned(['a', 'b', 'c', 'd'], settings, { troupe: { providers: ['one'], ladders } });
  review(sim.wait(60_000).deliver('developer-1'), 'approve');
  review(sim.deliver('developer-1'), 'request_changes');
  review(sim.deliver('developer-2'), 'approve');
  sim.must('developer-1', 'complete_task', { status: 'failed', summary: 'No.' });
  sim.end('developer-1');
  for (const [index, taskId] of ['a', 'b', 'c', 'd'].entries()) spend(sim, taskId, index + 1);
  return samplesIn(sim);
}

test('a task counts for the model that began it, and failed ones weigh on each that landed', () => {
  const { authors, reviewers } = statsOf([mixedRun()], 0);
  expect(authors).toEqual([
    {
      role: 'developer',
      model: 'one:small',
      landed: { count: 2, of: 3 },
      landedFirstAttempt: { count: 1, of: 3 },
      escalated: { count: 1, of: 3 },
      changedTests: { count: 0, of: 3 },
      reviewFindings: { count: 1, of: 3 },
      perLanded: { attempts: 2, usd: 3, isEstimate: false, ms: 30_000 },
    },
  ]);
  expect(reviewers).toEqual([{ role: 'code-reviewer', model: 'one:default', requestedChanges: { count: 1, of: 3 } }]);
});

test('a handful of tasks gives counts alone, and more give an interval', () => {
  const run = mixedRun();
  const landedCell = (runs) => statsTables(statsOf(Array(runs).fill(run), 0))[0].rows[0][2];
  expect([landedCell(1), landedCell(10)]).toEqual(['2 of 3', '20 of 30 (49–81%)']);
});

test('a task with several tries counts for none of their models', () => {
  const sim = Sim.planned([{ taskId: 't', bestOf: 2 }])
    .deliver('developer-1')
    .deliver('developer-2');
  expect(samplesIn(sim).tasks).toMatchObject([{ model: 'best of 2', landed: true }]);
});

test('a task counts although the turn that submitted it never ended', () => {
  const sim = Sim.planned(['a']);
  sim.must('developer-1', 'complete_task', { summary: 'Done.' });
  sim.record([{ type: 'task.closed', taskId: 'a', as: 'failed', reason: 'No.' }]);
  expect(sim.events('turn.ended').filter(({ agentId }) => agentId === 'developer-1')).toEqual([]);
  expect(samplesIn(sim).tasks).toMatchObject([{ role: 'developer', landed: false }]);
});
