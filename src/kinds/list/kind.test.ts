import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dice } from '../../../test/helpers/dice.ts';
import { anyCommand, RUNS, restart, step } from '../../../test/helpers/random-run.ts';
import { Sim } from '../../../test/helpers/sim.ts';
import { beginSync } from '../../core/rules/sync.ts';
import { isFinished } from '../../core/state/run.ts';
import { readPrd } from '../../plans/prd.ts';
import { stillUnread } from '../../views/delivery.ts';
import { fold, kindFor } from '../kinds.ts';

const TWO = '- [ ] A\n- [ ] B';
const PHASES = '## Phase 1\n- [ ] T001 A\n## Phase 2\n- [ ] T002 B\n## Phase 3\n- [ ] T003 [P] C\n- [ ] T004 [P] D';

function list(text, settings = {}, { first = [], results = {}, ...more } = {}) {
  const prd = readPrd(text, { beside: (name) => `The text of ${name}.` });
  const request = {
    source: { kind: 'prd', file: '/tasks.md', fileName: 'tasks.md', text, prd },
    withoutPlanner: true,
    ...more,
  };
  const sim = new Sim(settings, {}, (start, found) => [...kindFor(request).begin(start, request, found), ...first]);
  return withResults(sim, results).flow();
}

const statuses = (sim) => sim.report.tasks.map(({ status }) => status).join(' ');
const author = (sim, id) => sim.run.tasks.get(id).agentId;
const deliver = (sim, id) => sim.deliver(author(sim, id));
const promptsOf = (sim, id) =>
  sim.prompts
    .filter(({ taskId }) => taskId === id)
    .map(({ text }) => text)
    .join('\n');

test('a list runs to its end by its own order, with no lead', () => {
  const sim = list(PHASES, {}, { context: 'The style guide.' });
  expect(statuses(sim)).toBe('running pending pending pending');
  expect(promptsOf(sim, '1')).toMatch(/The text of spec.md[\s\S]*The text of plan.md[\s\S]*The style guide/);
  deliver(deliver(sim, '1'), '2');
  expect(statuses(sim)).toBe('done done running running');
  expect(deliver(deliver(sim, '3'), '4').report).toMatchObject({ status: 'done', kind: 'list' });
  expect(sim.run.agents.has('lead')).toBe(false);
});

test('the verdicts decide', () => {
  const sim = deliver(list('- [ ] A', { review: { reviewers: ['code-reviewer'] } }), '1');
  const review = (verdict) => {
    sim.must('code-reviewer-1', 'submit_review', { verdict, feedback: 'Mind the date' });
    sim.end('code-reviewer-1');
  };
  review('request_changes');
  expect(sim.told('developer-1').at(-1)).toContain('Mind the date');
  deliver(sim, '1');
  review('approve');
  expect(sim.report).toMatchObject({ status: 'done', tasks: [{ attempts: 2 }] });
});

test('a failure ends the run with no further prompt, and the user can retry', () => {
  const sim = list(TWO);
  sim.must('developer-1', 'complete_task', { summary: 'No way.', status: 'failed' });
  expect(sim.end('developer-1').report.status).toBe('failed');
  expect(statuses(sim)).toBe('failed blocked');
  expect(sim.prompts).toHaveLength(1);
  expect(sim.refusal('user', 'agent_message', { to: 'lead', content: 'Hello' })).toContain('no task is left');
  sim.steer('retry_task', { taskId: '1', instructions: 'Mind the date' });
  expect(promptsOf(sim, '1')).toContain('Mind the date');
});

test('the order of phases holds past a skipped task', () => {
  const sim = list(PHASES);
  sim.steer('skip_task', { taskId: '2' });
  expect(statuses(sim)).toBe('running skipped pending pending');
  sim.must('developer-1', 'complete_task', { summary: 'No way.', status: 'failed' });
  expect(statuses(sim.end('developer-1'))).toBe('failed skipped blocked blocked');
  expect(sim.report.status).toBe('failed');
});

