import { expect, test } from 'vitest';
import { node, planOf, stage } from '../../test/helpers/plans.ts';
import { prd } from '../../test/helpers/prd-sim.ts';
import { Sim } from '../../test/helpers/sim.ts';
import { WorkflowSim } from '../../test/helpers/workflow-sim.ts';
import { stillUnread } from './delivery.ts';
import { historyAt, RunHistory } from './history.ts';

function historyOf(sim) {
  const history = new RunHistory();
  for (const text of sim.journal) history.add(JSON.parse(text));
  return history;
}

const authorsIn = (sim) =>
  historyOf(sim)
    .lines.filter(({ type }) => type === 'task.landed')
    .map(({ author }) => author);

test('instructions no longer count as unread once an author has been given them', () => {
  const sim = Sim.planned(['a', { taskId: 'b', dependsOn: ['a'] }, { taskId: 'c', dependsOn: ['a'] }]);
  const unread = (time) =>
    stillUnread(sim.run, historyAt(historyOf(sim), time)).map(({ missed }) => `${missed.taskId}: ${missed.text}`);
  for (const taskId of ['b', 'c']) {
    sim.steer('pause_task', { taskId });
    sim.steer('resume_task', { taskId, instructions: 'Use euros.' });
    sim.steer('cancel_task', { taskId });
  }
  const before = sim.now;
  sim.wait(1000).steer('retry_task', { taskId: 'b' });
  expect(unread(sim.now)).toEqual(['b: Use euros.', 'c: Use euros.']);

  sim.deliver('developer-1');
  expect(sim.told(sim.task('b').agentId).at(-1)).toContain('Use euros.');
  expect(unread(sim.now)).toEqual(['c: Use euros.']);
  expect(unread(before)).toEqual(['b: Use euros.', 'c: Use euros.']);
});

test('each landing of a task names the agent that submitted it, and no agent for the work of the user', () => {
  const sim = Sim.planned(['a', 'b']).deliver('developer-1');
  sim.steer('reopen_task', { taskId: 'a', instructions: 'Once more.' });
  sim.steer('take_task', { taskId: 'a' });
  sim.steer('submit_task', { taskId: 'a' });
  expect(authorsIn(sim)).toEqual(['developer-1', 'no agent']);
});

test("a workflow's node has its writer as its author, and a story that was done beforehand has none", () => {
  expect(authorsIn(new WorkflowSim(planOf(stage('s', [node('a')]))).work())).toEqual(['a-writer']);
  expect(authorsIn(prd([{ id: 'a', done: true }, { id: 'b' }]))).toEqual([undefined]);
});

test('a task that is brought back before it has started is still in its first attempt', () => {
  const sim = Sim.planned(['a', { taskId: 'b', dependsOn: ['a'] }]);
  sim.steer('skip_task', { taskId: 'b' });
  sim.steer('retry_task', { taskId: 'b' });
  sim.steer('request_changes', { taskId: 'a', comments: [{ path: 'a', line: 1, text: 'No.' }] });
  sim.steer('cancel_task', { taskId: 'a' });
  const { entries, attemptNumbers } = historyOf(sim);
  const steps = entries.filter(({ type }) => ['task.closed', 'task.retried', 'task.returned'].includes(type));
  expect(steps.map(({ seq, taskId, type }) => `${taskId} ${type} ${attemptNumbers.get(seq)}`)).toEqual([
    'b task.closed 1',
    'b task.retried 1',
    'a task.returned 1',
    'a task.closed 2',
  ]);
});

test('a task does not read as waiting while its candidates or the user work on it', () => {
  const sim = Sim.planned([{ taskId: 'a', bestOf: 2 }, 'b']);
  sim.steer('take_task', { taskId: 'b' });
  const latest = (id) => historyOf(sim).phases.findLast(({ taskId }) => taskId === id).workedOnBy;
  expect([latest('a'), latest('b')]).toEqual(['candidates', 'user']);
  sim.steer('pause_task', { taskId: 'a' });
  expect(latest('a')).toBeUndefined();
});

test('the words of a send-back no longer count as unread once a retry has passed them on', () => {
  const sim = prd([{ id: 'a' }]).deliver('developer-1');
  const unread = () => stillUnread(sim.run, historyOf(sim)).length;
  sim.steer('pause_run');
  sim.steer('direct', { action: 'EXECUTE', taskId: 'a', reason: 'Use euros.' });
  sim.steer('skip_task', { taskId: 'a' });
  expect(unread()).toBe(1);
  sim.steer('approve', { id: sim.report.waitingFor[0].id });
  sim.steer('retry_task', { taskId: 'a' });
  expect(sim.prompts.findLast(({ taskId }) => taskId === 'a').text).toContain('Use euros.');
  expect(unread()).toBe(0);
});

test.for(['cancel_task', 'skip_task', 'reset_dag'])("comments go unread if the lead's %s drops their task", (name) => {
  const sim = Sim.planned(['a', 'b']).deliver('developer-1');
  const unread = () => stillUnread(sim.run, historyOf(sim)).map(({ text }) => text);
  const task = { taskId: 'review-follow-up' };
  sim.steer('agent_message', { to: 'lead', content: 'Hello' });
  sim.steer('pause_run');
  sim.steer('request_changes', { comments: [{ path: 'a.txt', line: 1, text: 'Use euros.' }] });
  sim.must('lead', name, name === 'reset_dag' ? {} : task);
  expect(unread()).toEqual([expect.stringContaining('Use euros.')]);
  sim.steer('retry_task', task);
  sim.steer('approve', { id: sim.report.waitingFor[0].id });
  expect(unread()).toEqual([]);
});
