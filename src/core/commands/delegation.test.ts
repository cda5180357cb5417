import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';

const design = (settings = {}, more = {}) =>
  Sim.planned([{ taskId: 'design', role: 'architect' }, { taskId: 'other' }], settings, more);

test('create_agent makes an agent with its context, its model and a task of the graph', () => {
  const sim = design({}, { troupe: { providers: ['one', 'two'] } });
  sim.must('user', 'create_agent', {
    role: 'Designer',
    task: 'Draw it.',
    context: 'Use blue.',
    provider: 'two',
    model: 'big',
  });
  expect(sim.task('task-3')).toMatchObject({ status: 'running', agentId: 'designer-1' });
  expect(sim.report.agents.at(-1)).toMatchObject({ provider: 'two', model: 'big', parent: 'lead' });
  expect(sim.told('designer-1')).toEqual([expect.stringMatching(/Use blue.*Draw it/s)]);
  expect(sim.refusal('user', 'create_agent', { role: 'lead' })).toContain('no role');
  expect(sim.refusal('user', 'create_agent', { role: 'agent', provider: 'three' })).toContain('not installed');
  expect(sim.refusal('developer-1', 'create_agent', { role: 'agent' })).toContain('only for');
});

test('an architect that delegates gets its task back with the summaries, even with room for one task', () => {
  const sim = Sim.planned([{ taskId: 'design', role: 'architect' }], { limits: { parallelTasks: 1 } });
  sim.must('architect-1', 'create_agent', { role: 'developer', task: 'Build a part.' });
  sim.end('architect-1').deliver('developer-1', 'The part is built.');
  expect(sim.told('architect-1')).toEqual([expect.any(String), expect.stringContaining('The part is built.')]);
  expect(sim.deliver('architect-1').task('design')).toMatchObject({ status: 'done', attempts: 1 });
});

test('delegate gives a new or a planned task, and only to an agent below', () => {
  const sim = design();
  sim.must('architect-1', 'create_agent', { role: 'developer' });
  expect(sim.told('developer-2')).toEqual([]);
  sim.must('architect-1', 'delegate', { to: 'developer-2', task: 'Later.', dagTaskId: 'later', dependsOn: ['other'] });
  expect(sim.task('later')).toMatchObject({ status: 'pending', agentId: 'developer-2' });
  expect(sim.refusal('architect-1', 'delegate', { to: 'developer-1', task: 'x' })).toContain('not below you');
  expect(sim.refusal('architect-1', 'delegate', { to: 'developer-2', task: 'x', dagTaskId: 'other' })).toContain(
    'not yours',
  );
  sim.must('user', 'delegate', { to: 'developer-2', task: 'Take over.', dagTaskId: 'other' });
  expect(sim.told('developer-2')).toEqual([expect.stringMatching(/Task other.*work so far.*Take over/s)]);
});

test('cancel_delegation cancels by id or by agent', () => {
  const sim = design();
  for (const task of ['One.', 'Two.']) sim.must('architect-1', 'create_agent', { role: 'agent', task });
  sim.must('architect-1', 'cancel_delegation', { delegationId: 'task-3' });
  sim.must('architect-1', 'cancel_delegation', { agentId: 'agent-2', reason: 'Not needed.' });
  expect(sim.report.tasks.map(({ status }) => status)).toEqual(['running', 'running', 'cancelled', 'cancelled']);
  expect(sim.refusal('architect-1', 'cancel_delegation', { delegationId: 'other' })).toContain('No such delegation');
  expect(sim.refusal('user', 'cancel_delegation')).toContain('either');
});

