import { dirOf } from '../core/base/project.ts';
import { plan } from '../core/effects/plan.ts';
import { describeFailure } from '../core/prompts/feedback.ts';
import { noteOn } from '../core/prompts/overview.ts';
import { advance } from '../core/rules/advance.ts';
import { EVENTUALLY } from '../core/rules/rule.ts';
import { type AgentStatus, agentStatus } from '../core/state/agent.ts';
import { choicesFor, isAgentOnHold, isOnHold } from '../core/state/approval.ts';
import { isReady, statuses, type TaskStatus } from '../core/state/graph.ts';
import { isLockedOut, lockOn } from '../core/state/lock.ts';
import { agentsOf, approvalsOf, isFinished, type Run, tasksOf } from '../core/state/run.ts';
import { roundedSpend, type Spend } from '../core/state/spend.ts';
import { artifactOf, isDisputed, type WorkflowNode } from '../kinds/workflow/state.ts';
import { type Alert, alertsOf, type Watch } from './alerts.ts';

export type RunStatus = 'running' | 'done' | 'failed' | 'waiting' | 'stopped';

export interface TaskReport extends Spend {
  id: string;
  title: string;
  role: string;
  status: TaskStatus;
  attempts: number;
  /** Its commit on the run's branch; null until it lands, and when it changed nothing. */
  commit: string | null;
  /** Where its work is, landed or not; null if it never started. */
  branch: string | null;
  dependsOn: string[];
  archived: boolean;
  /** When it last changed phase, in milliseconds since 1970. */
  since: number;
  agentId?: string;
  summary?: string;
  /** What the status leaves unsaid: why it failed, what it waits for, that it made no changes. */
  note?: string;
  /** The whole output of the command that it failed on. */
  log?: string;
  /** For a workflow's node. `output` is its file in `runDir`, once it has one. */
  stageId?: string;
  output?: string;
  /** It is done, although its judge still objects. */
  disputed?: boolean;
}

export interface Report extends Spend {
  runId: string;
  kind: Run['kind'];
  status: RunStatus;
  reason?: string;
  task: string;
  project: string;
  branch: string;
  base: string;
  head: string;
  runDir: string;
  startedAt: string;
  updatedAt: string;
  budgetUsd: number | null;
  models: (Spend & { model: string })[];
  /** Providers that are rate-limited or down, and when each is tried again. */
  outages: { provider: string; detail: string; retryAt: string }[];
  checks: {
    status: 'unchecked' | 'pending' | 'green' | 'red';
    commands: string[];
    /** The commit that a green or red status is about. */
    commit?: string;
    setup?: string;
    note?: string;
    log?: string;
  };
  /** The lead's closing words. */
  summary?: string;
  waitingFor: {
    id: string;
    at: number;
    kind: string;
    summary: string;
    approve: string;
    reject: string;
    always?: string[];
  }[];
  alerts: Alert[];
  tasks: TaskReport[];
  agents: (Spend & {
    id: string;
    role: string;
    parent?: string;
    provider: string;
    /** The name of the worker that it runs on. */
    worker?: string;
    model?: string;
    effort?: string;
    /** No preference matched, so `model` is the provider's default. */
    defaultModel: boolean;
    status: AgentStatus;
    taskId?: string;
    context?: { used: number; size: number };
  })[];
}

/** Nothing more would happen, however long we waited, without an answer from a person. */
export function isWaiting(run: Run): boolean {
  if (run.approvals.size === 0) return false;
  const asking = approvalsOf(run).map(({ subject }) => (subject.kind === 'permission' ? subject.agentId : undefined));
  const blocked = plan(run).every((effect) => effect.kind === 'prompt' && asking.includes(effect.agentId));
  if (!blocked) return false;
  const [next] = advance(run, EVENTUALLY);
  if (next?.type !== 'timer.fired' && next?.type !== 'lock.released') return next === undefined;
  // The clock matters only to a worker that waits for its timer, and to a task that waits for a lock.
  const napping = agentsOf(run).some(
    (agent) =>
      (agent.timers.size > 0 || isLockedOut(run, agent)) &&
      agent.job?.taskId !== undefined &&
      !isAgentOnHold(run, agent),
  );
  const lockedOut = tasksOf(run).some(
    (task) => isReady(run, task) && task.files.some((path) => lockOn(run, path, task.agentId)),
  );
  return isOnHold(run) || !(napping || lockedOut);
}

