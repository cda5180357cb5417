import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dice } from '../../../test/helpers/dice.ts';
import { Sim } from '../../../test/helpers/sim.ts';
import { fold } from '../../kinds/kinds.ts';
import { overlaps } from '../base/paths.ts';
import { plan } from '../effects/plan.ts';
import { isFinished } from '../state/run.ts';
import { isInProgress, isSatisfied } from '../state/task.ts';
import { resumeRun } from './lifecycle.ts';
import { processesEnded } from './processes.ts';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 300);
const FAILURE = { stage: 'check', command: 'test', ending: 'exited with 1', excerpt: '' };
const VANISHED = { kind: 'vanished', count: 1, names: [] };
const STEERING = 'pause_task resume_task retry_task reopen_task skip_task cancel_task force_ready'.split(' ');

function graph({ below, chance, pick }, prefix) {
  return Array.from({ length: 1 + below(8) }, (_, i) => ({
    taskId: `${prefix}${i}`,
    role: pick(['developer', 'developer', 'architect']),
    dependsOn: Array.from({ length: i }, (_, j) => `${prefix}${j}`).filter(() => chance(30)),
    files: chance(40) ? [pick(['src/a.ts', 'src/**', 'docs'])] : [],
  }));
}

function anyCommand(sim, roll) {
  const { pick, below, chance } = roll;
  const taskId = pick([...sim.run.tasks.keys(), 'none']);
  const agentId = pick([...sim.run.agents.keys()]);
  const [name, args] = pick([
    [pick(STEERING), { taskId }],
    [pick(STEERING), { taskId }],
    ['assign_task', { taskId, agentId }],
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
    case 'prompt':
      return { result: { end: { reason: pick(['finished', 'lost', 'error', 'cancelled']), words: '' } } };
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
    case 'verify':
    case 'recheck':
      return {
        result: {
          ...sim.usual(effect).result,
          ...pick([{ failure: FAILURE }, { failure: FAILURE }, { findings: [VANISHED] }]),
        },
      };
    case 'examine':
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
      acceptTestChanges: roll.pick(['Meant.', undefined]),
    });
  }
  return { result: { end: { reason: 'finished', words: 'Done.' } } };
}

function restart(sim) {
  const { settings, provider, roster: troupe, overrides } = sim.run;
  sim.record(processesEnded(sim.run));
  sim.record(resumeRun(sim.run, { settings, provider, troupe, overrides }, true));
}

/** One thing happens: an effect ends, time passes or a person answers. False if nothing can. */
function step(sim, roll, trouble) {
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

function guard(sim) {
  sim.watch = (event) => {
    const { run } = sim;
    const task = run.tasks.get(event.taskId);
    if (event.type === 'task.started') {
      if (!task.forced) expect(task.dependsOn.filter((id) => !isSatisfied(run.tasks.get(id)))).toEqual([]);
      const others = [...run.tasks.values()].filter(isInProgress);
      expect(others.length).toBeLessThan(run.settings.limits.parallelTasks);
      const files = others.flatMap((other) => other.files);
      expect(files.filter((theirs) => task.files.some((mine) => overlaps(mine, theirs)))).toEqual([]);
    }
    if (event.type === 'task.landed') expect(task.phase).toMatch(/queued|submitted/);
    if (event.type === 'turn.started') expect(sim.agent(event.agentId).turn).toBeUndefined();
  };
}

test('whatever happens, tasks wait for their dependencies, the run can end, and the journal gives its state', () => {
  const property = fc.property(fc.noBias(fc.nat()), (seed) => {
    const roll = dice(seed);
    const sim = new Sim({
      review: { reviewers: roll.pick([[], ['code-reviewer'], ['code-reviewer', 'critical-reviewer']]) },
      workspace: { mode: roll.pick(['worktree', 'worktree', 'shared']), setup: '' },
      hooks: roll.pick([{}, { after_land: ['x'], after_run: ['x'] }]),
      limits: { parallelTasks: 1 + roll.below(4), attempts: 1 + roll.below(3), restarts: roll.below(3) },
    });
    sim.room = roll.pick([1, 2, 50]);
    guard(sim);
    const trouble = roll.pick([0, 5, 25]);
    for (let steps = 0; steps < 250 && !isFinished(sim.run); steps++) {
      if (roll.chance(15)) anyCommand(sim, roll);
      if (roll.chance(1)) restart(sim);
      expect(step(sim, roll, trouble), 'a dead end').toBe(true);
    }
    for (let steps = 0; steps < 5000 && !isFinished(sim.run); steps++) {
      expect(step(sim, roll, 0), 'a dead end').toBe(true);
    }
    expect(sim.run.mode).toMatch(/done|failed/);
    expect(fold(sim.journal.map((text) => JSON.parse(text)))).toEqual(sim.run);
  });
  fc.assert(property, { seed: 1, numRuns: RUNS, endOnFailure: true });
});

test('a clean run of any graph costs two lead turns, and one turn for each task', () => {
  const property = fc.property(fc.noBias(fc.nat()), (seed) => {
    const roll = dice(seed);
    const sim = new Sim();
    guard(sim);
    while (!isFinished(sim.run)) expect(step(sim, roll, 0)).toBe(true);
    expect(sim.run.mode).toBe('done');
    expect(sim.told('lead')).toHaveLength(2);
    expect(sim.prompts).toHaveLength(2 + sim.run.tasks.size);
  });
  fc.assert(property, { seed: 2, numRuns: 100, endOnFailure: true });
});
