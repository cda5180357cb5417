import { expect, test } from 'vitest';
import { node, planOf, stage } from '../../../test/helpers/plans.ts';
import { WorkflowSim } from '../../../test/helpers/workflow-sim.ts';
import { describeDelivery } from '../../views/delivery.ts';
import { tallyOf } from '../../views/figures.ts';
import { progressOf } from '../../views/summary.ts';
import { repairsOf } from './state.ts';

const concat = { kind: 'compute', compute: { id: 'artifact.concat' } };
const checkpoint = (mode) => node('check', { kind: 'checkpoint', checkpoint: { mode } });
const gated = planOf(
  stage('s', [node('a')]),
  stage('t', [node('b', { consumes: ['a'] }), node('c')], { gate: 'human' }),
  stage('u', [node('d', { consumes: ['b'] })]),
);
const chain = planOf(
  stage('s', [node('a')]),
  stage('t', [node('b', { consumes: ['a'] })]),
  stage('u', [node('c', { consumes: ['b'] })]),
);

test.for([
  ['retry_run', {}],
  ['retry_task', { taskId: 'b' }],
  ['retry_task', { taskId: 'd' }],
  ['reopen_task', { taskId: 'a' }],
])('after a rejected gate, %s %j asks it again, and then every node runs', ([name, args]) => {
  const sim = new WorkflowSim(gated).work();
  sim.answer('reject', 'Prices are wrong');
  expect(sim.report).toMatchObject({ status: 'failed', reason: 'The gate of t was rejected: Prices are wrong' });
  const { landed, tasks } = tallyOf(sim.run);
  expect({ done: landed, total: tasks }).toEqual(progressOf(sim.report.tasks));
  expect(tasks).toBe(sim.run.tasks.size);

  sim.steer(name, args);
  expect(sim.work().report.waitingFor).toMatchObject([{ kind: 'gate' }]);
  sim.answer('approve', 'Use euros');
  expect([sim.work().report.status, sim.statuses]).toEqual(['done', { a: 'done', b: 'done', c: 'done', d: 'done' }]);
  for (const id of ['b', 'c']) expect(sim.lastPrompt(id)).toMatch(/Prices are wrong.*Use euros/s);
  expect(sim.lastPrompt('a').includes('Prices are wrong')).toBe(name === 'reopen_task');
  expect(sim.lastPrompt('d')).not.toContain('Messages from the user');
});

test('redo has the earlier stage written again with every reason so far, and asks the gate again', () => {
  const sim = new WorkflowSim(
    planOf(
      stage('s', [node('a')]),
      stage('j', [node('all', { ...concat, consumes: ['a'] })]),
      stage('t', [node('b', { consumes: ['all'] })], { gate: 'human' }),
    ),
  ).work(() => 'First draft');
  const [{ id, redo }] = sim.report.waitingFor;
  expect(redo).toBe('have the stages "Stage s", "Stage j" done again');
  expect(sim.refusal('user', 'redo', { id, reason: ' ' })).toContain('reason');
  expect(sim.answer('redo', 'Shorter')).toBe('a, all will be done again, and then the gate is asked again.');
  expect(sim.refusal('user', 'redo', { id, reason: 'Shorter' })).toContain('Nothing waits');

  sim.work(() => 'Second draft').answer('redo', 'Friendlier');
  sim.work(() => 'Third draft').answer('approve');
  expect(sim.lastPrompt('a')).toMatch(/Shorter.*Friendlier.*Second draft/s);
  expect(sim.work().lastPrompt('b')).toContain('===== a =====\nThird draft');
  expect(sim.report.status).toBe('done');
});

test('the gate of a first stage offers no redo', () => {
  const sim = new WorkflowSim(planOf(stage('s', [node('a')], { gate: 'human' })));
  const [{ id, redo }] = sim.report.waitingFor;
  expect(redo).toBeUndefined();
  expect(sim.refusal('user', 'redo', { id, reason: 'Again' })).toContain('No agent has written');
});

test.for([
  ['retry_task', 'done', 'Text of a'],
  ['skip_task', 'skipped', 'Missing: the node a'],
])('a cancelled node fails the run with a reason, and %s lets the rest run', ([name, status, input]) => {
  const sim = new WorkflowSim(chain);
  expect(sim.steer('preview_cancel', { taskId: 'a' })).toBe('This blocks b, c.');
  expect(sim.steer('cancel_task', { taskId: 'a' })).toBe('a is cancelled. This blocks b, c.');
  expect(sim.report).toMatchObject({
    status: 'failed',
    reason: 'a was cancelled (by the user). So b, c could not run.',
  });
  expect(sim.task('c').blockedBy).toBe('a');
  expect(sim.refusal('user', 'retry_task', { taskId: 'b', instructions: 'Try' })).toContain('no result from a');

  sim.steer(name, { taskId: 'a' });
  expect([sim.work().report.status, sim.statuses]).toEqual(['done', { a: status, b: 'done', c: 'done' }]);
  expect(sim.lastPrompt('b')).toContain(input);
  expect(sim.report.reason).toBe(status === 'skipped' ? 'Skipped: a.' : undefined);
});

