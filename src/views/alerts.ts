import type { Oversight } from '../core/base/settings.ts';
import { listed, oneLine, plural } from '../core/base/text.ts';
import { describeBudget } from '../core/rules/budget.ts';
import { waitsOnPerson } from '../core/state/approval.ts';
import { workOf } from '../core/state/attempt.ts';
import { hasSpent } from '../core/state/budget.ts';
import { statuses, unmetNeeds } from '../core/state/graph.ts';
import { approvalsOf, isFinished, livingAgents, type Run, tasksOf } from '../core/state/run.ts';
import { isClosed } from '../core/state/task.ts';

export interface Alert {
  kind: 'stuck_agent' | 'context_pressure' | 'shared_file' | 'stale_decision' | 'blocked_task' | 'budget';
  severity: 'warning' | 'critical';
  /** The agent, task, file or question. */
  about: string;
  text: string;
}

export interface Watch {
  now: number;
  /** When each agent last streamed anything, which the journal does not show. */
  heardAt?(agentId: string): number | undefined;
  /** In place of the run's own. */
  level?: Oversight;
}

const MINUTE = 60_000;

const THRESHOLDS: Record<Oversight, { quietMs: number; context: number; staleMs: number }> = {
  detailed: { quietMs: 2 * MINUTE, context: 0.7, staleMs: 3 * MINUTE },
  standard: { quietMs: 5 * MINUTE, context: 0.8, staleMs: 10 * MINUTE },
  minimal: { quietMs: 9 * MINUTE, context: 0.9, staleMs: 30 * MINUTE },
};

const minutes = (ms: number) => plural(Math.floor(ms / MINUTE), 'minute');

function* sharedFiles(run: Run): Generator<[path: string, agents: string[]]> {
  const writers = new Map<string, Set<string>>();
  for (const task of tasksOf(run).filter((each) => !isClosed(each))) {
    const { agentId, claimed } = task;
    for (const path of [...claimed, ...(workOf(task)?.files ?? [])])
      if (agentId) writers.set(path, (writers.get(path) ?? new Set()).add(agentId));
  }
  for (const [path, agents] of writers) if (agents.size > 1) yield [path, [...agents]];
}

/** What a person should know of now, the gravest first. */
export function alertsOf(run: Run, { now, heardAt, level = run.settings.oversight.level }: Watch): Alert[] {
  if (isFinished(run)) return [];
  const { quietMs, context, staleMs } = THRESHOLDS[level];
  const alerts: Alert[] = [];
  const raise = (kind: Alert['kind'], about: string, text: string, critical = false) =>
    alerts.push({ kind, severity: critical ? 'critical' : 'warning', about, text });

  for (const agent of livingAgents(run)) {
    const { id, turn, failures } = agent;
    const quiet = turn && !waitsOnPerson(run, id) ? now - Math.max(agent.activeAt, heardAt?.(id) ?? 0) : 0;
    const full = agent.context?.size ? agent.context.used / agent.context.size : 0;
    if (quiet >= quietMs) raise('stuck_agent', id, `${id} has shown no sign of life for ${minutes(quiet)}`, true);
    else if (failures > 1) raise('stuck_agent', id, `${id} has been restarted ${failures} times in a row`);
    if (full >= context)
      raise('context_pressure', id, `The context of ${id} is ${Math.round(full * 100)}% full`, full >= 0.95);
  }
  for (const [path, agents] of sharedFiles(run))
    raise(
      'shared_file',
      path,
      `${listed(agents)} are ${agents.length > 2 ? 'all' : 'both'} changing ${oneLine(path, 200)}`,
    );
  for (const { id, at, summary } of approvalsOf(run)) {
    if (now - at >= staleMs)
      raise('stale_decision', id, `Unanswered for ${minutes(now - at)}: ${oneLine(summary, 200)}`);
  }
  for (const [task, status] of statuses(run)) {
    if (status === 'blocked')
      raise('blocked_task', task.id, `${task.id} is blocked: it needs ${listed(unmetNeeds(run, task))}`, true);
  }
  const { warning, critical } = run.settings.budget.thresholds;
  if (hasSpent(run, Math.min(warning, critical))) raise('budget', run.id, describeBudget(run), hasSpent(run, critical));
  return alerts.sort((a, b) => a.severity.localeCompare(b.severity));
}