test('what the file sets aside is skipped', () => {
  const tasks = ['deferred', 'pending'].map((status, i) => ({ id: i + 1, title: 'A', status }));
  const sim = deliver(list(JSON.stringify({ master: { tasks } })), '2');
  expect([statuses(sim), sim.report.status]).toEqual(['skipped done', 'done']);
});

test("the user's message for the lead goes to the author, and the author's to the user", () => {
  const sim = list(TWO);
  sim.steer('agent_message', { to: 'lead', content: 'Mind the date' });
  sim.must('developer-1', 'agent_message', { to: 'lead', content: 'Which date?' });
  expect(sim.end('developer-1').told('developer-1').at(-1)).toContain('Mind the date');
  expect([...sim.run.posts.values()].at(-1)).toMatchObject({ to: ['user'], text: 'Which date?' });
});

test('files for the lead reach all who are trying a task', () => {
  const sim = list(TWO, { limits: { bestOf: 2 } });
  sim.library.attachment = (id) => ({ id, name: 'error.log', size: 1, type: 'text/plain' });
  sim.steer('agent_message', { to: 'lead', content: 'See this', attachments: ['abc'] });
  for (const id of ['developer-1', 'developer-2']) expect(sim.end(id).told(id).at(-1)).toContain('error.log');
});

test('a message that its agent never read is reported', () => {
  const sim = list(TWO);
  sim.steer('agent_message', { to: 'lead', content: 'Mind the date' });
  sim.steer('terminate_agent', { agentId: 'developer-1' });
  expect(sim.events('run.warned')).toContainEqual(
    expect.objectContaining({ unread: true, text: expect.stringContaining('Mind the date') }),
  );
});

test('words said before any work reach the first task, and a rejected plan stops the run', () => {
  const held = () => list(TWO, {}, { first: [{ type: 'plan.held', mode: 'ask' }] });
  const answer = (sim, name, reason) => sim.steer(name, { id: sim.report.waitingFor[0].id, reason });
  const sim = held();
  sim.steer('agent_message', { to: 'lead', content: 'Use tabs' });
  answer(sim, 'approve', 'Mind the date');
  expect(promptsOf(sim, '1')).toMatch(/Use tabs[\s\S]*Mind the date/);

  const rejected = held();
  answer(rejected, 'reject', 'Too much');
  expect(rejected.events('run.stopped')).toMatchObject([{ reason: expect.stringContaining('Too much') }]);
});

const SHARED = { workspace: { mode: 'shared', setup: '' } };
const FAILURE = { stage: 'check', command: 'test', ending: 'exited with 1', excerpt: 'Broken' };
const decideOn = (sim, name, reason) => sim.steer(name, { id: sim.report.waitingFor[0].id, reason });

/** Changes the results of these kinds of effect from now on. */
function withResults(sim, changes) {
  const usual = sim.usual.bind(sim);
  sim.usual = (effect) => {
    const outcome = usual(effect);
    if (changes[effect.kind]) Object.assign(outcome.result, changes[effect.kind]);
    return outcome;
  };
  return sim;
}

test('with several tries at each task, the next task waits for the one that is chosen', () => {
  const sim = list(TWO, { limits: { bestOf: 2 } });
  expect(statuses(sim.deliver('developer-1'))).toBe('running pending');
  expect(statuses(sim.deliver('developer-2'))).toBe('done running');
  for (const agentId of sim.busy) sim.deliver(agentId);
  expect([sim.report.status, sim.prompts.length]).toEqual(['done', 4]);
});

test('work that changes nothing is put to the user', () => {
  const sim = deliver(list('- [ ] A', {}, { results: { commit: { changes: [] } } }), '1');
  expect(sim.report.waitingFor).toMatchObject([{ summary: expect.stringContaining('changes nothing') }]);
  decideOn(sim, 'reject', 'Look again');
  expect(promptsOf(sim, '1')).toContain('Look again');
  decideOn(deliver(sim, '1'), 'approve');
  expect(sim.report.status).toBe('done');
});

test('a red merge of the base goes to an author, after the list has finished', () => {
  const changes = {};
  const sim = deliver(list('- [ ] A', {}, { results: changes }), '1');
  changes.check = { failure: FAILURE };
  sim.record([...beginSync(sim.run, { name: 'main', commit: 'moved' }), { type: 'run.resumed' }]);
  expect(statuses(sim.flow())).toBe('done running');
  changes.check = undefined;
  expect(deliver(sim, 'sync').report.status).toBe('done');
});

