import type { Oversight } from '../core/base/settings.ts';
import { listed, oneLine, plural } from '../core/base/text.ts';
import { describeBudget } from '../core/rules/budget.ts';
import type { Agent } from '../core/state/agent.ts';
import { waitsOnPerson } from '../core/state/approval.ts';
import { workOf } from '../core/state/attempt.ts';
import { hasSpent } from '../core/state/budget.ts';
import { declaredTasks } from '../core/state/candidates.ts';
import { statuses, unmetNeeds } from '../core/state/graph.ts';
import { approvalsOf, isFinished, livingAgents, type Run } from '../core/state/run.ts';
import { isClosed } from '../core/state/task.ts';

export interface Alert {
  kind: 'stuck_agent' | 'context_pressure' | 'shared_file' | 'stale_decision' | 'blocked_task' | 'budget';
  severity: 'warning' | 'critical';
  /** The agent, task, file or question. */
  about: string;
  text: string;
}

/** What alerts depend on besides the run. */
export interface AlertContext {
  now: number;
  /** When each agent last streamed anything, which the journal does not show. */
  heardAt?(agentId: string): number | undefined;
  /** Overrides the run's own level of oversight. */
  level?: Oversight;
}

const MINUTE = 60_000;

interface Thresholds {
  /** How long an agent in a turn may show no activity. */
  quietMs: number;
  /** The fraction of its context window that an agent may use. */
  context: number;
  /** How long a question may go unanswered. */
  unansweredMs: number;
}

const THRESHOLDS: Record<Oversight, Thresholds> = {
  detailed: { quietMs: 2 * MINUTE, context: 0.7, unansweredMs: 3 * MINUTE },
  standard: { quietMs: 5 * MINUTE, context: 0.8, unansweredMs: 10 * MINUTE },
  minimal: { quietMs: 9 * MINUTE, context: 0.9, unansweredMs: 30 * MINUTE },
};

const minutes = (ms: number) => plural(Math.floor(ms / MINUTE), 'minute');

/** The files that more than one agent is changing in unfinished tasks. */
function* sharedFiles(run: Run): Generator<[path: string, agents: string[]]> {
  const writers = new Map<string, Set<string>>();
  for (const task of declaredTasks(run).filter((each) => !isClosed(each))) {
    const { agentId, claimed } = task;
    for (const path of [...claimed, ...(workOf(task)?.files ?? [])]) {
      if (agentId) writers.set(path, (writers.get(path) ?? new Set()).add(agentId));
    }
  }
  for (const [path, agents] of writers) if (agents.size > 1) yield [path, [...agents]];
}

const alert = (kind: Alert['kind'], about: string, text: string, isCritical = false): Alert => ({
  kind,
  severity: isCritical ? 'critical' : 'warning',
  about,
  text,
});

function stuckAgentAlerts(run: Run, agent: Agent, { now, heardAt }: AlertContext, { quietMs }: Thresholds): Alert[] {
  const { id, turn, failures } = agent;
  const quiet = turn && !waitsOnPerson(run, id) ? now - Math.max(agent.activeAt, heardAt?.(id) ?? 0) : 0;
  if (quiet >= quietMs) {
    return [alert('stuck_agent', id, `${id} has shown no sign of life for ${minutes(quiet)}`, true)];
  }
  return failures > 1 ? [alert('stuck_agent', id, `${id} has been restarted ${failures} times in a row`)] : [];
}

function contextAlerts({ id, context }: Agent, thresholds: Thresholds): Alert[] {
  const used = context?.size ? context.used / context.size : 0;
  if (used < thresholds.context) return [];
  return [alert('context_pressure', id, `The context of ${id} is ${Math.round(used * 100)}% full`, used >= 0.95)];
}

const sharedFileAlerts = (run: Run): Alert[] =>
  Array.from(sharedFiles(run), ([path, agents]) => {
    const text = `${listed(agents)} are ${agents.length > 2 ? 'all' : 'both'} changing ${oneLine(path, 200)}`;
    return alert('shared_file', path, text);
  });

const unansweredAlerts = (run: Run, now: number, { unansweredMs }: Thresholds): Alert[] =>
  approvalsOf(run)
    .filter(({ at }) => now - at >= unansweredMs)
    .map(({ id, at, summary }) =>
      alert('stale_decision', id, `Unanswered for ${minutes(now - at)}: ${oneLine(summary, 200)}`),
    );

const blockedTaskAlerts = (run: Run): Alert[] =>
  statuses(run)
    .filter(([, status]) => status === 'blocked')
    .map(([task]) =>
      alert('blocked_task', task.id, `${task.id} is blocked: it needs ${listed(unmetNeeds(run, task))}`, true),
    );

function budgetAlerts(run: Run): Alert[] {
  const { warning, critical } = run.settings.budget.thresholds;
  if (!hasSpent(run, Math.min(warning, critical))) return [];
  return [alert('budget', run.id, describeBudget(run), hasSpent(run, critical))];
}

/** The problems that a person should know of now, with critical ones first. */
export function alertsOf(run: Run, watch: AlertContext): Alert[] {
  if (isFinished(run)) return [];
  const thresholds = THRESHOLDS[watch.level ?? run.settings.oversight.level];
  const alerts = [
    ...livingAgents(run).flatMap((agent) => [
      ...stuckAgentAlerts(run, agent, watch, thresholds),
      ...contextAlerts(agent, thresholds),
    ]),
    ...sharedFileAlerts(run),
    ...unansweredAlerts(run, watch.now, thresholds),
    ...blockedTaskAlerts(run),
    ...budgetAlerts(run),
  ];
  return alerts.sort((a, b) => a.severity.localeCompare(b.severity));
}
