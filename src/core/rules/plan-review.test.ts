import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { crewKind } from '../../kinds/crew/kind.ts';
import { isWaiting } from '../effects/waiting.ts';

const TASKS = [
  { taskId: 'a', role: 'developer', description: 'Paint it red.', files: ['a.css'], acceptance: ['It is even'] },
  { taskId: 'b', role: 'developer', title: 'Docs', description: 'Describe it.', dependsOn: ['a'] },
];

function planned(mode, more = {}, sessions = {}) {
  const begin = (start, found) => [...crewKind.begin(start, { task: start.goal }, found), { type: 'plan.held', mode }];
  const sim = new Sim({ review: { reviewers: ['code-reviewer'] } }, more, begin);
  Object.assign(sim, { sessions }).flow();
  sim.must('lead', 'declare_tasks', { tasks: TASKS });
  expect(sim.report.waitingFor).toEqual([]);
  return sim.end('lead');
}

const questionOf = (sim) => sim.report.waitingFor[0];

test.for([
  [false, 'developer on one:opus\n'],
  [true, 'developer on one\n'],
])('the plan names a model unless the lead has asked for it in vain: %s', ([unmatched, label]) => {
  const opus = [{ provider: 'one', model: 'opus' }];
  const sim = planned('ask', { troupe: { casts: { lead: opus, developer: opus } } }, { unmatched });
  expect(questionOf(sim).request.text).toContain(label);
});

test('the plan is shown whole, and nothing starts until it is approved', () => {
  const sim = planned('ask').wait(3_600_000);
  expect([sim.report.status, sim.busy, questionOf(sim).kind]).toEqual(['waiting', [], 'plan']);
  expect(questionOf(sim).request.text).toBe(
    [
      '1. a: Paint it red.\n   developer on one\n   Files: a.css\n   - It is even',
      '2. b: Docs\n   developer on one · after a\n   Describe it.',
      'Checks: test\nReviews: code-reviewer\nAt once: up to 4',
    ].join('\n\n'),
  );
  sim.must('user', 'approve', { id: questionOf(sim).id });
  expect(sim.busy).toEqual(['developer-1']);
});

test("the user's edits cost no turn, and reach the author", () => {
  const sim = planned('ask');
  const { id } = questionOf(sim);
  sim.must('user', 'edit_task', { taskId: 'a', description: 'Paint it teal.', model: 'small' });
  sim.must('user', 'skip_task', { taskId: 'b' });
  sim.must('user', 'add_task', { taskId: 'c', role: 'developer', dependsOn: ['a'] });
  expect(questionOf(sim).request.text).toMatch(/^1. a: Paint it teal.\n {3}developer on one:small.*\n\n2. c: c/s);
  sim.must('user', 'approve', { id });
  expect(sim.told('lead')).toHaveLength(1);
  expect(sim.told('developer-1')[0]).toContain('<quote from="user">\nPaint it teal.\n\nAcceptance criteria:');
  expect(sim.agent('developer-1').wishes).toEqual([{ model: 'small' }]);
});

test('a plan that is sent back is asked about again, under a new id, once the lead has revised it', () => {
  const sim = planned('ask');
  const { id } = questionOf(sim);
  sim.must('user', 'reject', { id, reason: 'No docs, please.' });
  expect(sim.told('lead')[1]).toMatch(/sends it back.*No docs, please/s);
  sim.must('lead', 'skip_task', { taskId: 'b' });
  expect(sim.report.waitingFor).toEqual([]);
  sim.end('lead');
  expect(questionOf(sim).summary).toBe('The plan is ready, with 1 task: a.');
  expect(sim.refusal('user', 'approve', { id })).toContain('Nothing waits');
  expect(sim.busy).toEqual([]);
});

test('the question counts the tasks that the user has left in the plan', () => {
  const sim = planned('ask');
  sim.must('user', 'skip_task', { taskId: 'b' });
  expect(questionOf(sim).summary).toBe('The plan is ready, with 1 task: a.');
});

test('a message to the lead withdraws the question until the lead has answered', () => {
  const sim = planned('ask');
  sim.must('user', 'agent_message', { to: 'lead', content: 'Why two?' });
  expect(sim.report.waitingFor).toEqual([]);
  expect(questionOf(sim.end('lead')).kind).toBe('plan');
});

