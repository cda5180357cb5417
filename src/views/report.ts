import type { SettledConflict } from '../core/base/outcomes.ts';
import { dirOf } from '../core/base/project.ts';
import type { SandboxReport } from '../core/base/sandbox.ts';
import { isWaiting } from '../core/effects/waiting.ts';
import { describeFailure } from '../core/prompts/feedback.ts';
import { statusNote } from '../core/prompts/overview.ts';
import type { TurnCause } from '../core/state/agent.ts';
import { type Agent, type AgentStatus, agentStatus } from '../core/state/agent.ts';
import type { Approval } from '../core/state/approval.ts';
import { attemptNumber, feedbackOf, submissionOf } from '../core/state/attempt.ts';
import { elapsedAt } from '../core/state/breaks.ts';
import { explainFailedRun } from '../core/state/failure.ts';
import { statuses, type TaskStatus, tasksThatNeed } from '../core/state/graph.ts';
import { superiors } from '../core/state/hierarchy.ts';
import type { Escalation } from '../core/state/ladder.ts';
import { agentsOf, approvalsOf, isFinished, mergedBase, type Run } from '../core/state/run.ts';
import { roundedSpend, type Spend } from '../core/state/spend.ts';
import { isTaken } from '../core/state/takeover.ts';
import type { Task } from '../core/state/task.ts';
import { artifactOf, isDisputed, type WorkflowNode } from '../kinds/workflow/state.ts';
import { type Alert, type AlertContext, alertsOf } from './alerts.ts';
import { type CandidateReport, candidateReports } from './candidates.ts';
import type { FlakyCheck, RunTests, TaskTests } from './evidence.ts';
import { flakyChecksOf, runTestsOf, taskTestsOf, turnsOf } from './evidence.ts';
import { agentsWaitingForUser, isTaskOnHold, waitsForUser } from './held-up.ts';
import { type OutageReport, outagesOf } from './outages.ts';
import { type PullRequestReport, pullRequestOf } from './pull-request.ts';
import { type QuestionReport, questionReport } from './questions.ts';

export type RunStatus = 'running' | 'done' | 'failed' | 'waiting' | 'stopped';

export interface TaskReport extends Spend {
  id: string;
  title: string;
  role: string;
  status: TaskStatus;
  /** Set if `status` says that work is under way, but the run is stopped. */
  stopped?: true;
  /** Set if `status` says that an agent is at work, but none may be, since the run is paused or over its budget. */
  onHold?: true;
  /** Set while one of its agents waits for a person's answer, or a person is asked in place of a reviewer. */
  waitsForUser?: true;
  /** Set if it has been paused. A task that is blocked as well has the status `blocked`. */
  paused?: true;
  attempts: number;
  /** Its commit on the run's branch; null until it lands, and when it changed nothing. */
  commit: string | null;
  /** Set if it had landed before it was reopened: those commits, oldest first. */
  earlierCommits?: string[];
  /** Where its work is, landed or not; null if it never started. */
  branch: string | null;
  dependsOn: string[];
  archived: boolean;
  /** When it last changed phase, in milliseconds since 1970. */
  since: number;
  agentId?: string;
  /** Set from `take` until the task ends or is handed back. */
  taken?: true;
  /** The folder that the user was given for it. */
  folder?: string;
  summary?: string;
  /** Explains the status: why the task failed, what it waits for, or that it made no changes. */
  note?: string;
  /** The failed or cancelled task without which this one does not run. */
  blockedBy?: string;
  /** The whole output of the command that it failed on. */
  log?: string;
  /** Set if its work touches tests, or there is a finding about them. */
  tests?: TaskTests;
  /** The conflicts that code settled when it was merged. */
  settled?: SettledConflict[];
  /** Its moves up its role's ladder of models. */
  escalations?: Escalation[];
  /** Set if several agents have tried it. The task's cost includes theirs. */
  candidates?: CandidateReport[];
  /** For a workflow's node. `output` is its file in `runDir`, once it has one. */
  stageId?: string;
  output?: string;
  /** True if the node is done although its judge still objects. */
  disputed?: boolean;
}

