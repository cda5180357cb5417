import { expect, test } from 'vitest';
import { prd } from '../../../test/helpers/prd-sim.ts';

const REVIEWED = { review: { reviewers: ['code-reviewer'] } };
const directive = (action, more = {}) => ({ action, taskId: 'a', reason: 'Because.', ...more });

test("the user's instructions are refused where nobody would read them", () => {
  const sim = prd([{ id: 'a' }], REVIEWED).deliver('developer-1');
  const refusal = (action) => sim.refusal('user', 'direct', directive(action, { instructions: 'Mind the date' }));
  expect(refusal('REVIEW')).toContain('being reviewed already');
  for (const action of ['APPROVE', 'SKIP', 'DONE']) expect(refusal(action)).toContain('Nobody would read');
});

test("a directive reopens a failed run, and the user's reason reaches the executor", () => {
  const sim = prd([{ id: 'a' }]);
  sim.steer('direct', { action: 'DONE', reason: 'Enough.' });
  expect(sim.report.status).toBe('failed');
  expect(sim.refusal('user', 'direct', directive('DONE'))).toContain('has finished');
  sim.steer('direct', directive('EXECUTE', { reason: 'Mind the date' }));
  expect(sim.prompts.findLast(({ taskId }) => taskId === 'a').text).toContain('Mind the date');
});