test('a checkpoint that ended the run over a failed node decides again when that node is retried', () => {
  const plan = planOf(stage('s', [node('a')]), stage('t', [checkpoint('deterministic'), node('b')]));
  const sim = new WorkflowSim(plan).work(() => '');
  expect(sim.report.reason).toMatch(/^a failed: .*The checkpoint check ended it.*Skipped: b\.$/);
  sim.steer('retry_run');
  expect([sim.work().report.reason, sim.statuses]).toEqual([undefined, { a: 'done', check: 'done', b: 'done' }]);
});

test.for([
  ['reopen_task', 'check', 1],
  ['reopen_task', 'a', 1],
  ['retry_task', 'c', 0],
])('after a person ended the run at a checkpoint, %s of %s leaves no node out', ([name, taskId, questions]) => {
  const plan = planOf(
    stage('s', [node('a'), checkpoint('human')]),
    stage('t', [node('b')]),
    stage('u', [node('c', { consumes: ['b'] })]),
  );
  const sim = new WorkflowSim(plan).work();
  sim.answer('reject');
  expect(sim.report.reason).toContain('Skipped: b, c.');
  sim.steer(name, { taskId });
  expect(sim.work().report.waitingFor).toHaveLength(questions);
  if (questions > 0) sim.answer('approve');
  expect([sim.work().report.reason, new Set(Object.values(sim.statuses))]).toEqual([undefined, new Set(['done'])]);
});

test('a paused checkpoint can not be answered, and is asked again when it is resumed', () => {
  const sim = new WorkflowSim(planOf(stage('s', [checkpoint('human')])));
  const [{ id }] = sim.report.waitingFor;
  sim.steer('pause_task', { taskId: 'check' });
  expect(sim.refusal('user', 'approve', { id })).toContain('Nothing waits');
  sim.steer('resume_task', { taskId: 'check' });
  sim.answer('approve');
  expect(sim.report.status).toBe('done');
});

test("a judge's short reason is asked for once more, and then reaches the writer as it is", () => {
  const sim = new WorkflowSim(planOf(stage('s', [node('a', {}, { judge: { rubric: 'It has dates.' } })])));
  sim.reply('a-writer', 'A draft');
  const [judge] = sim.busy;
  sim.reply(judge, 'VERDICT: RETURN - 缺少日期。');
  expect(sim.told(judge).at(-1)).toContain('it did not say what must change');
  sim.reply(judge, 'VERDICT: RETURN - 缺少日期。');
  expect(sim.lastPrompt('a')).toContain('缺少日期。');
});

test('a paused checkpoint still holds back the nodes after it', () => {
  const sim = new WorkflowSim(planOf(stage('s', [checkpoint('human'), node('costly')])));
  sim.steer('pause_task', { taskId: 'check' });
  expect([sim.busy, sim.statuses]).toEqual([[], { check: 'paused', costly: 'pending' }]);
  sim.steer('resume_task', { taskId: 'check' });
  sim.answer('approve');
  expect(sim.work().report.status).toBe('done');
});

test.for([
  ['an earlier stage', [stage('s', [node('a')]), stage('t', [checkpoint('human'), node('b')])]],
  ['its own stage', [stage('s', [node('a'), checkpoint('human'), node('b')])]],
])(
  'a checkpoint is asked again after a node of %s has been reopened, and its note goes to what follows',
  ([, stages]) => {
    const sim = new WorkflowSim(planOf(...stages), { limits: { parallelTasks: 1 } }).work();
    sim.steer('reopen_task', { taskId: 'a' });
    expect([sim.report.waitingFor, sim.busy]).toEqual([[], ['a-writer']]);
    sim.work().answer('approve', 'Use euros');
    expect(sim.work().lastPrompt('b')).toContain('Use euros');
  },
);

test("the user is told if no node reads a rejected gate's reason", () => {
  const sim = new WorkflowSim(
    planOf(stage('s', [node('a')]), stage('t', [node('all', { ...concat, consumes: ['a'] })], { gate: 'human' })),
  );
  sim.work().answer('reject', 'Prices are wrong');
  sim.steer('retry_run', {});
  expect(sim.events('run.warned')).toEqual([]);
  sim.answer('approve');
  expect(sim.report.status).toBe('done');
  expect(sim.events('run.warned')).toMatchObject([{ unread: true, text: expect.stringContaining('Prices are wrong') }]);
});