test('terminate_agent ends those below too, saves their work, and the tasks go on', () => {
  const sim = design();
  sim.must('architect-1', 'create_agent', { role: 'agent', task: 'A part.' });
  expect(sim.refusal('architect-1', 'terminate_agent', { agentId: 'developer-1' })).toContain('not below you');
  expect(sim.refusal('user', 'terminate_agent', { agentId: 'lead' })).toContain('The lead stays');
  sim.must('user', 'terminate_agent', { agentId: 'architect' });
  expect(sim.events('agent.saved').map(({ agentId }) => agentId)).toEqual(['architect-1', 'agent-1']);
  expect(sim.busy).toEqual(['developer-1', 'architect-2', 'agent-2']);
  expect(sim.refusal('agent-1', 'complete_task')).toContain('no longer');
});

test('the limits on agents and depth hold, and raising one waits for the user', () => {
  const sim = design({}, { troupe: { maxAgents: 3 } });
  expect(sim.refusal('lead', 'create_agent', { role: 'agent' })).toContain('limit of 3');
  expect(sim.refusal('architect-1', 'request_limit_change', { limit: 9 })).toContain('only for');
  sim.must('lead', 'request_limit_change', { limit: 9 });
  expect(sim.refusal('lead', 'create_agent', { role: 'agent' })).toContain('limit of 3');
  sim.must('user', 'approve', { id: sim.report.waitingFor[0].id });
  for (const n of [1, 2, 3]) sim.must(`architect-${n}`, 'create_agent', { role: 'architect' });
  expect(sim.refusal('architect-4', 'create_agent', { role: 'agent' })).toContain('4 levels');

  const narrow = design({ limits: { parallelTasks: 1 } });
  narrow.must('user', 'request_limit_change', { limit: 2, of: 'parallelTasks' });
  expect(narrow.busy).toHaveLength(2);
});

test('capabilities give rights and instructions, until they are released', () => {
  const sim = Sim.planned(['a', { taskId: 'qa', role: 'qa-tester', dependsOn: ['a'] }]);
  const by = (name, args) => sim.must('developer-1', name, args);
  expect(by('acquire_capability', { capability: 'Delegation' })).toContain('Delegate only');
  by('create_agent', { role: 'agent' });
  expect(by('list_capabilities')).toContain('delegation (held)');
  expect(sim.refusal('developer-1', 'acquire_capability', { capability: 'delegation' })).toContain('already');
  by('release_capability', { capability: 'delegation' });
  expect(sim.refusal('developer-1', 'create_agent', { role: 'agent' })).toContain('only for');
  expect(sim.refusal('developer-1', 'release_capability', { capability: 'devops' })).toContain("don't have");
  by('acquire_capability', { capability: 'testing' });
  expect(sim.deliver('developer-1').task('qa').agentId).toBe('developer-1');
});

test('restart_agent and set_model reach only agents below; query_crew and query_peers show the crew', () => {
  const sim = design();
  sim.must('architect-1', 'create_agent', { role: 'agent', task: 'A part.' });
  sim.must('architect-1', 'set_model', { agentId: 'agent-1', model: 'small' });
  sim.must('architect-1', 'restart_agent', { agentId: 'agent-1' });
  expect(sim.must('user', 'query_crew')).toContain('agent-1: running; on task-3; small; below architect-1');
  expect(sim.must('agent-1', 'query_peers')).toBe(
    'lead: idle\narchitect-1: running; on design\ndeveloper-1: running; on other',
  );
  expect(sim.refusal('architect-1', 'restart_agent', { agentId: 'lead' })).toContain('not below');
  expect(sim.refusal('architect-1', 'set_model', { agentId: 'developer', model: 'x' })).toContain('not below');
});

test("a cancelled task takes its delegated parts along, and an ended agent's mail goes to the lead", () => {
  const sim = design();
  sim.must('architect-1', 'create_agent', { role: 'agent', task: 'A part.' });
  sim.must('user', 'cancel_task', { taskId: 'design' });
  expect(sim.task('task-3').status).toBe('cancelled');
  sim.must('user', 'agent_message', { to: 'developer-1', content: 'Use Postgres.' });
  sim.must('user', 'terminate_agent', { agentId: 'developer-1' });
  expect(sim.wait(5000).told('lead')[1]).toContain('Use Postgres.');
});
