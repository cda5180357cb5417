import { expect, test } from 'vitest';
import { node, planOf, stage } from '../../../test/helpers/plans.ts';
import { WorkflowSim } from '../../../test/helpers/workflow-sim.ts';
import { ask } from '../../core/rules/question.ts';

const concat = { kind: 'compute', compute: { id: 'artifact.concat' }, consumes: ['a'] };
const judged = planOf(stage('s', [node('a', {}, { judge: { rubric: 'Is good' } })]));
const two = planOf(stage('s', [node('a')]), stage('t', [node('b')]));
const accept = (_id, role) => (role === 'judge' ? 'VERDICT: ACCEPT' : 'Second draft');

test.for(['written', 'judged'])('a message to a node that is being %s has it written again', (moment) => {
  const sim = new WorkflowSim(judged, { limits: { attempts: 1 } });
  if (moment === 'judged') sim.reply('a-writer', 'First draft');
  expect(sim.steer('agent_message', { to: 'a', content: 'Add a title' })).toContain('written again');
  if (moment === 'written') sim.reply('a-writer', 'First draft');
  expect(sim.work(accept).lastPrompt('a')).toMatch(/Add a title.*First draft/s);
  expect([sim.report.status, sim.told('a-writer').length]).toEqual(['done', 2]);
  expect(sim.run.workflow.nodes.get('a').drafts.at(-1).text).toBe('Second draft');
});

test('a checkpoint that is deciding decides again with a message', () => {
  const sim = new WorkflowSim(planOf(stage('s', [node('a', { kind: 'checkpoint', checkpoint: { mode: 'llm' } })])));
  sim.steer('agent_message', { to: 'a', content: 'Be strict' });
  expect(sim.work(() => 'DECISION: continue').lastPrompt('a')).toContain('Be strict');
  expect(sim.report.status).toBe('done');
});

test('messages and instructions arrive in their order, through pauses, moves and retries', () => {
  const sim = new WorkflowSim(two);
  sim.steer('agent_message', { to: 'b', content: 'Word 3' });
  sim.steer('pause_task', { taskId: 'b' });
  sim.steer('resume_task', { taskId: 'b', instructions: 'Word 2' });
  sim.steer('agent_message', { to: 'b', content: 'Word 1' });
  sim.steer('move_message', { messageId: [...sim.run.posts.keys()].at(-1), position: 1 });
  for (const instructions of ['Word 4', 'Word 5']) {
    sim.steer('cancel_task', { taskId: 'b' });
    sim.steer('retry_task', { taskId: 'b', instructions });
  }
  sim.work().steer('reopen_task', { taskId: 'b', instructions: 'Word 6' });
  expect(sim.lastPrompt('b').match(/(?<=Word )\d/g)).toEqual(['1', '2', '3', '4', '5', '6']);
});

test("a checkpoint's note goes to the nodes that work next", () => {
  const check = node('check', { kind: 'checkpoint', checkpoint: { mode: 'human' } });
  const sim = new WorkflowSim(planOf(stage('s', [check]), stage('t', [node('b')])));
  sim.answer('approve', 'Mind the date');
  expect(sim.lastPrompt('b')).toContain('Mind the date');
});

test('words that nobody would read are refused, or the user is warned', () => {
  const sim = new WorkflowSim(planOf(stage('s', [node('a')]), stage('t', [node('all', concat)], { gate: 'human' })));
  sim.work().answer('approve', 'Mind the date');
  expect(sim.events('run.warned')).toMatchObject([{ text: expect.stringContaining('reached nobody: Mind the date') }]);
  expect(sim.refusal('user', 'reopen_task', { taskId: 'all', instructions: 'Sort it' })).toContain('asks no model');
  expect(sim.refusal('user', 'agent_message', { to: 'a', content: 'Late' })).toContain('Reopen or retry');
  const comments = [{ path: 'a.md', line: 1, text: 'Change it' }];
  expect(sim.refusal('user', 'request_changes', { taskId: 'a', comments })).toContain('does not take');
});

test('a message to all says which nodes it no longer reaches', () => {
  const sim = new WorkflowSim(two).reply('a-writer', 'Text');
  expect(sim.steer('broadcast', { content: 'Be brief' })).toContain('not reached: a.');
});

test('the words of any answer reach a node, and start no turn outside its job', () => {
  const sim = new WorkflowSim(judged, { limits: { restarts: 0 } });
  sim.steer('pause_run');
  sim.answer('approve', 'Word 1');
  sim.reply('a-writer', 'First draft').reply('a-writer', 'Second draft');
  sim.end('a-judge', { reason: 'error', detail: 'No credit' });
  expect(sim.task('a').waitsForUser).toBe(true);
  sim.answer('reject', 'Word 2');
  expect(sim.run.workflow.nodes.get('a').drafts.at(-1).rejection).toEqual({ reason: 'Word 2' });
  sim.reply('a-writer', 'Third draft').end('a-judge', { reason: 'error', detail: 'No credit' });
  sim.answer('approve', 'Word 3');
  expect(sim.work(accept).lastPrompt('a')).toMatch(/Word 1.*Word 2.*Word 3.*Third draft/s);
  expect([sim.report.status, sim.events('run.warned')]).toEqual(['done', []]);
});

test('a note that comes with a permission has the node written again, and a judge hears why it was denied', () => {
  const sim = new WorkflowSim(judged);
  function askPermission(agentId) {
    const { turn, job } = sim.agent(agentId);
    const subject = { kind: 'permission', agentId, turn: turn.number, jobId: job.id, what: 'curl', remember: [] };
    sim.record([ask(sim.run, subject, 'May it?')]);
  }
  askPermission('a-writer');
  sim.answer('approve', 'Only this once');
  sim.reply('a-writer', 'First draft');
  expect([sim.busy, sim.lastPrompt('a')]).toEqual([['a-writer'], expect.stringContaining('Only this once')]);

  sim.reply('a-writer', 'Second draft');
  askPermission('a-judge');
  sim.answer('reject', 'Stay offline');
  expect(sim.wait(2000).told('a-judge').at(-1)).toContain('Stay offline');
  expect(sim.work(accept).report.status).toBe('done');
});

test('a message to everyone reaches all nodes, although one has the id all', () => {
  const sim = new WorkflowSim(planOf(stage('s', [node('a'), node('all')], { gate: 'human' })));
  sim.steer('broadcast', { content: 'Use euros' });
  sim.answer('approve');
  for (const id of ['a', 'all']) expect(sim.work().lastPrompt(id)).toContain('Use euros');
});
