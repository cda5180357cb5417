import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { money } from '../state/spend.ts';
import { usageReported } from './processes.ts';

function spend(sim, agentId, usage) {
  sim.record(usageReported(sim.run, agentId, usage));
  return sim.flow();
}

test('estimates count, submitted work still lands, and a yes raises the budget by half', () => {
  const sim = Sim.planned(['a', 'b'], { budget: { limit: 10 } });
  sim.must('developer-1', 'complete_task');
  spend(spend(sim, 'developer-1', { costUsd: 6 }), 'developer-2', { estimatedUsd: 4 });
  expect([sim.busy, sim.task('a').status, sim.report.status]).toEqual([[], 'done', 'waiting']);
  sim.must('user', 'approve', { id: sim.report.waitingFor[0].id });
  expect([sim.busy, sim.report.budgetUsd]).toEqual([['developer-2'], 15]);
});

test('only the user sets the budget, and a no stops the run', () => {
  const sim = spend(Sim.planned(['a'], { budget: { limit: 1 } }), 'developer-1', { costUsd: 2 });
  expect(sim.refusal('lead', 'set_budget', { limit: 99 })).toContain('only for the user');
  sim.must('user', 'set_budget', { limit: 1.5 });
  sim.must('user', 'reject', { id: sim.report.waitingFor[0].id });
  expect(sim.report.status).toBe('stopped');
});

test('a pause lets turns end and work land, but no prompt out', () => {
  const sim = Sim.planned(['a', { taskId: 'b', dependsOn: ['a'] }]);
  sim.must('user', 'pause_run');
  sim.must('user', 'agent_message', { to: 'lead', content: 'Hello' });
  sim.deliver('developer-1').wait(86_400_000);
  expect([sim.prompts.length, sim.task('a').status, sim.task('b').status]).toEqual([2, 'done', 'ready']);
  sim.must('user', 'approve', { id: sim.report.waitingFor[0].id });
  expect(sim.busy).toEqual(['lead', 'developer-1']);
});

test.each([
  [0, 0, undefined],
  [1.5, 0, '$1.50'],
  [1, 0.25, '~$1.25 (est.)'],
  [0.00001, 0, '<$0.0001'],
])('%d reported and %d estimated read as %s', (costUsd, estimatedUsd, text) =>
  expect(money({ costUsd, estimatedUsd })).toBe(text),
);

test('the question names the amounts as they are now', () => {
  const sim = Sim.planned(['a', 'b'], { budget: { limit: 10 } });
  for (const costUsd of [11, 5]) {
    sim.record([{ type: 'usage.recorded', agentId: 'developer-1', usage: { costUsd } }]);
    sim.flow();
  }
  const [{ summary, approve }] = sim.report.waitingFor;
  expect(summary).toContain('$16.00 of the $10.00 budget is spent. Approve to raise it to $24.00');
  expect(approve).toBe('raise the budget to $24.00');
  sim.steer('stop_run');
  sim.steer('set_budget', {});
  expect(JSON.stringify(sim.report.waitingFor)).not.toContain('$0.00 budget');
});
