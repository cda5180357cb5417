import { needsHeadRecheck } from '../rules/blame.ts';
import { hasNothingLeft } from '../rules/lifecycle.ts';
import { needsTestEvidence } from '../rules/test-changes.ts';
import type { Agent } from '../state/agent.ts';
import { needsInspection } from '../state/agent.ts';
import { hasFault, QUEUE } from '../state/approval.ts';
import { workOf } from '../state/attempt.ts';
import { finalistsToCompare } from '../state/candidates.ts';
import type { Run } from '../state/run.ts';
import { agentsOf, taskOfAgent, tasksOf } from '../state/run.ts';
import { tasksToEvict } from '../state/shared-folder.ts';
import type { Effect } from './effect.ts';
import { takeoverEffect } from './takeover.ts';

/** True for an agent that needs nothing more. `plan` skips those, since it runs after every event. */
const hasFullyEnded = ({ ended, process, turn, job, checkpoint, unsaved, hasWorktree }: Agent) =>
  ended && process === 'down' && !(turn || job || checkpoint || unsaved || hasWorktree);

function processEffects({ id: agentId, turn, generation, process }: Agent): Effect[] {
  const effects: Effect[] = [];
  if (process === 'starting') effects.push({ kind: 'launch', agentId, generation });
  if (process === 'stopping') effects.push({ kind: 'halt', agentId, generation });
  if (turn) effects.push({ kind: 'prompt', agentId, turn: turn.number });
  if (turn?.cancelling && turn.sent) effects.push({ kind: 'cancel', agentId, turn: turn.number });
  return effects;
}

/** One thing at a time is done to a worktree. Saving comes first, so that nothing else can lose work. */
function worktreeEffects(run: Run, agent: Agent): Effect[] {
  const { id: agentId, job, process, unsaved } = agent;
  if (unsaved) return process === 'stopping' ? [] : [{ kind: 'save', agentId, taskId: unsaved }];
  if (job && !job.prepared) return [{ kind: 'prepare', agentId, jobId: job.id }];
  if (needsInspection(agent)) return [{ kind: 'inspect', agentId, turn: agent.turns }];
  if (job?.kind === 'work' && taskOfAgent(run, agent)?.phase === 'submitted') {
    return [{ kind: 'commit', agentId, jobId: job.id }];
  }
  const isLeaving = agent.ended || agent.placing === 'leaving';
  return isLeaving && process === 'down' && agent.hasWorktree ? [{ kind: 'remove', agentId }] : [];
}

function agentEffects(run: Run, agent: Agent): Effect[] {
  if (hasFullyEnded(agent) || agent.placing === 'stranded') return [];
  const { id: agentId, generation, wishes, checkpoint } = agent;
  const effects = processEffects(agent);
  if (checkpoint) return [...effects, { kind: 'checkpoint', agentId, id: checkpoint.id }];
  if (agent.turn || hasFault(run, agentId)) return effects;
  if (agent.process === 'live' && agent.modelChanged) effects.push({ kind: 'choose', agentId, generation, wishes });
  return [...effects, ...worktreeEffects(run, agent)];
}

const BATCH_EFFECT = { building: 'build', checking: 'check', landing: 'land' } as const;

function queueEffects(run: Run): Effect[] {
  if (!run.kind.usesRepository || hasFault(run, QUEUE)) return [];
  const { checks, setup, head: commit, queue } = run;
  const effects: Effect[] = [];
  if ((checks.open || setup.open) && run.lastDetectedCommit !== commit) effects.push({ kind: 'detectChecks', commit });
  if (queue.batch) {
    effects.push({ kind: BATCH_EFFECT[queue.batch.stage], batchId: queue.batch.id });
  } else if (checks.commands.length > 0 && run.health.state === 'unknown') {
    effects.push({ kind: 'checkHead', commit, commands: checks.commands, setup: setup.command });
  } else if (needsHeadRecheck(run)) {
    effects.push({ kind: 'recheckHead', commit, tries: queue.broken?.tries ?? 0 });
  } else if (hasNothingLeft(run)) {
    effects.push({ kind: 'confirmHead', seq: run.seq });
  }
  return effects;
}

function examinations(run: Run): Effect[] {
  if (run.queue.broken || hasFault(run, QUEUE)) return [];
  return tasksOf(run).flatMap((task): Effect[] => {
    const commits = finalistsToCompare(run, task).flatMap((finalist) => workOf(finalist)?.commit ?? []);
    if (commits.length > 0) return [{ kind: 'compareCandidates', taskId: task.id, commits }];
    const work = needsTestEvidence(run, task) ? workOf(task) : undefined;
    return work ? [{ kind: 'examineTests', taskId: task.id, commit: work.commit }] : [];
  });
}

/** A task's changes leave the shared folder only after they have been saved. */
const evictions = (run: Run): Effect[] =>
  tasksToEvict(run)
    .filter((task) => agentsOf(run).every(({ unsaved }) => unsaved !== task.id))
    .map((task) => ({ kind: 'evict', taskId: task.id }));

/**
 * Every effect that should be under way. The engine starts those that are not, and aborts those that are no longer
 * listed, so starting up after a crash needs no code of its own.
 */
export function plan(run: Run): Effect[] {
  if (run.mode !== 'active') return [];
  const nextHook = run.hooks.slice(0, 1).map(({ id }): Effect => ({ kind: 'hook', id }));
  if (run.closing) return nextHook;
  return [
    ...agentsOf(run).flatMap((agent) => agentEffects(run, agent)),
    ...(run.kind.effects?.plan(run) ?? []),
    ...tasksOf(run).flatMap((task) => takeoverEffect(run, task) ?? []),
    ...queueEffects(run),
    ...examinations(run),
    ...nextHook,
    ...evictions(run),
  ];
}
