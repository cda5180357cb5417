// Plays a run of the kernel alone by seeded chance, for property tests.
import { expect } from 'vitest';
import { plan } from '../../src/core/effects/plan.ts';
import { resumeRun } from '../../src/core/rules/lifecycle.ts';
import { processesEnded } from '../../src/core/rules/processes.ts';
import { isFinished } from '../../src/core/state/run.ts';

export const RUNS = Number(process.env.PROPERTY_RUNS ?? 300);
const FAILURE = { stage: 'check', command: 'test', ending: 'exited with 1', excerpt: '' };
const VANISHED = { kind: 'vanished', count: 1, names: [] };
const STEERING = 'pause_task resume_task retry_task reopen_task skip_task cancel_task force_ready'.split(' ');

function graph({ below, chance, pick }, prefix) {
  return Array.from({ length: 1 + below(8) }, (_, i) => ({
    taskId: `${prefix}${i}`,
    role: pick(['developer', 'developer', 'architect']),
    dependsOn: Array.from({ length: i }, (_, j) => `${prefix}${j}`).filter(() => chance(30)),
    files: chance(40) ? [pick(['src/a.ts', 'src/**', 'docs'])] : [],
    bestOf: chance(15) ? 2 + below(2) : undefined,
  }));
}

export function anyCommand(sim, roll) {
  const { pick, below, chance } = roll;
  const taskId = pick([...sim.run.tasks.keys(), 'none']);
  const agentId = pick([...sim.run.agents.keys()]);
  const [name, args] = pick([
    [pick(STEERING), { taskId }],
    [pick(STEERING), { taskId }],
    [pick(['take_task', 'take_task', 'submit_task', 'hand_back_task']), { taskId }],
    ['assign_task', { taskId, agentId }],
    [pick(['pick_candidate', 'edit_task']), { taskId, ...pick([{}, { title: 'Edited' }]) }],
    ['add_dependency', { taskId, dependsOn: pick([...sim.run.tasks.keys(), 'none']) }],
    ['declare_tasks', { tasks: graph(roll, `n${sim.run.seq}-`).slice(0, 2) }],
    [chance(10) ? 'reset_dag' : 'task_status', {}],
    ['decision', { title: 'Which?', needsConfirmation: true }],
    ['set_checks', { checks: chance(50) ? [] : [`test ${below(9)}`] }],
    ['agent_message', { to: agentId, content: 'Hello.' }],
    [pick(['interrupt', 'agent_message']), { to: agentId, content: 'Hello.' }],
    [pick(['terminate_agent', 'restart_agent']), { agentId }],
    ['create_agent', { role: pick(['architect', 'developer']), task: pick(['A part.', undefined]) }],
    ['delegate', { to: agentId, task: 'Do it.', dagTaskId: pick([taskId, undefined]) }],
    ['cancel_delegation', { agentId }],
    ['acquire_capability', { capability: pick(['code-review', 'architecture']) }],
    [pick(['lock_file', 'unlock_file']), { filePath: pick(['src', 'docs']) }],
    ['set_timer', { label: 'x', delay: 60, message: 'Up.' }],
    ['commit', { message: 'So far.' }],
    ['complete_task', { status: pick(['done', 'failed']) }],
    [pick(['approve', 'reject']), { id: pick([...sim.run.approvals.keys(), 'none']) }],
  ]);
  sim.call(pick(['user', 'user', ...sim.busy]), name, args);
}

function mishap(sim, effect, { pick }) {
  const error = { error: 'It broke.' };
  switch (effect.kind) {
    case 'prompt': {
      const reasons = ['lost', 'error', 'cancelled', ...(sim.agent(effect.agentId).turn.sent ? ['finished'] : [])];
      return { result: { end: { reason: pick(reasons), words: '' } } };
    }
    case 'commit': {
      const deleted = [{ status: 'deleted', path: 'a.test.ts', blob: '0' }];
      const commit = {
        kind: 'committed',
        commit: sim.sha(),
        base: sim.run.head,
        changes: pick([[], deleted]),
        facts: pick([{ touchesTests: true }, { sinceApproval: '' }]),
      };
      return pick([error, { result: pick([commit, { kind: 'markers', files: ['a'] }]) }]);
    }
    case 'build': {
      const [taskId] = sim.run.queue.batch.taskIds;
      return pick([error, { result: { merged: [], conflicts: [{ taskId, files: ['a'] }] } }]);
    }
    case 'check':
    case 'checkHead':
    case 'recheckHead':
      return {
        result: {
          ...sim.usual(effect).result,
          ...pick([{ failure: FAILURE }, { failure: FAILURE }, { findings: [VANISHED] }]),
        },
      };
    case 'inspect':
      return pick([error, { result: sim.sha() }, { result: sim.sha() }]);
    case 'examineTests':
      return pick([error, { result: { evidence: { changed: [], findings: [VANISHED], key: pick(['one', 'two']) } } }]);
    case 'land':
      return pick([error, { result: { commit: sim.sha() } }]);
    default:
      return error;
  }
}

function playTurn(sim, agent, roll, trouble) {
  if (agent.id === 'lead' && sim.run.tasks.size === 0) sim.call('lead', 'declare_tasks', { tasks: graph(roll, 't') });
  if (agent.job?.kind === 'work') sim.call(agent.id, 'complete_task', { summary: 'Done.' });
  if (agent.job?.kind === 'review') {
    const verdict = roll.chance(trouble) ? 'request_changes' : 'approve';
    sim.call(agent.id, 'submit_review', {
      verdict,
      feedback: 'Mend it.',
      candidate: roll.pick(['A', 'B']),
      acceptTestChanges: roll.pick(['Meant.', undefined]),
    });
  }
  return { result: { end: { reason: 'finished', words: 'Done.' } } };
}

export function restart(sim) {
  const { settings, provider, roster: troupe, overrides } = sim.run;
  sim.record(processesEnded(sim.run));
  sim.record(resumeRun(sim.run, { settings, provider, troupe, overrides }, true));
}

/** One thing happens: an effect ends, time passes or a person answers. False if nothing can. */
export function step(sim, roll, trouble) {
  if (sim.run.mode === 'stopped') restart(sim);
  sim.settle();
  const effect = roll.pick(plan(sim.run).filter(({ kind }) => kind !== 'cancel'));
  if (effect) {
    const result = roll.chance(trouble) ? mishap(sim, effect, roll) : sim.usual(effect);
    sim.resolve(effect, result ?? playTurn(sim, sim.agent(effect.agentId), roll, trouble));
  } else if (sim.run.approvals.size > 0) {
    const { ok, text } = sim.call('user', roll.chance(trouble) ? 'reject' : 'approve', {
      id: roll.pick([...sim.run.approvals.keys()]),
    });
    expect(ok, text).toBe(true);
  } else if (Number.isFinite(sim.wakeAt)) sim.now = sim.wakeAt;
  else return isFinished(sim.run);
  return true;
}
