import type { Agent } from '../state/agent.ts';
import { isAgentOnHold, waitsOnPerson } from '../state/approval.ts';
import { currentBreak } from '../state/breaks.ts';
import { waitsForPausedTasks } from '../state/graph.ts';
import { agentsOf, type Run } from '../state/run.ts';
import type { Entry } from './event.ts';

/** A run that waited for an answer goes on without a `run.resumed`, so the start of any work counts too. */
const SIGNS_OF_A_DRIVER: readonly Entry['type'][] = ['run.resumed', 'agent.starting', 'turn.started', 'batch.started'];

function isAtWork(run: Run, agent: Agent): boolean {
  if (agent.ended) return false;
  if (agent.turn) return !waitsOnPerson(run, agent.id) || !isAgentOnHold(run, agent);
  return agent.job !== undefined && !agent.job.described && !isAgentOnHold(run, agent);
}

function isGoing(run: Run): boolean {
  if (run.mode !== 'active' || run.grounded) return false;
  if (run.queue.batch || agentsOf(run).some((agent) => isAtWork(run, agent))) return true;
  return run.approvals.size === 0 && !waitsForPausedTasks(run);
}

/**
 * If the event shows that no process drove the run before it, the last time at which one is known to have. A crash is
 * recorded only when Flightdeck starts again, which may be days later.
 */
function lastDrivenAt(run: Run, entry: Entry): number | undefined {
  if (entry.type === 'run.grounded') return Math.max(run.updatedAt, entry.aliveAt ?? 0);
  if (entry.type !== 'run.resumed') return undefined;
  return agentsOf(run).some(({ process }) => process !== 'down') ? undefined : run.updatedAt;
}

/** Begins or ends a break, if the event calls for it. Call this after applying it, and before `updatedAt` moves on. */
export function trackBreaks(run: Run, entry: Entry): void {
  if (entry.type === 'run.grounded') run.grounded = true;
  if (SIGNS_OF_A_DRIVER.includes(entry.type)) run.grounded = false;
  const going = isGoing(run);
  const from = lastDrivenAt(run, entry) ?? (going ? undefined : entry.at);
  if (from !== undefined && !currentBreak(run)) run.breaks.push({ from });
  const current = currentBreak(run);
  if (!going || !current) return;
  if (entry.at > current.from) current.to = entry.at;
  else run.breaks.pop();
}
