import { LEAD, USER } from '../core/base/roles.ts';
import { listed, oneLine } from '../core/base/text.ts';
import type { Entry } from '../core/events/event.ts';
import { describeFailure, describeFeedback } from '../core/prompts/feedback.ts';
import { describeBudget } from '../core/rules/budget.ts';
import { attemptNumber } from '../core/state/attempt.ts';
import { type Run, taskOf } from '../core/state/run.ts';
import { usd } from '../core/state/spend.ts';

const code = (commands: readonly string[]) => commands.map((command) => `\`${command}\``).join(', ');
const source = (by: string) => (by === 'detection' ? ' (detected)' : '');

/** A line for people about an event that has just been applied, unless it is only machinery. */
export function narrate(run: Run, event: Entry): string | undefined {
  const own = run.kind.narrate?.(run, event);
  if (own !== undefined) return own ?? undefined;
  switch (event.type) {
    case 'run.created':
      return `Run ${run.id} starts from ${run.base.slice(0, 7)} on the branch ${run.branch}`;
    case 'run.configured':
      return 'The configuration has changed, and the run follows it';
    case 'run.warned':
      return `Warning: ${event.text}`;
    case 'run.milestone':
      return `Milestone: ${oneLine(event.summary, 300)}`;
    case 'activity.logged':
      return `${event.by}: ${oneLine(`${event.action}. ${event.summary}`, 300)}`;
    case 'message.posted':
      return event.to.includes(USER) ? `${event.from} says: ${oneLine(event.text, 2000)}` : undefined;
    case 'talk.hushed':
      return `${event.between.join(' and ')} only kept answering each other, and no longer wake each other`;
    case 'limit.set':
      return `The limit of ${event.of === 'agents' ? 'agents' : 'tasks at once'} is ${event.limit}`;
    case 'lock.released':
      return event.expired ? `The lock of ${event.holder} on ${event.path} has expired` : undefined;
    case 'task.deferred':
      return `${event.taskId} waits for ${listed(event.dependsOn) || 'another agent'}`;
    case 'agent.ended':
      return `${event.agentId} has ended: ${oneLine(event.reason, 300)}`;
    case 'run.stopped':
      return 'Stopping, and saving unfinished work';
    case 'run.resumed':
      return `Run ${run.id} goes on`;
    case 'checks.set':
      if (event.commands.length > 0) return `Checks${source(event.by)}: ${code(event.commands)}`;
      return `No checks ${event.open ? 'found yet' : 'are configured'}, so work lands unchecked`;
    case 'setup.set':
      return event.command && `Set-up${source(event.by)}: ${code([event.command])}`;
    case 'head.checked':
      return (
        event.failure &&
        `Already red at ${run.head.slice(0, 7)}: ${describeFailure(event.failure)}${event.failure.log ? `. See ${event.failure.log}` : ''}`
      );
    case 'head.moved':
      return `Warning: somebody else moved ${run.branch} to ${event.commit.slice(0, 7)}, which has not been checked`;
    case 'head.doubted':
      return "Checking the run's branch from scratch";
    case 'tasks.requeued':
      return `Warning: the run's branch no longer holds ${listed(event.taskIds)}, so that work lands again`;
    case 'task.questioned':
      return `${event.taskId} changes nothing, so the lead is asked`;
    case 'plan.refused':
      return `The lead's plan was refused: ${oneLine(event.why, 300)}`;
    case 'task.declared':
      return `${event.task.id} planned: ${event.task.title}`;
    case 'task.started': {
      const attempt = attemptNumber(taskOf(run, event.taskId));
      return `${event.taskId} started by ${event.agentId}${attempt > 1 ? `, attempt ${attempt}` : ''}`;
    }
    case 'task.submitted':
      return `${event.taskId} submitted`;
    case 'review.submitted':
      if (event.review.verdict === 'approve') return `${event.taskId} approved by ${event.review.by}`;
      if (event.review.verdict === 'none')
        return `${event.taskId} has no verdict: ${oneLine(event.review.feedback, 300)}`;
      return undefined;
    case 'batch.built':
      return event.check ? `Checking ${listed(event.merged.map(({ taskId }) => taskId))}` : undefined;
    case 'task.parked':
      return `${event.taskId} waits, because the checks were already red`;
    case 'task.returned':
      return `${event.taskId} sent back: ${describeFeedback(event.feedback)}`;
    case 'task.landed':
      if (taskOf(run, event.taskId).starts === 0) return `${event.taskId} was done before this run`;
      return event.commit
        ? `${event.taskId} landed as ${event.commit.slice(0, 7)}`
        : `${event.taskId} is done, with no changes`;
    case 'task.closed':
      return `${event.taskId} ${event.as}: ${event.reason}`;
    case 'task.retried':
      return `${event.taskId} is tried again`;
    case 'task.paused':
    case 'task.resumed':
      return `${event.taskId} ${event.type.slice('task.'.length)}`;
    case 'turn.started':
      if (event.agentId !== LEAD) return undefined;
      return `The lead is ${event.sumUp ? 'summing up' : run.tasks.size === 0 ? 'planning' : 'reading its messages'}`;
    case 'agent.setback':
      return `${event.agentId} will be restarted: ${oneLine(event.detail, 300)}`;
    case 'agent.placed':
      return event.worker && `${event.agentId} runs on ${event.worker.name}`;
    case 'agent.displaced':
      return `${event.agentId} must move: ${event.why}`;
    case 'agent.restarted':
      return `${event.agentId} is restarted`;
    case 'agent.switched':
      if (event.session.unmatched) return `Warning: the provider of ${event.agentId} lists no such model`;
      return `${event.agentId} now uses ${event.session.model ?? 'the new model'}`;
    case 'provider.faltered':
      return `${event.provider} is unavailable, and is tried again in ${Math.ceil((event.until - event.at) / 1000)} s: ${event.detail}`;
    case 'budget.set':
      return event.limit === null ? 'There is no budget any more' : `The budget is ${usd(event.limit)}`;
    case 'budget.warned':
      return `Warning: ${describeBudget(run)} (over ${Math.round(event.share * 100)}%)`;
    case 'permission.judged':
      if (event.allowed || event.by === 'user') return undefined;
      return `${event.agentId} may not ${oneLine(event.what, 200)}. ${event.why}`;
    case 'permission.remembered':
      return `Always allowed in this project: ${code(event.rules)}`;
    case 'decision.recorded':
      return event.pending ? undefined : `Decision ${event.id} by ${event.by}: ${oneLine(event.title, 300)}`;
    case 'approval.opened':
      return `Waiting for you (${event.id}): ${event.summary}`;
    case 'approval.closed':
      return event.answer === 'withdrawn' ? undefined : `${event.id} ${event.answer}`;
    default:
      return undefined;
  }
}