test("a stall goes to the user, since nudges can't be turned on", () => {
  const sim = list(TWO);
  expect(sim.refusal('user', 'resume_heartbeat')).toContain('no lead');
  sim.steer('pause_task', { taskId: '1' });
  expect(sim.wait(3_600_000).report.waitingFor).toMatchObject([{ summary: expect.stringContaining('paused work: 1') }]);
  decideOn(sim, 'approve');
  expect(deliver(deliver(sim, '1'), '2').report.status).toBe('done');
});

test('checks that were red from the start are put to the user', () => {
  const results = { checkHead: { failure: FAILURE }, check: { failure: FAILURE } };
  const sim = deliver(list(TWO, {}, { results }), '1');
  expect(sim.report.waitingFor).toMatchObject([{ summary: expect.stringContaining('were red before') }]);
  decideOn(sim, 'reject');
  expect([statuses(sim), sim.report.status, sim.prompts.length]).toEqual(['failed blocked', 'failed', 1]);
});

test('in a shared folder the list keeps its order', () => {
  const sim = deliver(deliver(list(PHASES, SHARED), '1'), '2');
  while (sim.busy[0]) sim.deliver(sim.busy[0]);
  expect([sim.report.status, ...sim.prompts.map(({ taskId }) => taskId)]).toEqual(['done', '1', '2', '3', '4']);
});

function interfere(sim, roll) {
  if (roll.chance(15)) anyCommand(sim, roll);
  if (roll.chance(3)) sim.call(roll.pick(['user', ...sim.busy]), 'agent_message', { to: 'lead', content: 'Hi.' });
  if (roll.chance(1)) restart(sim);
  if (roll.chance(1) && !sim.run.shared) sim.record(beginSync(sim.run, { name: 'main', commit: sim.sha() }));
}

test('whatever happens, the run can end, and it never gets a lead', () => {
  const property = fc.property(fc.noBias(fc.nat()), (seed) => {
    const roll = dice(seed);
    const settings = {
      review: { reviewers: roll.pick([[], ['code-reviewer']]) },
      limits: { bestOf: roll.pick([1, 1, 2]), attempts: 1 + roll.below(3), restarts: roll.below(3) },
      ...roll.pick([{}, {}, SHARED]),
    };
    const first = roll.pick([[], [{ type: 'plan.held', mode: 'ask' }], [{ type: 'plan.held', mode: 'offer' }]]);
    const sim = list(roll.pick([TWO, PHASES]), settings, { first });
    const trouble = roll.pick([0, 5, 25]);
    for (let steps = 0; steps < 150 && !isFinished(sim.run); steps++) {
      interfere(sim, roll);
      expect(step(sim, roll, trouble), 'a dead end').toBe(true);
    }
    for (let steps = 0; steps < 5000 && !isFinished(sim.run); steps++)
      expect(step(sim, roll, 0), 'a dead end').toBe(true);
    expect([isFinished(sim.run), sim.run.agents.has('lead')]).toEqual([true, false]);
    expect(fold(sim.journal.map((text) => JSON.parse(text)))).toEqual(sim.run);
  });
  fc.assert(property, { seed: 1, numRuns: Math.ceil(RUNS / 6), endOnFailure: true });
});

test('a message that no agent has read is reported once, and no longer counts when one has', () => {
  const sim = list('- [ ] A').deliver('developer-1');
  const unread = () => stillUnread(sim.run, { unread: sim.events('run.warned') }).map(({ messageId }) => messageId);
  for (const content of ['One.', 'Two.']) {
    sim.must('user', 'broadcast', { content });
    restart(sim);
    sim.flow();
  }
  expect(unread()).toEqual(['m1', 'm2']);
  sim.must('user', 'add_task', { taskId: 'b', role: 'developer', title: 'B' });
  restart(sim);
  expect(sim.flow().told('developer-1').at(-1)).toMatch(/One\..*Two\./s);
  expect(unread()).toEqual([]);
});
