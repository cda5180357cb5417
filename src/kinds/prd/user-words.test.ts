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

test('the user is told that the reason of APPROVE reaches no agent', () => {
  const sim = prd([{ id: 'a' }]).deliver('developer-1');
  expect(sim.call('user', 'direct', directive('APPROVE')).text).toContain('only recorded');
});

test("a directive reopens a failed run, and the user's reason reaches the executor", () => {
  const sim = prd([{ id: 'a' }]);
  sim.steer('direct', { action: 'DONE', reason: 'Enough.' });
  expect(sim.report.status).toBe('failed');
  expect(sim.refusal('user', 'direct', directive('DONE'))).toContain('has finished');
  sim.steer('direct', directive('EXECUTE', { reason: 'Mind the date' }));
  expect(sim.prompts.findLast(({ taskId }) => taskId === 'a').text).toContain('Mind the date');
});

test('the note of an approval reaches the planner, or the executor of the story', () => {
  const sim = prd([{ id: 'a' }], { limits: { rounds: 1 } })
    .deliver('developer-1')
    .end('lead');
  const approve = (reason) => sim.steer('approve', { id: sim.report.waitingFor[0].id, reason });
  expect(sim.report.waitingFor).toMatchObject([{ kind: 'rounds' }]);
  approve('Decide now');
  expect(sim.told('lead').at(-1)).toContain('Decide now');

  expect(sim.end('lead').report.waitingFor).toMatchObject([{ kind: 'story' }]);
  approve('Good work');
  expect(sim.told('developer-1').at(-1)).toContain('Good work');
});

test('the user is told of instructions for a story that never starts', () => {
  const sim = prd([{ id: 'a' }, { id: 'b', dependsOn: ['a'] }]);
  sim.steer('direct', directive('EXECUTE', { taskId: 'b', instructions: 'Mind the date' }));
  sim.steer('skip_task', { taskId: 'b' });
  expect(sim.events('run.warned')).toMatchObject([{ text: expect.stringContaining('Mind the date') }]);
});

/** The user has asked for another review in a paused run, so no reviewer has read of it yet. */
function withUnreadFocus() {
  const sim = prd([{ id: 'a' }], REVIEWED).deliver('developer-1');
  const criteria = [1, 2].map((index) => ({ index, met: true }));
  sim.must('code-reviewer-1', 'submit_review', { verdict: 'approve', feedback: 'Fine.', criteria });
  sim.end('code-reviewer-1').steer('pause_run', {});
  sim.steer('direct', directive('REVIEW', { instructions: 'Mind the date' }));
  return sim;
}

test('what the reviewers were to look at goes with the next submission', () => {
  const sim = withUnreadFocus();
  sim.steer('request_changes', { taskId: 'a', comments: [{ path: 'a.txt', line: 1, text: 'Shorter.' }] });
  sim.steer('approve', { id: sim.report.waitingFor[0].id });
  sim.deliver('developer-1');
  expect(sim.told('code-reviewer-1').at(-1)).toContain('Mind the date');
  sim.steer('skip_task', { taskId: 'a' });
  expect(sim.events('run.warned')).toEqual([]);
});

test('the user is told if the story ends before a reviewer has read it', () => {
  const sim = withUnreadFocus();
  sim.steer('skip_task', { taskId: 'a' });
  expect(sim.events('run.warned')).toMatchObject([{ text: expect.stringContaining('Mind the date'), unread: true }]);
});

test('the user who approves a story is asked about test changes that no reviewer has accepted', () => {
  const sim = prd([{ id: 'a' }], { ...REVIEWED, checks: ['test'] });
  const usual = sim.usual.bind(sim);
  sim.usual = (effect) => {
    const outcome = usual(effect);
    const findings = [{ kind: 'unfinished' }];
    if (effect.kind === 'check') Object.assign(outcome.result, { findings });
    if (effect.kind === 'examineTests') Object.assign(outcome.result.evidence, { findings });
    return outcome;
  };
  const criteria = [1, 2].map((index) => ({ index, met: true }));
  sim.deliver('developer-1').must('code-reviewer-1', 'submit_review', { verdict: 'approve', criteria });
  sim.end('code-reviewer-1').end('lead').end('lead');
  expect(sim.report.waitingFor).toMatchObject([{ kind: 'story', approve: expect.stringContaining('ask you') }]);
  sim.steer('direct', directive('APPROVE'));
  expect(sim.report.waitingFor).toMatchObject([{ kind: 'change', summary: expect.stringContaining('tests demand') }]);
  sim.steer('approve', { id: sim.report.waitingFor[0].id });
  expect(sim.task('a')).toMatchObject({ status: 'done', attempts: 1 });
});

test.for([
  [1, 'fail it', 'failed'],
  [2, 'send it back', 'running'],
])('with %i attempts, a story question says that Reject would %s', ([attempts, outcome, status]) => {
  const sim = prd([{ id: 'a' }], { limits: { attempts } })
    .deliver('developer-1')
    .end('lead')
    .end('lead');
  const [{ id, reject }] = sim.report.waitingFor;
  sim.steer('reject', { id });
  expect([reject.split(',')[0], sim.task('a').status]).toEqual([outcome, status]);
});

test('a reason gets a story without attempts another one, and the reply says so', () => {
  const sim = prd([{ id: 'a' }], { limits: { attempts: 1 } })
    .deliver('developer-1')
    .end('lead')
    .end('lead');
  const [{ id }] = sim.report.waitingFor;
  expect(sim.steer('reject', { id, reason: 'Use euros' })).toBe(`Rejected ${id}: send it back.`);
  expect(sim.task('a').status).toBe('running');
});

test('a story that is skipped after the run was given up costs the planner no turn', () => {
  const sim = prd([{ id: 'a' }, { id: 'b', dependsOn: ['a'] }], { limits: { rounds: 1 } });
  expect(sim.refusal('user', 'direct', directive('APPROVE'))).toContain('Decide when its reviews are in');
  sim.deliver('developer-1').end('lead').steer('direct', directive('APPROVE'));
  sim.deliver(sim.task('b').agentId);
  sim.steer('reject', { id: sim.report.waitingFor[0].id });
  sim.steer('direct', directive('SKIP', { taskId: 'b' }));
  expect(sim.report).toMatchObject({ status: 'done', waitingFor: [] });
});
