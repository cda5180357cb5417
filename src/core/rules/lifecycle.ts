import { runBranch } from '../base/branches.ts';
import type { Detected } from '../base/outcomes.ts';
import { LEAD } from '../base/roles.ts';
import type { Settings } from '../base/settings.ts';
import type { Event, EventOf } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { mayHaveEdited } from '../state/agent.ts';
import type { Answer } from '../state/approval.ts';
import { explainFailedRun } from '../state/failure.ts';
import { statuses } from '../state/graph.ts';
import { chooseModel } from '../state/roster.ts';
import { agentsOf, approvalsOf, isFinished, type Run, tasksOf } from '../state/run.ts';
import { tasksToEvict } from '../state/shared-folder.ts';
import { isClosed } from '../state/task.ts';
import { knowledgeToKeep } from './knowledge.ts';
import { EVENTUALLY } from './rule.ts';
import { isDue, isReadyToSumUp, needsSummary } from './turns.ts';
import { reportAllUndelivered } from './undelivered.ts';

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

function setChecks({ checks }: Settings, found: string[] = [], extra: string[] = []): Event {
  const by = checks || extra.length > 0 ? 'configuration' : 'detection';
  const commands = [...new Set([...(checks ?? found), ...extra])];
  return { type: 'checks.set', commands, open: !checks && commands.length === 0, by };
}

function setSetup({ workspace: { setup } }: Settings, found?: string): Event {
  if (setup === undefined) return { type: 'setup.set', command: found, open: !found, by: 'detection' };
  return { type: 'setup.set', command: setup || undefined, open: false, by: 'configuration' };
}

/** What every run starts from. `background` holds the files that the user gave the lead to read. */
export type Start = Omit<EventOf<'run.created'>, 'type' | 'branch' | 'kind'> & Pick<Agent, 'background'>;

/** The first events of a run that has a branch. `found` are the checks and set-up that were detected. */
export function beginRun(
  { background, ...start }: Start,
  found: Detected,
  own: { kind: string; leadModel?: string; withoutLead?: boolean; extraChecks?: string[] },
): Event[] {
  const model = chooseModel({ roster: start.troupe, provider: start.provider }, LEAD, { named: own.leadModel });
  const lead: Event[] = [
    { type: 'agent.created', agentId: LEAD, role: LEAD, background, ...model },
    { type: 'agent.refreshed', agentId: LEAD },
  ];
  return [
    { type: 'run.created', ...start, kind: own.kind, branch: runBranch(start.runId) },
    setChecks(start.settings, found.checks, own.extraChecks),
    setSetup(start.settings, found.setup),
    { type: 'head.surveyed', commit: start.base },
    // With no lead to nudge, a stall goes to the user.
    ...(own.withoutLead ? [{ type: 'heartbeat.set', on: false } as const] : lead),
  ];
}

/**
 * Resumes a run. Changes to the configuration apply, and questions about faults, providers and the environment are withdrawn so that
 * those get another try. A pause is lifted only if a person resumes the run.
 */
export function resumeRun(run: Run, found: Omit<EventOf<'run.configured'>, 'type'>, byPerson: boolean): Event[] {
  if (isFinished(run)) return [];
  const now = { ...found, settings: run.kind.adaptSettings?.(found.settings) ?? found.settings };
  const { settings, provider, roster, overrides } = run;
  const events: Event[] = [{ type: 'run.resumed' }];
  if (!same([settings, provider, roster, overrides], [now.settings, now.provider, now.troupe, now.overrides])) {
    events.push({ type: 'run.configured', ...now });
  }
  if (!same(settings.checks, now.settings.checks)) {
    events.push(setChecks(now.settings, [], run.kind.extraChecks?.(run)));
  }
  if (settings.workspace.setup !== now.settings.workspace.setup) events.push(setSetup(now.settings));
  const { limit } = now.settings.budget;
  if (settings.budget.limit !== limit) events.push({ type: 'budget.set', limit });
  const lifted = ['fault', 'provider', 'environment', ...(byPerson ? ['pause'] : [])];
  for (const { id, subject } of approvalsOf(run)) {
    if (lifted.includes(subject.kind)) events.push({ type: 'approval.closed', id, answer: 'withdrawn' });
  }
  return events;
}

/** Finishes a run, after its hooks if it has any. */
export function endRun(run: Run, as: 'done' | 'failed', reason?: string): Event[] {
  if (run.closing && run.hooks.length > 0) return [];
  if (!run.closing && run.hooks.length + run.settings.hooks.after_run.length > 0) {
    return [{ type: 'run.closing', as, reason }];
  }
  return [
    ...reportAllUndelivered(run),
    ...knowledgeToKeep(run),
    { type: 'run.finished', as, reason, summary: run.lead.summary },
  ];
}

/** Ends a run that can't go on. Whatever has not landed fails, and keeps its branch. */
export const abandonRun = (run: Run, cause: string, { reason }: Answer): Event[] => [
  ...approvalsOf(run).map(({ id }): Event => ({ type: 'approval.closed', id, answer: 'withdrawn' })),
  ...tasksOf(run)
    .filter((task) => !isClosed(task))
    .map(({ id }): Event => ({ type: 'task.closed', taskId: id, as: 'failed', reason: 'the run was given up' })),
  ...endRun(run, 'failed', reason ? `The user gave up the run: ${reason}` : cause),
];

/** True if all tasks have ended, and no agent, question or summary is outstanding. */
export function hasNothingLeft(run: Run): boolean {
  if (needsSummary(run) || run.approvals.size > 0 || tasksToEvict(run).length > 0 || !isReadyToSumUp(run)) return false;
  return !agentsOf(run).some(
    (agent) => agent.turn || agent.unsaved || mayHaveEdited(agent) || isDue(run, agent, EVENTUALLY),
  );
}

/**
 * Ends a run that has nothing left to do. The latest event must have confirmed the head of the run's branch, so that
 * the run does not end on a branch that somebody has moved.
 */
export function finishRun(run: Run): Event[] {
  if (run.headConfirmedAt !== run.seq || !hasNothingLeft(run)) return [];
  if (statuses(run).some(([, status]) => status === 'failed' || status === 'blocked')) {
    return endRun(run, 'failed', explainFailedRun(run));
  }
  if (run.health.state === 'red' && run.head !== run.base) {
    return endRun(run, 'failed', "The checks are red on the run's branch.");
  }
  return endRun(run, 'done');
}
