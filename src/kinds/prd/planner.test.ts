import { expect, test } from 'vitest';
import { prd } from '../../../test/helpers/prd-sim.ts';
import { Sim } from '../../../test/helpers/sim.ts';
import { phaseOf } from '../../views/agent-phase.ts';
import { plannedTasks } from '../../views/plan.ts';
import { directivesOf, storiesOf } from '../../views/stories.ts';

const direct = (sim, action, taskId, more = {}) =>
  sim.must('lead', 'direct', { action, taskId, reason: 'Because.', ...more });
const refusal = (sim, action, taskId) => sim.refusal('lead', 'direct', { action, taskId, reason: 'Because.' });
const states = (sim) => sim.report.tasks.map(({ status }) => status).join(' ');

function review(sim, agentId, met) {
  const criteria = [
    { index: 1, met: true },
    { index: 2, met },
  ];
  sim.must(agentId, 'submit_review', {
    verdict: met ? 'approve' : 'request_changes',
    feedback: `Said ${agentId}.`,
    criteria,
  });
  sim.end(agentId);
}

test('the planner gets all reviews at once, and may overrule them', () => {
  const sim = prd(
    [
      { id: 'a', done: true },
      { id: 'b', dependsOn: ['a'] },
    ],
    { roles: { reviewer: ['one', 'two'] } },
    ['lint'],
  );
  expect(sim.run.checks.commands).toEqual(['test', 'lint']);
  expect(sim.told('developer-1')[0]).toMatch(/Use tabs.*# Task b/s);
  sim.deliver('developer-1');
  expect(sim.busy.map((id) => sim.agent(id).provider)).toEqual(['one', 'two']);
  review(sim, 'code-reviewer-1', true);
  expect(sim.told('lead')).toEqual([]);
  review(sim, 'code-reviewer-2', false);
  expect(sim.told('lead')[0]).toMatch(/Said code-reviewer-1.*Said code-reviewer-2.*disagree on these criteria: 2/s);
  expect(storiesOf(sim.run)[1]).toMatchObject({
    awaitsDirective: true,
    canBeReviewed: true,
    criteria: [{ marks: [true, true] }, { marks: [true, false] }],
  });

  direct(sim, 'REVIEW', 'b', { instructions: 'Time it.' });
  sim.end('lead');
  expect(sim.told('code-reviewer-2')[1]).toContain('Time it.');
  for (const id of sim.busy) review(sim, id, false);
  direct(sim, 'approve', 'b');
  sim.end('lead');
  expect(sim.report).toMatchObject({ status: 'done', tasks: [{ attempts: 0 }, { attempts: 1 }] });
  expect(directivesOf(sim.run)).toMatchObject([
    { round: 1, action: 'REVIEW' },
    { round: 2, action: 'APPROVE', reason: 'Because.' },
  ]);
});

test('red work goes back without a turn of the planner, who then sees only green work', () => {
  const sim = prd([{ id: 'a' }]);
  expect(refusal(sim, 'APPROVE', 'a')).toMatch(/don't have the reviews/);
  const usual = sim.usual.bind(sim);
  const failure = { stage: 'check', command: 'test', ending: 'exited with 1', excerpt: 'boom' };
  sim.usual = (effect) => (effect.kind === 'check' ? { result: { failure, ms: 0 } } : usual(effect));
  sim.deliver('developer-1');
  expect(sim.task('a')).toMatchObject({ status: 'running', attempts: 2 });
  expect(sim.told('lead')).toEqual([]);

  sim.usual = usual;
  sim.deliver('developer-1');
  expect(sim.task('a')).toMatchObject({ status: 'in_review', attempts: 2 });
  expect(sim.busy).toEqual(['lead']);
});

test('with no dependencies, stories keep priority order until the planner frees one', () => {
  const sim = prd([{ id: 'd' }, { id: 'b', priority: 2 }, { id: 'c', priority: 2 }, { id: 'a', priority: 1 }]);
  expect(sim.busy).toEqual(['lead']);
  direct(sim, 'EXECUTE', 'c');
  sim.end('lead');
  expect(states(sim)).toBe('pending pending running running');
  sim.deliver(sim.task('c').agentId);
  direct(sim, 'APPROVE', 'c');
  expect(states(sim)).toBe('pending pending done running');
  sim.must(sim.task('a').agentId, 'complete_task', { status: 'failed' });
  expect(states(sim)).toBe('blocked blocked done failed');
  direct(sim, 'SKIP', 'a');
  expect(states(sim)).toBe('pending running done skipped');
});

test('the planner cannot start a story before its declared dependency, or redo a finished one', () => {
  const sim = prd([{ id: 'a' }, { id: 'b', dependsOn: ['a'] }, { id: 'c', done: true }]);
  expect(refusal(sim, 'EXECUTE', 'b')).toMatch(/depends on a/);
  expect(sim.refusal('lead', 'force_ready', { taskId: 'b' })).toMatch(/Only the user/);
  expect(refusal(sim, 'EXECUTE', 'c')).toMatch(/not redone/);
  expect(sim.call('user', 'direct', { stray: 1 }).code).toBe('invalid');
  expect(sim.call('developer-1', 'direct').code).toBe('forbidden');
  expect(Sim.planned(['a']).refusal('lead', 'direct', { action: 'DONE', reason: 'x' })).toMatch(/does not take direct/);
});

test.for([
  ['approve', 'done'],
  ['reject', 'running'],
])('a planner that twice decides nothing leaves it to a person, who may %s', ([verb, status]) => {
  const sim = prd([{ id: 'a' }])
    .deliver('developer-1')
    .end('lead');
  expect(sim.told('lead')[1]).toMatch(/decided nothing/);
  sim.end('lead');
  expect(sim.report).toMatchObject({
    status: 'waiting',
    waitingFor: [{ kind: 'story' }],
    tasks: [{ status: 'awaiting_approval' }],
  });
  sim.must('user', verb, { id: sim.report.waitingFor[0].id });
  expect(sim.task('a').status).toBe(status);
  expect(sim.told('lead')).toHaveLength(2);
});

test('DONE with work left fails the run', () => {
  const sim = prd([{ id: 'a' }, { id: 'b', dependsOn: ['a'] }]).deliver('developer-1');
  direct(sim, 'APPROVE', 'a');
  direct(sim, 'DONE');
  expect(sim.end('lead').report).toMatchObject({ status: 'failed', tasks: [{ status: 'done' }, { status: 'failed' }] });
});

test('rounds and attempts are bounded', () => {
  const sim = prd([{ id: 'a' }], { limits: { rounds: 1, attempts: 2 } }).deliver('developer-1');
  direct(sim, 'EXECUTE', 'a', { instructions: 'Again.' });
  sim.end('lead').deliver('developer-1');
  expect(sim.report).toMatchObject({ status: 'waiting', waitingFor: [{ kind: 'rounds' }] });
  sim.must('user', 'approve', { id: sim.report.waitingFor[0].id });
  expect(direct(sim, 'EXECUTE', 'a')).toMatch(/no attempts left/);
  expect(refusal(sim, 'EXECUTE', 'a')).toMatch(/all its attempts/);
});

test.for([
  ['APPROVE', 'done'],
  ['SKIP', 'done'],
  ['DONE', 'failed'],
])('with the rounds used up, a person may %s, and the run ends', ([action, status]) => {
  const sim = prd([{ id: 'a' }], { limits: { rounds: 1 } }).deliver('developer-1');
  direct(sim, 'EXECUTE', 'a', { instructions: 'Again.' });
  expect(sim.refusal('lead', 'direct', { action: 'EXECUTE', taskId: 'a', instructions: 'More.', reason: 'x' })).toMatch(
    /under way. Send developer-1 a message/,
  );
  sim.end('lead').deliver('developer-1');
  sim.must('user', 'direct', { action, taskId: 'a', reason: 'Mine.' });
  expect(sim.report).toMatchObject({ status, waitingFor: [] });
  expect(sim.told('lead')).toHaveLength(1);
});

test('front-end stories, by their files or by the planner, go to the front-end crew', () => {
  const roles = { executor: 'one', reviewer: ['one'], frontendDev: 'web', frontendReviewer: ['two'] };
  const sim = prd([{ id: 'a', files: ['src/App.tsx'] }, { id: 'b' }, { id: 'c' }, { id: 'd', dependsOn: ['c'] }], {
    roles,
  });
  direct(sim, 'EXECUTE', 'b', { frontend: true });
  sim.end('lead');
  const authors = ['a', 'b', 'c'].map((id) => sim.task(id).agentId);
  expect(authors.map((id) => sim.agent(id).provider)).toEqual(['web', 'web', 'one']);
  for (const id of authors) sim.deliver(id);
  expect(storiesOf(sim.run).map(({ reviewers }) => reviewers[0]?.name)).toEqual(['two', 'two', 'one', undefined]);
  for (const id of sim.busy.filter((each) => sim.agent(each).job.taskId === 'c')) review(sim, id, false);
  direct(sim, 'EXECUTE', 'c', { frontend: true });
  expect(sim.agent(sim.task('c').agentId).provider).toBe('web');
});

test('a story of a run with no reviewers is not offered for review', () => {
  const sim = prd([{ id: 'a' }], { review: { reviewers: [] } });
  sim.deliver('developer-1');
  expect(storiesOf(sim.run)).toMatchObject([{ awaitsDirective: true, canBeReviewed: false }]);
  expect(refusal(sim, 'REVIEW', 'a')).toContain('no reviewers');
});

test('a turn that outlasts its timeout is continued, a bounded number of times', () => {
  const sim = prd([{ id: 'a' }], { timeouts: { executor: 60 }, limits: { restarts: 1 } }).wait(59_000);
  expect(sim.told('developer-1')).toHaveLength(1);
  expect(sim.wait(2000).told('developer-1')[1]).toMatch(/cut short/);
  expect(sim.wait(60_000).task('a')).toMatchObject({
    status: 'failed',
    note: expect.stringContaining('timeouts.executor'),
  });
});

test.for([
  ['read', 'Read build.test.ts', 'reading'],
  ['edit', 'Edit test/a.ts', 'implementing'],
  ['execute', '`grep -r test src | head`', 'reading'],
  ['execute', "bash -lc 'cd app && npm run build && npm test'", 'testing'],
  ['execute', 'cargo build --release', 'building'],
  ['execute', 'node server.js', undefined],
  ['other', 'complete_task', undefined],
])('%s %s is %s', ([kind, text, phase]) => expect(phaseOf({ kind, text })).toBe(phase));

test('a reviewer that gives no verdict holds nothing up: the planner hears that with the other reviews', () => {
  const sim = prd([{ id: 'a' }], { roles: { reviewer: ['one', 'two'] } });
  sim.deliver('developer-1');
  review(sim, 'code-reviewer-1', true);
  sim.end('code-reviewer-2').end('code-reviewer-2', { words: 'I could not open it.' });
  expect(sim.report.waitingFor).toEqual([]);
  expect(sim.told('lead')[0]).toMatch(/code-reviewer-1 approves.*code-reviewer-2 gave no verdict.*could not open it/s);
  expect(sim.told('lead')[0]).not.toContain('disagree');
  direct(sim, 'REVIEW', 'a');
  sim.end('lead');
  expect(sim.busy).toEqual(['code-reviewer-1', 'code-reviewer-3']);
});

test('the plan gives each of the stories that run one at a time a step of its own', () => {
  const { run } = prd([{ id: 'a' }, { id: 'b' }, { id: 'c' }]);
  expect(plannedTasks(run).map(({ step }) => step)).toEqual([1, 2, 3]);
});
