import { phaseOf } from '../../views/agent-phase.ts';
import { useApi } from '../data/use-api.ts';
import { useRun } from '../run/context.ts';
import type { AgentReport } from './agent-info.tsx';

/**
 * Returns a function that gives an agent's plan, latest tool call and inferred phase. Tool calls are not in the
 * journal, so all three are undefined in a replay.
 */
export function useAgentActivity() {
  const { run, liveRun, replaying } = useRun();
  const calls =
    useApi(replaying ? undefined : 'GET /runs/:id/tools', { id: run.id }, {}, liveRun.toolUpdates).data ?? [];
  return ({ id, status }: AgentReport) => {
    const own = calls.filter(({ agentId }) => agentId === id);
    const current = status === 'running' ? own.filter(({ kind }) => kind !== 'plan') : [];
    return {
      plan: own.find(({ kind }) => kind === 'plan')?.text,
      tool: current.at(-1)?.text,
      phase: current.map(phaseOf).findLast(Boolean),
    };
  };
}

export type AgentActivity = ReturnType<ReturnType<typeof useAgentActivity>>;

export const Phase = ({ of }: { of: AgentActivity['phase'] }) =>
  of && (
    <span title="Inferred from its tool calls" className="shrink-0 text-muted text-xs italic">
      {of}
    </span>
  );