test('a message for a node that is about to run again is queued', () => {
  const sim = new WorkflowSim(gated).work();
  sim.steer('pause_run');
  sim.answer('redo', 'Shorter');
  sim.steer('agent_message', { to: 'a', content: 'In euros' });
  expect(describeDelivery(sim.run, [...sim.run.posts.values()].at(-1))).toBe('queued');
});

test.for([undefined, 'Use euros'])(
  'a pause while a draft is judged uses no repair (instructions: %s)',
  (instructions) => {
    const judged = node('a', { contract: { outputPath: 'a.md', judge: { rubric: 'It is short.' } } });
    const sim = new WorkflowSim(planOf(stage('s', [judged]))).reply('a-writer', 'A draft');
    sim.steer('pause_task', { taskId: 'a' });
    sim.steer('resume_task', { taskId: 'a', instructions });
    sim.work((_, role) => (role === 'judge' ? 'VERDICT: ACCEPT' : 'Another draft'));
    const written = sim.run.workflow.nodes.get('a');
    expect([sim.statuses.a, repairsOf(written)]).toEqual(['done', 0]);
    expect(written.drafts.map(({ attempt }) => attempt)).toEqual(instructions ? [1, 2] : [1]);
  },
);

test('a redo that could only skip its stage is refused, and a gate follows what becomes of a failed node', () => {
  const [first, second] = chain.stages;
  const sim = new WorkflowSim(planOf(first, second, stage('u', [node('c')], { gate: 'human' }))).work();
  sim.steer('reopen_task', { taskId: 'a' });
  const [gate] = sim.work(() => '').report.waitingFor;
  expect(gate.summary).toContain('Failed: a.');
  expect(() => sim.steer('redo', { id: gate.id, reason: 'Shorter' })).toThrow('b has no result from a.');
  sim.steer('skip_task', { taskId: 'a' });
  expect(sim.report.waitingFor[0].summary).not.toContain('Failed');
});

test('a node keeps which inputs it lacked, whatever becomes of those later', () => {
  const sim = new WorkflowSim(planOf(stage('s', [node('a'), node('b')]), stage('t', [node('c', { consumes: ['s'] })])));
  sim.work((id) => (id === 'b' ? '' : 'Text'));
  sim.steer('retry_run', {});
  expect(sim.work().statuses).toEqual({ a: 'done', b: 'done', c: 'done' });
  expect(sim.run.workflow.nodes.get('c').incompleteInputs).toEqual([{ name: 'b', cut: false }]);
});

test('a node that joins others says which of them it lacked', () => {
  const sim = new WorkflowSim(
    planOf(stage('s', [node('a'), node('b')]), stage('t', [node('all', { ...concat, consumes: ['s'] })])),
  );
  sim.steer('skip_task', { taskId: 'b' });
  sim.work();
  expect(sim.run.workflow.nodes.get('all').incompleteInputs).toEqual([{ name: 'b', cut: false }]);
});

test("a checkpoint's answer is for what follows it, also while an earlier node is paused", () => {
  function asked() {
    const sim = new WorkflowSim(planOf(stage('s', [node('a'), checkpoint('human')]), stage('t', [node('b')])));
    sim.steer('pause_task', { taskId: 'a' });
    return sim;
  }
  const [rejected, approved] = [asked(), asked()];
  rejected.answer('reject');
  expect([rejected.report.status, rejected.statuses]).toEqual(['done', { a: 'skipped', check: 'done', b: 'skipped' }]);
  rejected.steer('retry_task', { taskId: 'a' });
  expect([rejected.work().report.waitingFor, rejected.told('b-writer')]).toMatchObject([[{ kind: 'checkpoint' }], []]);
  approved.answer('approve', 'Use euros');
  approved.steer('resume_task', { taskId: 'a' });
  expect(approved.work().lastPrompt('b')).toContain('Use euros');
});

test('a checkpoint that ends the run also skips a later one that was waiting', () => {
  const later = { ...checkpoint('human'), id: 'later', contract: { outputPath: 'later.md' } };
  const sim = new WorkflowSim(planOf(stage('s', [checkpoint('human')]), stage('t', [later])));
  sim.answer('approve');
  sim.steer('reopen_task', { taskId: 'check' });
  sim.answer('reject');
  expect([sim.report.status, sim.statuses]).toEqual(['done', { check: 'done', later: 'skipped' }]);
});

test('a checkpoint does not read as waiting for the user while its question is withdrawn', () => {
  const sim = new WorkflowSim(planOf(stage('s', [node('a')]), stage('t', [checkpoint('human')]))).work();
  sim.steer('reopen_task', { taskId: 'a' });
  expect([sim.statuses.check, sim.report.waitingFor]).toEqual(['pending', []]);
  expect(sim.work().statuses.check).toBe('awaiting_approval');
});
