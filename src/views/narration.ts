import { LEAD, USER } from '../core/base/roles.ts';
import { listed, oneLine } from '../core/base/text.ts';
import type { Entry } from '../core/events/event.ts';
import { describeFindings } from '../core/prompts/evidence.ts';
import { describeFailure, describeFeedback } from '../core/prompts/feedback.ts';
import { describeBudget } from '../core/rules/budget.ts';
import { isReopened } from '../core/rules/pull-request.ts';
import { attemptNumber, submissionOf } from '../core/state/attempt.ts';
import { type Run, taskOf } from '../core/state/run.ts';
import { usd } from '../core/state/spend.ts';
import { describeSettled } from './evidence.ts';
import { describeOutage } from './outages.ts';
import { PULL_REQUEST_NARRATORS } from './pull-request.ts';

const code = (commands: readonly string[]) => commands.map((command) => `\`${command}\``).join(', ');
const detectedNote = (by: string) => (by === 'detection' ? ' (detected)' : '');

/** For each type of event that people are told about, the function that words it. It may return undefined to skip one. */
type Narrators = { [Type in Entry['type']]?: (event: Extract<Entry, { type: Type }>, run: Run) => string | undefined };

function leadActivity(run: Run, isSummingUp: boolean): string {
  if (isSummingUp) return 'summing up';
  return run.tasks.size === 0 ? 'planning' : 'reading its messages';
}