export interface Report extends Spend {
  runId: string;
  /** `crew`, `prd`, `list` or `workflow`. */
  kind: string;
  status: RunStatus;
  reason?: string;
  task: string;
  project: string;
  branch: string;
  base: string;
  /** The latest commit that a `sync` has merged in. The run's own changes are those since. */
  syncedTo?: string;
  head: string;
  runDir: string;
  startedAt: string;
  updatedAt: string;
  /** How long it has been going. Time in which it was stopped, had ended or only waited for a person is left out. */
  elapsedMs: number;
  budgetUsd: number | null;
  models: (Spend & { model: string })[];
  /** The prompts, and what they cost, by their cause. */
  turns: (Spend & { cause: TurnCause; prompts: number })[];
  /** Providers that are rate-limited or down, and when each is tried again. */
  outages: OutageReport[];
  checks: {
    status: 'unchecked' | 'pending' | 'green' | 'red';
    commands: string[];
    /** The commit that a green or red status is about. */
    commit?: string;
    setup?: string;
    /** The checks that failed and then passed on the same files. */
    flaky: FlakyCheck[];
    tests?: RunTests;
    note?: string;
    log?: string;
  };
  sandbox: SandboxReport;
  /** The issue that the request was taken from. */
  issue?: { number: number; url: string };
  pullRequest?: PullRequestReport;
  /** The lead's final summary. */
  summary?: string;
  waitingFor: QuestionReport[];
  alerts: Alert[];
  tasks: TaskReport[];
  agents: (Spend & {
    id: string;
    role: string;
    parent?: string;
    provider: string;
    /** Why it left the provider that it began with. */
    movedBecause?: string;
    /** The name of the worker that it runs on. */
    worker?: string;
    model?: string;
    effort?: string;
    /** True if no preference matched, so that `model` is the provider's default. */
    defaultModel: boolean;
    status: AgentStatus;
    /** Set while it can't go on until a person has answered about a permission, its provider or its breakdown. */
    waitsForUser?: true;
    taskId?: string;
    context?: { used: number; size: number };
  })[];
}

/** `driven` says whether an engine is running the run now. An active run that none is running counts as stopped. */
export function runStatus(run: Run, driven: boolean): RunStatus {
  if (run.mode === 'done' && run.missing.length > 0) return 'failed';
  if (run.mode !== 'active') return run.mode;
  if (isWaiting(run)) return 'waiting';
  return driven ? 'running' : 'stopped';
}

function checksOf(run: Run): Report['checks'] {
  const { checks, setup, health, head: commit } = run;
  const shared = { commands: checks.commands, setup: setup.command, flaky: flakyChecksOf(run), tests: runTestsOf(run) };
  if (checks.commands.length === 0) return { status: 'unchecked', ...shared };
  const { broken } = run.queue;
  if (broken) {
    const note = `${describeFailure(broken.failure)}, although this commit had passed`;
    return { status: 'red', ...shared, commit, note, log: broken.failure.log };
  }
  if (health.state === 'green') return { status: 'green', ...shared, commit };
  if (health.state === 'red') {
    return { status: 'red', ...shared, commit, note: describeFailure(health.failure), log: health.failure.log };
  }
  if (!isFinished(run)) return { status: 'pending', ...shared };
  return { status: 'unchecked', ...shared, note: `the checks have not run on ${commit.slice(0, 7)}` };
}

function failureLog(task: Task, status: TaskStatus): string | undefined {
  if (task.parked) return task.parked.log;
  const feedback = status === 'failed' ? feedbackOf(task) : undefined;
  return feedback?.kind === 'failure' ? feedback.failure.log : undefined;
}

const nodeReport = (node?: WorkflowNode) =>
  node && {
    stageId: node.stage.id,
    output: artifactOf(node) && node.spec.contract.outputPath,
    disputed: isDisputed(node),
  };

/** A failed run has no recorded reason if an earlier release ended it, or if work was taken off its branch later. */
function reasonOf(run: Run, status: RunStatus): string | undefined {
  if (status === 'stopped') return run.reason ?? 'No Flightdeck process is running it.';
  return status === 'failed' ? (run.reason ?? explainFailedRun(run)) : run.reason;
}