test('a plan that is rejected with no reason stops the run, and is asked about again on resume', () => {
  const sim = planned('ask');
  sim.must('user', 'reject', { id: questionOf(sim).id });
  expect([sim.report.status, sim.told('lead').length]).toEqual(['stopped', 1]);
  sim.record([{ type: 'run.resumed' }]);
  expect(questionOf(sim.flow()).kind).toBe('plan');
});

test('dropping every task does not wake the lead while the user may still add one', () => {
  const sim = planned('ask');
  sim.must('user', 'reset_dag');
  expect([sim.busy, questionOf(sim).kind]).toEqual([[], 'plan']);
});

test('an offered plan starts by itself after ten seconds, unless the user holds it', () => {
  const left = planned('offer').wait(9999);
  expect([left.busy, isWaiting(left.run)]).toEqual([[], false]);
  expect(left.wait(1).busy).toEqual(['developer-1']);
  expect(left.refusal('user', 'hold_plan')).toContain('has started');

  const held = planned('offer').wait(9999);
  held.must('user', 'hold_plan');
  held.must('user', 'hold_plan');
  expect([held.wait(60_000).busy, held.report.waitingFor.length]).toEqual([[], 1]);
});

test('the ten seconds begin again after a stop, and after a turn of the lead', () => {
  const sim = planned('offer').wait(9000);
  sim.must('user', 'stop_run');
  sim.wait(60_000).record([{ type: 'run.resumed' }]);
  sim.flow().wait(9000).must('user', 'agent_message', { to: 'lead', content: 'Why two?' });
  expect(sim.wait(60_000).end('lead').wait(9000).busy).toEqual([]);
  expect(sim.wait(1000).busy).toEqual(['developer-1']);
});

test.for([
  [{ taskId: 'a', dependsOn: ['b'] }, 'cycle: a > b > a'],
  [{ taskId: 'a', dependsOn: ['z'] }, 'unknown dependency'],
  [{ taskId: 'a', role: 'chef' }, 'unknown role'],
  [{ taskId: 'a', title: ' ' }, 'blank'],
  [{ taskId: 'a' }, 'Give a field'],
])('edit_task refuses %j', ([edit, why]) => {
  expect(planned('ask').refusal('user', 'edit_task', edit)).toContain(why);
});

test("after the review the lead can't edit the user's words, and nobody edits a task that has started", () => {
  const sim = planned('ask');
  sim.must('user', 'edit_task', { taskId: 'b', acceptance: ['It has an example'] });
  expect(sim.run.tasks.get('b')).toMatchObject({ title: 'Docs', description: 'Describe it.', dependsOn: ['a'] });
  sim.must('lead', 'edit_task', { taskId: 'b', title: 'Manual' });
  sim.must('user', 'approve', { id: questionOf(sim).id });
  expect(sim.refusal('lead', 'edit_task', { taskId: 'b', acceptance: [] })).toContain('only the user');
  expect(sim.refusal('user', 'edit_task', { taskId: 'a', title: 'Late' })).toContain('has started');
});

test("authors and reviewers get the user's request to its last word", () => {
  const goal = `Build it. ${'Make it good. '.repeat(500)}Never change the public API.`;
  const sim = planned('ask', { goal });
  sim.must('user', 'approve', { id: questionOf(sim).id });
  sim.deliver('developer-1');
  for (const agent of ['developer-1', 'code-reviewer-1']) expect(sim.told(agent)[0]).toContain(goal);
});

test('an offered plan can still be held for as long as the run is paused', () => {
  const sim = planned('offer');
  sim.must('user', 'pause_run');
  sim.wait(60_000).must('user', 'hold_plan');
  expect(sim.report.waitingFor.map(({ kind }) => kind)).toEqual(['pause', 'plan']);
});

test('the plan says which tasks a cancelled one blocks', () => {
  const sim = planned('ask');
  sim.must('user', 'cancel_task', { taskId: 'a' });
  expect(questionOf(sim).request.text).toContain("It can't start unless a is brought back.");
});