const NARRATORS: Narrators = {
  ...PULL_REQUEST_NARRATORS,
  'run.created': (_event, run) => `Run ${run.id} starts from ${run.base.slice(0, 7)} on the branch ${run.branch}`,
  'run.configured': () => 'The configuration has changed, and the run follows it',
  'run.warned': (event) => `Warning: ${event.text}`,
  'sandbox.set': ({ problem }) =>
    problem &&
    `Warning: agents and checks run with no sandbox, because ${problem} To run without this warning, set sandbox.mode to off.`,
  'sandbox.missed': ({ worker, problem }) =>
    `Warning: on the worker ${worker}, agents and checks run with no sandbox, because ${problem}`,
  'run.milestone': (event) => `Milestone: ${oneLine(event.summary, 300)}`,
  'activity.logged': (event) => `${event.by}: ${oneLine(`${event.action}. ${event.summary}`, 300)}`,
  'message.posted': (event) =>
    event.to.includes(USER) ? `${event.from} says: ${oneLine(event.text, 2000)}` : undefined,
  'message.missed': ({ id, agentId, passedTo }, run) => {
    if (run.posts.get(id)?.from !== USER) return undefined;
    return `Warning: ${agentId} ended before it read your message ${id}${passedTo ? `, so the ${passedTo} gets it` : ''}`;
  },
  'task.instructed': ({ taskId, instructions: { by, text } }) =>
    `${taskId} has instructions from ${by === USER ? 'you' : by}: ${oneLine(text, 300)}`,
  'talk.hushed': (event) =>
    `${event.between.join(' and ')} only kept answering each other, and no longer wake each other`,
  'limit.set': (event) => `The limit of ${event.of === 'agents' ? 'agents' : 'tasks at once'} is ${event.limit}`,
  'lock.released': (event) => (event.expired ? `The lock of ${event.holder} on ${event.path} has expired` : undefined),
  'task.deferred': (event) => `${event.taskId} waits for ${listed(event.dependsOn) || 'another agent'}`,
  'agent.ended': (event) => `${event.agentId} has ended: ${oneLine(event.reason, 300)}`,
  'run.stopped': (_event, run) => (isReopened(run) ? undefined : 'Stopping, and saving unfinished work'),
  'run.resumed': (_event, run) => `Run ${run.id} goes on`,
  'checks.set': (event) => {
    if (event.commands.length > 0) return `Checks${detectedNote(event.by)}: ${code(event.commands)}`;
    return `No checks ${event.open ? 'found yet' : 'are configured'}, so work lands unchecked`;
  },
  'setup.set': (event) => event.command && `Set-up${detectedNote(event.by)}: ${code([event.command])}`,
  'head.checked': (event, run) =>
    event.failure &&
    `Already red at ${run.head.slice(0, 7)}: ${describeFailure(event.failure)}${event.failure.log ? `. See ${event.failure.log}` : ''}`,
  'head.moved': (event, run) =>
    `Warning: somebody else moved ${run.branch} to ${event.commit.slice(0, 7)}, which has not been checked`,
  'head.doubted': () => "Checking the run's branch from scratch",
  'tasks.requeued': (event) =>
    `Warning: the run's branch no longer holds ${listed(event.taskIds)}, so that work lands again`,
  'task.questioned': (event) => `${event.taskId} changes nothing, so the lead is asked`,
  'plan.refused': (event) => `The lead's plan was refused: ${oneLine(event.why, 300)}`,
  'task.declared': (event) => `${event.task.id} planned: ${event.task.title}`,
  'task.edited': (event) => `${event.task.id} edited: ${event.task.title}`,
  'task.started': (event, run) => {
    const attempt = attemptNumber(taskOf(run, event.taskId));
    return `${event.taskId} started by ${event.agentId}${attempt > 1 ? `, attempt ${attempt}` : ''}`;
  },
  'candidates.started': ({ taskId, candidates }) => `${taskId} is tried by ${candidates.length} agents`,
  'candidate.held': ({ taskId, feedback }) =>
    feedback ? `${taskId} is ruled out: ${describeFeedback(feedback)}` : `${taskId} waits for the choice`,
  'candidates.compared': ({ taskId, comparison }) =>
    `${taskId} has ${comparison.entries.length} green candidates to choose from`,
  'candidates.ended': ({ taskId, choice }) => choice && `${taskId} goes on with ${choice.winnerId}: ${choice.reason}`,
  'task.submitted': (event) => `${event.taskId} submitted`,
  'review.submitted': (event) => {
    if (event.review.verdict === 'approve') return `${event.taskId} approved by ${event.review.by}`;
    if (event.review.verdict === 'none') {
      return `${event.taskId} has no verdict: ${oneLine(event.review.feedback, 300)}`;
    }
    return undefined;
  },
  'batch.built': (event) => (event.check ? `Checking ${listed(event.merged.map(({ taskId }) => taskId))}` : undefined),
  'check.flaked': ({ failure }) =>
    `Warning: ${code([oneLine(failure.command, 200)])} is flaky: it failed, and then passed on the same files. See ${failure.log}`,
  'tests.examined': ({ taskId, evidence: { findings } }) =>
    findings.length > 0
      ? `${taskId} alters what the tests demand: ${oneLine(describeFindings(findings), 300)}`
      : undefined,
  'tests.accepted': ({ taskId, by, reason }) =>
    `${by === USER ? 'The user' : by} accepts what ${taskId} does to the tests: ${oneLine(reason, 300)}`,
  'review.carried': ({ taskId }) => `${taskId} is as it was approved, so it needs no new review`,
  'task.parked': (event) => `${event.taskId} waits, because the checks were already red`,
  'task.returned': (event) => `${event.taskId} sent back: ${describeFeedback(event.feedback)}`,
  'task.escalated': ({ taskId, model, why }) => `${taskId} moves up to ${model}, because ${why}`,
  'task.landed': (event, run) => {
    if (taskOf(run, event.taskId).starts === 0) return `${event.taskId} was done before this run`;
    if (!event.commit) return `${event.taskId} is done, with no changes`;
    const settled = submissionOf(taskOf(run, event.taskId))?.settled;
    return `${event.taskId} landed as ${event.commit.slice(0, 7)}${settled ? `. Code settled ${describeSettled(settled)}` : ''}`;
  },
  'task.closed': (event) => `${event.taskId} ${event.as}: ${event.reason}`,
  'task.retried': (event) => `${event.taskId} is tried again`,
  'takeover.begun': (event) => `${event.taskId} is taken over by the user`,
  'takeover.ended': (event) => `${event.taskId} is handed back to an agent`,
  'task.paused': (event) => `${event.taskId} paused`,
  'task.resumed': (event) => `${event.taskId} resumed`,
  'turn.started': (event, run) => {
    if (event.agentId !== LEAD) return undefined;
    return `The lead is ${leadActivity(run, event.sumUp)}`;
  },
  'agent.setback': (event) => `${event.agentId} will be restarted: ${oneLine(event.detail, 300)}`,
  'agent.placed': (event) => event.worker && `${event.agentId} runs on ${event.worker.name}`,
  'agent.displaced': (event) => `${event.agentId} must move: ${event.why}`,
  'agent.moved': ({ agentId, provider, why }) => `${agentId} goes on with ${provider}, because ${why}`,
  'agent.restarted': (event) => `${event.agentId} is restarted`,
  'agent.switched': (event) => {
    if (event.session.unmatched) return `Warning: the provider of ${event.agentId} lists no such model`;
    return `${event.agentId} now uses ${event.session.model ?? 'the new model'}`;
  },
  'agent.overflowed': (event) => `The session of ${event.agentId} has outgrown its model's context, and is dropped`,
  'provider.faltered': ({ provider, resetsAt = 0, until, at, detail }) => {
    const outage = describeOutage({ provider, resetsAt: resetsAt > at ? resetsAt : undefined });
    return `${outage}, and is tried again in ${Math.ceil((until - at) / 1000)} s: ${detail}`;
  },
  'budget.set': ({ limit }, { pullRequest }) => {
    if (limit === null) return 'There is no budget any more';
    const isCap = pullRequest?.cap?.limit === limit;
    return `The budget is ${usd(limit)}${isCap ? ' while the pull request is followed (forge.budget)' : ''}`;
  },
  'budget.warned': (event, run) => `Warning: ${describeBudget(run)} (over ${Math.round(event.share * 100)}%)`,
  'permission.judged': (event) => {
    if (event.allowed || event.by === 'user') return undefined;
    return `${event.agentId} may not ${oneLine(event.what, 200)}. ${event.why}`;
  },
  'permission.remembered': (event) => `Always allowed in this project: ${code(event.rules)}`,
  'decision.recorded': (event) =>
    event.pending ? undefined : `Decision ${event.id} by ${event.by}: ${oneLine(event.title, 300)}`,
  'approval.opened': (event) => `Waiting for you (${event.id}): ${event.summary}`,
  'approval.closed': (event) => (event.answer === 'withdrawn' ? undefined : `${event.id} ${event.answer}`),
};

/** A line for people about an event that has just been applied. Events of no interest to them have none. */
export function narrate(run: Run, event: Entry): string | undefined {
  const own = run.kind.narrate?.(run, event);
  if (own !== undefined) return own ?? undefined;
  // TypeScript can't tell that the narrator of `event.type` takes this very event.
  const narrator = NARRATORS[event.type] as ((event: Entry, run: Run) => string | undefined) | undefined;
  return narrator?.(event, run);
}