const UNDER_WAY: readonly TaskStatus[] = ['running', 'in_review', 'checking'];

/** A stop outranks a pause: no answer would make the run go on, and resuming it lifts both. */
const needsAnswer = (run: Run, { subject }: Approval) => subject.kind !== 'pause' || run.mode !== 'stopped';

function statusInRun(agent: Agent, run: Run, isStopped: boolean): AgentStatus {
  if (agent.ended) return agent.ended;
  if (isFinished(run)) return 'completed';
  return isStopped ? 'idle' : agentStatus(agent);
}

export function reportOf(run: Run, where: AlertContext & { runDir: string; driven: boolean }): Report {
  const status = runStatus(run, where.driven);
  const isStopped = status === 'stopped';
  const blockers = tasksThatNeed(run);
  const waiting = agentsWaitingForUser(run);
  return {
    runId: run.id,
    kind: run.kind.name,
    status,
    reason: reasonOf(run, status),
    task: run.goal,
    project: dirOf(run.project),
    branch: run.branch,
    base: run.base,
    syncedTo: mergedBase(run) === run.base ? undefined : mergedBase(run),
    head: run.head,
    runDir: where.runDir,
    startedAt: new Date(run.startedAt).toISOString(),
    updatedAt: new Date(run.updatedAt).toISOString(),
    elapsedMs: elapsedAt(run, where.driven ? where.now : run.updatedAt),
    ...roundedSpend(run.spend),
    budgetUsd: run.budget.limit,
    models: Array.from(run.models, ([model, spend]) => ({ model, ...roundedSpend(spend) })),
    turns: turnsOf(run),
    outages: outagesOf(run, where.now),
    checks: checksOf(run),
    sandbox: run.unconfinedOn ? { ...run.sandbox, active: false, unconfinedOn: run.unconfinedOn } : run.sandbox,
    issue: run.issue && { number: run.issue.number, url: run.issue.url },
    pullRequest: pullRequestOf(run),
    summary: run.lead.summary || undefined,
    waitingFor: approvalsOf(run)
      .filter((approval) => needsAnswer(run, approval))
      .map((approval) => questionReport(run, approval)),
    alerts: alertsOf(run, where),
    tasks: statuses(run).map(([task, status]) => ({
      id: task.id,
      title: task.title,
      role: task.role,
      status,
      stopped: (isStopped && UNDER_WAY.includes(status)) || undefined,
      onHold: (!isStopped && isTaskOnHold(run, task)) || undefined,
      waitsForUser: (UNDER_WAY.includes(status) && waitsForUser(run, task, waiting)) || undefined,
      paused: task.paused || undefined,
      attempts: task.starts > 0 ? attemptNumber(task) : 0,
      commit: task.commit ?? null,
      earlierCommits: task.earlierCommits,
      branch: task.starts > 0 && run.kind.usesRepository ? task.branch : null,
      ...nodeReport(run.workflow?.nodes.get(task.id)),
      ...roundedSpend(task.spend),
      dependsOn: task.dependsOn,
      archived: task.archived,
      since: task.since,
      agentId: task.agentId,
      taken: isTaken(task) || undefined,
      folder: task.takeover?.folder,
      summary: submissionOf(task)?.summary,
      note: statusNote(run, task, status),
      blockedBy: blockers.get(task)?.id,
      log: failureLog(task, status),
      tests: taskTestsOf(task),
      settled: submissionOf(task)?.settled,
      escalations: task.escalations,
      candidates: candidateReports(run, task),
    })),
    agents: agentsOf(run).map((agent) => ({
      id: agent.id,
      role: agent.role,
      parent: superiors(run, agent)[0],
      provider: agent.provider,
      movedBecause: agent.movedBecause,
      worker: agent.worker?.name,
      model: agent.session?.model,
      effort: agent.session?.effort,
      defaultModel: agent.session?.unmatched === true,
      status: statusInRun(agent, run, isStopped),
      waitsForUser: waiting.includes(agent) || undefined,
      taskId: agent.job?.taskId,
      context: agent.context,
      ...roundedSpend(agent.spend),
    })),
  };
}
