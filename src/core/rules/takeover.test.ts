import { expect, test } from 'vitest';
import { prd } from '../../../test/helpers/prd-sim.ts';
import { Sim } from '../../../test/helpers/sim.ts';
import { plan } from '../effects/plan.ts';

const A = { taskId: 'a' };
const REVIEWED = { review: { reviewers: ['code-reviewer'] } };
const questions = (sim) => sim.report.waitingFor.map(({ kind, summary }) => `${kind}: ${summary}`);

function review(sim, verdict, feedback?) {
  sim.must('code-reviewer-1', 'submit_review', { verdict, feedback });
  return sim.end('code-reviewer-1');
}

const BEFORE = {
  running: () => {},
  in_review: (sim) => sim.deliver('developer-1'),
  paused: (sim) => sim.steer('pause_task', A),
  cancelled: (sim) => sim.steer('cancel_task', A),
  failed(sim) {
    sim.must('developer-1', 'complete_task', { status: 'failed' });
    sim.end('developer-1');
  },
};

test.each(Object.keys(BEFORE))('a task that is %s waits for the user, whose work is reviewed and lands', (status) => {
  const sim = Sim.planned(['a'], REVIEWED);
  BEFORE[status](sim);
  expect(sim.task('a').status).toBe(status);
  sim.steer('take_task', A);
  for (sim.wait(3_600_000); sim.busy.includes('lead'); ) sim.end('lead');
  expect([sim.report.status, sim.busy, questions(sim)]).toEqual(['waiting', [], ['takeover: You have task a.']]);

  sim.steer('submit_task', { ...A, summary: 'Mended by hand.' });
  expect(sim.told('code-reviewer-1').at(-1)).toContain('Mended by hand.');
  review(sim, 'approve');
  expect([sim.task('a').status, sim.task('a').taken, sim.told('developer-1').length]).toEqual(['done', undefined, 1]);
});

test("the agent's process ends and its work is saved before the folder is made, and asking again changes nothing", () => {
  const sim = Sim.planned(['a']);
  sim.steer('take_task', A);
  const order = sim.journal
    .map((text) => JSON.parse(text).type)
    .filter((type) => /down|saved|takeover.prep/.test(type));
  expect(order).toEqual(['agent.down', 'agent.saved', 'takeover.prepared']);
  const { waitingFor } = sim.report;
  sim.steer('take_task', A);
  expect(sim.report.waitingFor).toEqual(waitingFor);
});

test('work comes back to the user past the limit of attempts, with the whole review', () => {
  const sim = Sim.planned(['a'], { ...REVIEWED, limits: { attempts: 1 } });
  sim.steer('take_task', A);
  sim.steer('submit_task', A);
  review(sim, 'request_changes', 'Name it better.');
  expect(questions(sim)).toEqual(['takeover: Task a is back with you: the review asks for changes: Name it better.']);
  expect(sim.report.waitingFor[0].request.text).toBe('code-reviewer-1: Name it better.');
  expect(sim.busy).toEqual([]);
});

test('the crew can neither drop nor reassign the task, and work on the same files waits', () => {
  const sim = Sim.planned([
    { taskId: 'a', files: ['x'] },
    { taskId: 'b', files: ['x'] },
  ]);
  sim.steer('take_task', A);
  for (const name of ['cancel_task', 'skip_task', 'pause_task']) {
    expect(sim.refusal('lead', name, A)).toContain('The user has taken a over');
  }
  expect(sim.refusal('user', 'assign_task', { ...A, agentId: 'developer-1' })).toContain('hand it back first');
  expect([sim.report.status, sim.busy]).toEqual(['waiting', []]);
  sim.steer('cancel_task', A);
  expect([questions(sim), sim.task('b').status]).toEqual([[], 'running']);
});

test('comments are shown to the user, and do not send their submission back', () => {
  const sim = Sim.planned(['a']);
  sim.steer('take_task', A);
  sim.steer('request_changes', { ...A, comments: [{ path: 'x', line: 1, text: 'Too long.' }] });
  expect(sim.report.waitingFor[0].request.text).toContain('Too long.');
  sim.steer('approve', { id: sim.report.waitingFor[0].id });
  expect(sim.task('a').status).toBe('done');
});

test('a task that is handed back goes to its agent, with the reason', () => {
  const sim = Sim.planned(['a']);
  sim.steer('take_task', A);
  sim.steer('reject', { id: sim.report.waitingFor[0].id, reason: 'Add the tests.' });
  expect(sim.told('developer-1').at(-1)).toMatch(/holds the work so far.*Add the tests/s);
  expect(sim.deliver('developer-1').task('a').status).toBe('done');
});

test('a folder that could not be made is said, and taking again retries', () => {
  const sim = Sim.planned(['a']);
  sim.steer('pause_task', A);
  sim.call('user', 'take_task', A);
  sim.resolve(plan(sim.run)[0], { error: 'The disk is full.' });
  expect(sim.report.waitingFor).toMatchObject([
    { summary: expect.stringContaining('disk is full'), folder: undefined },
  ]);
  expect(sim.refusal('user', 'submit_task', A)).toContain('not ready');
  sim.steer('take_task', A);
  expect(sim.report.waitingFor).toMatchObject([{ folder: '/yours/a' }]);
});

test("in a PRD run the planner decides on the user's work, and can't skip it", () => {
  const sim = prd([{ id: 'a' }]);
  sim.steer('take_task', A);
  expect(sim.refusal('lead', 'direct', { ...A, action: 'SKIP', reason: 'Slow.' })).toContain('Leave it to them');
  sim.steer('submit_task', A);
  if (sim.busy.includes('code-reviewer-1')) review(sim, 'approve');
  sim.must('lead', 'direct', { ...A, action: 'APPROVE', reason: 'Good.' });
  expect(sim.task('a').status).toBe('done');
});

test('what cannot be taken or submitted is refused with the way on', () => {
  const sim = Sim.planned(['a', { taskId: 'b', dependsOn: ['a'] }]);
  expect(sim.refusal('user', 'take_task', { taskId: 'b' })).toContain('b needs a first');
  expect(sim.refusal('user', 'submit_task', A)).toContain('Take it over first');
  expect(sim.deliver('developer-1').refusal('user', 'take_task', A)).toContain('a has landed');
  const shared = Sim.planned(['a'], { workspace: { mode: 'shared', setup: '' } });
  expect(shared.refusal('user', 'take_task', A)).toContain('share one folder');
});

test("a held task's question goes when it is taken, and the user's work is held in the same way", () => {
  const sim = Sim.planned(['a'], { workspace: { protect: ['a.txt'], setup: '' } }).deliver('developer-1');
  const kinds = () => sim.report.waitingFor.map(({ kind }) => kind);
  expect(kinds()).toEqual(['change']);
  sim.steer('take_task', A);
  expect(kinds()).toEqual(['takeover']);
  sim.steer('submit_task', A);
  expect(kinds()).toEqual(['change']);
});
