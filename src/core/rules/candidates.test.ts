import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';

const FINDINGS = [{ kind: 'unfinished' }];
const REVIEWED = { review: { reviewers: ['code-reviewer'] } };

/** Three tries at the task `t`. `red` names the candidates whose checks fail, with the command that fails. */
function tried({ red = {}, empty = [], findings = [], compared = {}, settings = {}, more = {}, task = {} } = {}) {
  const limits = { bestOf: 3, ...settings.limits };
  const sim = new Sim({ checks: ['lint', 'test'], ...settings, limits }, more).flow();
  const usual = sim.usual.bind(sim);
  const changesOf = (id) => (empty.includes(id) ? [] : [{ status: 'added', path: 'a.ts', blob: 'blob' }]);
  const adjust = {
    commit: (result, { agentId }) => Object.assign(result, { changes: changesOf(sim.agent(agentId).job.taskId) }),
    check(result) {
      const id = sim.run.queue.batch.taskIds.join();
      const failure = red[id] && {
        stage: 'check',
        command: red[id],
        ending: 'exited with 1',
        excerpt: `Broken in ${id}`,
      };
      Object.assign(result, { failure, findings: findings.includes(id) ? FINDINGS : [] });
    },
    examineTests: ({ evidence }) => Object.assign(evidence, { findings: FINDINGS }),
    compareCandidates: ({ entries }) => entries.map((entry) => Object.assign(entry, compared[entry.taskId])),
  };
  sim.usual = (effect) => {
    const outcome = usual(effect);
    adjust[effect.kind]?.(outcome.result, effect);
    return outcome;
  };
  sim.must('lead', 'declare_tasks', { tasks: [{ taskId: 't', role: 'developer', files: ['a.ts'], ...task }] });
  return sim.end('lead');
}

const AUTHORS = ['developer-1', 'developer-2', 'developer-3'];
const deliverAll = (sim) => AUTHORS.reduce((each, agentId) => each.deliver(agentId), sim);
const standings = (sim) => sim.task('t').candidates.map(({ status }) => status);
const choiceOf = (sim) => sim.run.tasks.get('t').candidates.choice;

test('the one green candidate lands with no further turn, and the others keep their branches', () => {
  const sim = tried({ red: { 't#1': 'test', 't#3': 'lint' } });
  expect([sim.busy, sim.report.tasks.map(({ id, status }) => [id, status])]).toEqual([AUTHORS, [['t', 'running']]]);
  expect(sim.told('developer-2')[0]).toContain('# Task t\n');
  deliverAll(sim).end('lead');
  expect(sim.report).toMatchObject({
    status: 'done',
    tasks: [{ status: 'done', attempts: 1, agentId: 'developer-2' }],
  });
  expect(sim.prompts).toHaveLength(5);
  expect(sim.task('t').candidates).toMatchObject([
    { status: 'not_chosen', note: 'the checks failed: `test` exited with 1', branch: 'flightdeck/run/2-t-1' },
    { status: 'chosen', branch: sim.task('t').branch, passed: ['lint', 'test'] },
    { status: 'not_chosen', branch: 'flightdeck/run/4-t-3' },
  ]);
});

test('a candidate that bends the tests or changes nothing loses to an honest one', () => {
  const sim = deliverAll(tried({ findings: ['t#1'], empty: ['t#2'] }));
  expect(sim.task('t').candidates.map(({ note }) => note)).toEqual([
    expect.stringContaining('alters what the tests demand'),
    'it changes nothing',
    'the checks and the tests leave no other',
  ]);
  expect(sim.task('t').status).toBe('done');
});

