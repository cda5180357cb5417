import { phaseOf } from '../../views/agent-phase.ts';
import { useLoad } from '../data/api.ts';
import { useRun } from '../run/context.ts';
import type { AgentReport } from './agent-facts.tsx';

/** What each agent's tool calls show. They are no events, so a replay has none. */
export function useDoings() {
  const { run, feed, replaying } = useRun();
  const calls = useLoad(replaying ? undefined : 'GET /runs/:id/tools', { id: run.id }, {}, feed.tools).data ?? [];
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

export type Doing = ReturnType<ReturnType<typeof useDoings>>;

export const Phase = ({ of }: { of: Doing['phase'] }) =>
  of && (
    <span title="Inferred from its tool calls" className="shrink-0 text-muted text-xs italic">
      {of}
    </span>
  );