/** `driven` says whether an engine is running it now. One that was cut off is never shown as running. */
export function runStatus(run: Run, driven: boolean): RunStatus {
  if (run.mode === 'done' && run.missing.length > 0) return 'failed';
  if (run.mode !== 'active') return run.mode;
  if (isWaiting(run)) return 'waiting';
  return driven ? 'running' : 'stopped';
}

function checksOf(run: Run): Report['checks'] {
  const { checks, setup, health, head: commit } = run;
  const shared = { commands: checks.commands, setup: setup.command };
  if (checks.commands.length === 0) return { status: 'unchecked', ...shared };
  if (health.state === 'green') return { status: 'green', ...shared, commit };
  if (health.state === 'red')
    return { status: 'red', ...shared, commit, note: describeFailure(health.failure), log: health.failure.log };
  if (!isFinished(run)) return { status: 'pending', ...shared };
  return { status: 'unchecked', ...shared, note: `the checks have not run on ${commit.slice(0, 7)}` };
}

const nodeReport = (node?: WorkflowNode) =>
  node && {
    stageId: node.stage.id,
    output: artifactOf(node) && node.spec.contract.outputPath,
    disputed: isDisputed(node),
  };

export function reportOf(run: Run, where: Watch & { runDir: string; driven: boolean }): Report {
  const status = runStatus(run, where.driven);
  return {
    runId: run.id,
    kind: run.kind,
    status,
    reason: run.reason ?? (status === 'stopped' ? 'No Flightdeck process is running it.' : undefined),
    task: run.goal,
    project: dirOf(run.project),
    branch: run.branch,
    base: run.base,
    head: run.head,
    runDir: where.runDir,
    startedAt: new Date(run.startedAt).toISOString(),
    updatedAt: new Date(run.updatedAt).toISOString(),
    ...roundedSpend(run.spend),
    budgetUsd: run.budget.limit,
    models: Array.from(run.models, ([model, spend]) => ({ model, ...roundedSpend(spend) })),
    outages: Array.from(run.outages, ([provider, { detail, until }]) => ({
      provider,
      detail,
      retryAt: new Date(until).toISOString(),
    })),
    checks: checksOf(run),
    summary: run.lead.summary || undefined,
    waitingFor: approvalsOf(run).map(({ id, at, subject, summary }) => ({
      id,
      at,
      kind: subject.kind,
      summary,
      ...choicesFor(subject),
      always: subject.kind === 'permission' && subject.remember.length > 0 ? subject.remember : undefined,
    })),
    alerts: alertsOf(run, where),
    tasks: statuses(run).map(([task, status]) => ({
      id: task.id,
      title: task.title,
      role: task.role,
      status,
      attempts: task.starts > 0 ? task.attempt : 0,
      commit: task.commit ?? null,
      branch: task.starts > 0 && !run.workflow ? task.branch : null,
      ...nodeReport(run.workflow?.nodes.get(task.id)),
      ...roundedSpend(task.spend),
      dependsOn: task.dependsOn,
      archived: task.archived,
      since: task.since,
      agentId: task.agentId,
      summary: task.summary,
      note: noteOn(run, task, status),
      log:
        task.parked?.log ??
        (status === 'failed' && task.feedback?.kind === 'failure' ? task.feedback.failure.log : undefined),
    })),
    agents: agentsOf(run).map((agent) => ({
      id: agent.id,
      role: agent.role,
      parent: agent.parent,
      provider: agent.provider,
      worker: agent.worker?.name,
      model: agent.session?.model,
      effort: agent.session?.effort,
      defaultModel: agent.session?.unmatched === true,
      status: agent.ended ?? (isFinished(run) ? 'completed' : agentStatus(agent)),
      taskId: agent.job?.taskId,
      context: agent.context,
      ...roundedSpend(agent.spend),
    })),
  };
}