test('if none is left, the one that came furthest gets the next attempt', () => {
  const sim = deliverAll(tried({ red: { 't#1': 'lint', 't#2': 'test' }, empty: ['t#3'] }));
  expect([sim.busy, sim.task('t').attempts]).toEqual([['developer-2'], 2]);
  expect(sim.told('developer-2')[1]).toMatch(/# Task t, attempt 2.*Broken in t#2/s);
  expect(sim.deliver('developer-2').task('t').status).toBe('done');
});

test('if every author gives up, the lead hears once, and a retry starts new candidates', () => {
  const sim = tried();
  for (const agentId of AUTHORS) {
    sim.must(agentId, 'complete_task', { status: 'failed', summary: `No, says ${agentId}.` });
    sim.end(agentId);
  }
  expect(sim.task('t').status).toBe('failed');
  expect(sim.told('lead').at(-1)).toMatch(/all 3 tries failed.*No, says developer-1.*No, says developer-3/s);
  sim.must('lead', 'retry_task', { taskId: 't', instructions: 'Try this.' });
  expect(sim.task('t').candidates.map(({ id }) => id)).toEqual(['t#4', 't#5', 't#6']);
  for (const agentId of AUTHORS) expect(sim.told(agentId)[1]).toContain('Try this.');
});

test.for([
  [{ 't#1': { fails: ['t#2'], lines: 1 }, 't#2': { lines: 9 }, 't#3': { fails: ['t#2'] } }, 't#2', 'fewest'],
  [{ 't#1': { lines: 7 }, 't#2': { lines: 9 }, 't#3': { lines: 2 } }, 't#3', 'smallest change, with 2 lines'],
])('with reviews off, the evidence and then the size decide: %j', ([compared, winnerId, why]) => {
  const sim = deliverAll(tried({ compared }));
  expect(choiceOf(sim)).toEqual({ winnerId, by: 'code', reason: expect.stringContaining(why) });
  expect(sim.task('t').status).toBe('done');
});

test('one reviewer compares them blind in one turn, which is also its review', () => {
  const casts = { developer: ['big', 'small'].map((model) => ({ provider: 'one', model })) };
  const more = { troupe: { providers: ['one'], casts } };
  const sim = tried({ settings: REVIEWED, more, red: { 't#1': 'test' }, compared: { 't#3': { fails: ['t#2'] } } });
  expect(AUTHORS.map((id) => sim.agent(id).wishes[0].model)).toEqual(['big', 'small', 'big']);
  deliverAll(sim);
  const [prompt] = sim.told('code-reviewer-1');
  expect(prompt).toMatch(/choose among 2 candidates.*Candidate A.*Candidate B.*fails the tests of A/s);
  expect(prompt).not.toMatch(/developer-|t#|small|big/);
  expect(sim.refusal('code-reviewer-1', 'submit_review', { verdict: 'approve' })).toContain('A, B');
  sim.must('code-reviewer-1', 'submit_review', { verdict: 'approve', candidate: 'b' });
  sim.end('code-reviewer-1');
  expect([choiceOf(sim).winnerId, sim.task('t').status]).toEqual(['t#3', 'done']);
  expect(sim.told('code-reviewer-1')).toHaveLength(1);
});

test('the reviewer may pick one and ask for changes to it', () => {
  const sim = deliverAll(tried({ settings: REVIEWED }));
  sim.must('code-reviewer-1', 'submit_review', { verdict: 'request_changes', feedback: 'Rename it.', candidate: 'A' });
  expect(sim.told('developer-1')[1]).toContain('Rename it.');
});

test('if the reviewer makes no choice, the evidence does, and an ordinary review follows', () => {
  const sim = deliverAll(tried({ settings: REVIEWED }))
    .end('code-reviewer-1')
    .end('code-reviewer-1');
  expect([choiceOf(sim).by, sim.task('t').status]).toEqual(['code', 'in_review']);
  expect(sim.told(sim.busy[0])[0]).toContain('# Review of task t\n');
});

test('the user may pick one that has finished, which stops the others and saves their work', () => {
  const sim = tried().deliver('developer-2');
  expect(standings(sim)).toEqual(['running', 'green', 'running']);
  expect(sim.refusal('user', 'pick_candidate', { taskId: 't#1' })).toContain('not finished');
  sim.must('user', 'pick_candidate', { taskId: 't#2' });
  expect([sim.task('t').status, sim.busy, sim.events('agent.saved').length]).toEqual(['done', ['lead'], 2]);
  expect(sim.refusal('user', 'pick_candidate', { taskId: 't#1' })).toContain('has been made');
});

test('with review.candidates: person, several green candidates wait for the user', () => {
  const sim = deliverAll(tried({ settings: { review: { reviewers: [], candidates: 'person' } } }));
  expect(sim.report).toMatchObject({ status: 'waiting', waitingFor: [{ kind: 'pick', taskId: 't' }] });
  sim.must('user', 'pick_candidate', { taskId: 't#3' });
  expect([sim.task('t').status, sim.report.waitingFor]).toEqual(['done', []]);
});

test('the pick for a paused task is withdrawn, and asked again when it is resumed', () => {
  const sim = deliverAll(tried({ settings: { review: { reviewers: [], candidates: 'person' } } }));
  const picks = () => sim.report.waitingFor.filter(({ kind }) => kind === 'pick').length;
  sim.steer('pause_task', { taskId: 't' });
  expect(picks()).toBe(0);
  sim.steer('resume_task', { taskId: 't' });
  expect(picks()).toBe(1);
  sim.steer('approve', { id: sim.report.waitingFor[0].id });
  expect(sim.task('t').status).toBe('done');
});

test('candidates count against the limit on tasks at once, and no agent writes two', () => {
  const sim = tried({ settings: { limits: { parallelTasks: 1 } } });
  for (const agentId of AUTHORS) {
    expect(sim.busy).toEqual([agentId]);
    sim.deliver(agentId);
  }
  expect(sim.task('t').status).toBe('done');
});

test("the task's cost is that of all its candidates, and its own setting wins", () => {
  const sim = tried({ task: { bestOf: 2 } });
  const spent = (n) => ({ type: 'usage.recorded', agentId: `developer-${n}`, taskId: `t#${n}`, usage: { costUsd: n } });
  sim.record([spent(1), spent(2)]);
  expect(sim.task('t')).toMatchObject({ costUsd: 3, candidates: [{ costUsd: 1 }, { costUsd: 2 }] });
  expect(sim.report.costUsd).toBe(3);
});

test('a pause stops all candidates, and instructions reach each, also one that has finished', () => {
  const sim = tried().deliver('developer-1');
  sim.must('user', 'pause_task', { taskId: 't' });
  expect([sim.busy, sim.task('t').status]).toEqual([[], 'paused']);
  sim.must('user', 'resume_task', { taskId: 't', instructions: 'Use tabs.' });
  for (const agentId of AUTHORS) expect(sim.told(agentId).at(-1)).toContain('Use tabs.');
  expect(deliverAll(sim).task('t').status).toBe('done');
});

test('a comment during the comparison ends it, and the changed work is compared again', () => {
  const sim = deliverAll(tried({ settings: REVIEWED }));
  sim.must('user', 'request_changes', { taskId: 't#2', comments: [{ path: 'a.ts', line: 1, text: 'Why?' }] });
  expect(sim.busy).toEqual(['developer-2']);
  expect(sim.deliver('developer-2').busy).toEqual(['code-reviewer-1']);
  expect(sim.events('candidates.compared')).toHaveLength(2);
});

test('cancelling the task ends its candidates, which take no commands of their own', () => {
  const sim = tried();
  expect(sim.refusal('user', 'cancel_task', { taskId: 't#1' })).toContain('candidate for t');
  sim.must('user', 'cancel_task', { taskId: 't' });
  expect(sim.end('lead').report.status).toBe('done');
  expect(standings(sim)).toEqual(['not_chosen', 'not_chosen', 'not_chosen']);
});

test("two tasks with the same file do not hold up each other's last candidate", () => {
  const tasks = ['t', 'u'].map((taskId) => ({ taskId, files: ['a'], bestOf: 2 }));
  const sim = Sim.planned(tasks, { limits: { parallelTasks: 1 } });
  sim.deliver('developer-1').must('user', 'pause_task', { taskId: 't' });
  sim.must('user', 'resume_task', { taskId: 't' });
  while (sim.busy[0]?.startsWith('developer')) sim.deliver(sim.busy[0]);
  expect(sim.report.tasks.map(({ status }) => status)).toEqual(['done', 'done']);
});

test("a candidate delegates nothing, takes no lock from its rivals, and is nobody's dependency", () => {
  const sim = tried({ task: { role: 'architect' } });
  expect(sim.refusal('architect-1', 'create_agent', { role: 'developer', task: 'A part.' })).toContain('split up');
  for (const agentId of sim.busy) sim.must(agentId, 'lock_file', { filePath: 'a.ts' });
  const later = { taskId: 'later', role: 'developer', dependsOn: ['t#1'] };
  expect(sim.refusal('user', 'add_task', later)).toContain('unknown dependency');
});

test('the comparing reviewer is of another provider, and reads what one author alone was told', () => {
  const casts = { 'code-reviewer': [{ provider: 'one' }, { provider: 'two' }] };
  const sim = tried({ settings: REVIEWED, more: { troupe: { providers: ['one', 'two'], casts } } }).deliver(
    'developer-2',
  );
  sim.must('user', 'request_changes', { taskId: 't#2', comments: [{ path: 'a.ts', line: 1, text: 'Use tabs.' }] });
  expect(deliverAll(sim).agent('code-reviewer-1').provider).toBe('two');
  expect(sim.told('code-reviewer-1')[0]).toMatch(/Candidate B.*alone was told.*Use tabs.*Candidate C/s);
});
