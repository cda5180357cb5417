import { type FlowEffect, flowEffects } from '../../kinds/workflow/effects.ts';
import type { ModelRequest } from '../base/models.ts';
import { hasNothingLeft } from '../rules/lifecycle.ts';
import type { Agent } from '../state/agent.ts';
import { hasFault, QUEUE } from '../state/approval.ts';
import { agentsOf, type Run, taskOf } from '../state/run.ts';
import { toEvict } from '../state/shared-folder.ts';

/** Work in the outside world. Each names the job, process, turn, batch or commit that it is for. */
export type Effect =
  | { kind: 'flow'; step: FlowEffect }
  | { kind: 'prepare' | 'commit'; agentId: string; jobId: number }
  | { kind: 'launch' | 'halt'; agentId: string; generation: number }
  | { kind: 'prompt' | 'cancel'; agentId: string; turn: number }
  | { kind: 'choose'; agentId: string; generation: number; wishes: ModelRequest[] }
  | { kind: 'save'; agentId: string; taskId: string }
  | { kind: 'checkpoint'; agentId: string; id: number }
  | { kind: 'hook'; id: number }
  | { kind: 'evict'; taskId: string }
  | { kind: 'remove'; agentId: string }
  | { kind: 'build' | 'check' | 'land'; batchId: number }
  | { kind: 'survey'; commit: string }
  | { kind: 'confirm'; seq: number }
  | { kind: 'verify'; commit: string; commands: string[]; setup?: string };

export const keyOf = (effect: Effect): string => JSON.stringify(effect);

/** Most agents of a long run are, and this is asked at every step. */
const isGone = ({ ended, process, turn, job, checkpoint, unsaved, hasWorktree }: Agent) =>
  ended && process === 'down' && !(turn || job || checkpoint || unsaved || hasWorktree);

function agentEffects(run: Run, agent: Agent): Effect[] {
  const { id: agentId, job, turn, generation, process } = agent;
  const effects: Effect[] = [];
  if (agent.placing === 'stranded') return effects;
  if (process === 'starting') effects.push({ kind: 'launch', agentId, generation });
  if (process === 'stopping') effects.push({ kind: 'halt', agentId, generation });
  if (turn) effects.push({ kind: 'prompt', agentId, turn: turn.number });
  if (turn?.cancelling && turn.sent) effects.push({ kind: 'cancel', agentId, turn: turn.number });
  if (agent.checkpoint) return [...effects, { kind: 'checkpoint', agentId, id: agent.checkpoint.id }];
  if (turn || hasFault(run, agentId)) return effects;

  if (process === 'live' && agent.recast) effects.push({ kind: 'choose', agentId, generation, wishes: agent.wishes });
  if (agent.unsaved) {
    if (process !== 'stopping') effects.push({ kind: 'save', agentId, taskId: agent.unsaved });
  } else if (job && !job.prepared) {
    effects.push({ kind: 'prepare', agentId, jobId: job.id });
  } else if (job?.kind === 'work' && job.taskId !== undefined && taskOf(run, job.taskId).phase === 'submitted') {
    effects.push({ kind: 'commit', agentId, jobId: job.id });
  } else if ((agent.ended || agent.placing === 'leaving') && process === 'down' && agent.hasWorktree) {
    effects.push({ kind: 'remove', agentId });
  }
  return effects;
}

const BATCH_EFFECT = { building: 'build', checking: 'check', landing: 'land' } as const;

function queueEffects(run: Run): Effect[] {
  if (hasFault(run, QUEUE)) return [];
  const { checks, setup, head: commit, queue } = run;
  const effects: Effect[] = [];
  if ((checks.open || setup.open) && run.surveyed !== commit) effects.push({ kind: 'survey', commit });
  if (queue.batch) effects.push({ kind: BATCH_EFFECT[queue.batch.stage], batchId: queue.batch.id });
  else if (checks.commands.length > 0 && run.health.state === 'unknown') {
    effects.push({ kind: 'verify', commit, commands: checks.commands, setup: setup.command });
  } else if (!run.workflow && hasNothingLeft(run)) effects.push({ kind: 'confirm', seq: run.seq });
  return effects;
}

/**
 * Everything that should be under way. The engine starts what is not, and aborts what is no longer here, so starting
 * up after a crash is the same as any other moment.
 */
export function plan(run: Run): Effect[] {
  if (run.mode !== 'active') return [];
  const hook = run.hooks.slice(0, 1).map(({ id }): Effect => ({ kind: 'hook', id }));
  if (run.closing) return hook;
  const evictions = toEvict(run)
    .filter(({ id }) => agentsOf(run).every(({ unsaved }) => unsaved !== id))
    .map(({ id }): Effect => ({ kind: 'evict', taskId: id }));
  const steps = flowEffects(run).map((step): Effect => ({ kind: 'flow', step }));
  return [
    ...agentsOf(run)
      .filter((agent) => !isGone(agent))
      .flatMap((agent) => agentEffects(run, agent)),
    ...steps,
    ...queueEffects(run),
    ...hook,
    ...evictions,
  ];
}
