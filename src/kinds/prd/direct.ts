import { z } from 'zod';
import { listed, oneLine } from '../../core/base/text.ts';
import { type Call, command, type Done, done, idField, prose, refuse } from '../../core/commands/command.ts';
import { dropTask } from '../../core/commands/dropping.ts';
import { movableTask } from '../../core/commands/task-command.ts';
import type { Event } from '../../core/events/event.ts';
import { cancelTurns } from '../../core/rules/inbox.ts';
import { objections, queueOrHold } from '../../core/rules/review.ts';
import { sendBack } from '../../core/rules/send-back.ts';
import { workOf } from '../../core/state/attempt.ts';
import { declaredTasks, isUndecided } from '../../core/state/candidates.ts';
import { attemptsOnModel } from '../../core/state/ladder.ts';
import { isFinished, type Run, taskOf, tasksOf } from '../../core/state/run.ts';
import type { Statement } from '../../core/state/submission.ts';
import { isClosed, isSatisfied, type Task } from '../../core/state/task.ts';
import { ACTIONS, type Directive, executorModel, isReferred, isUnread, storyReviewers } from './state.ts';

/** A directive as it is given, before the journal adds its round and time. */
type NewDirective = Omit<Directive, 'round' | 'at'>;

/** Refuses unless the story's reviews are in and, if the planner is calling, it has read them. */
function refuseUnlessReviewed({ run, agent }: Call, task: Task): void {
  if (isClosed(task)) refuse(`${task.id} is ${task.phase} already.`);
  if (task.paused) refuse(`${task.id} is paused. It must be resumed first.`);
  if ((task.phase === 'queued' && !task.beforeReview) || (task.phase === 'held' && !task.referral))
    refuse(`${task.id} is approved already.`);
  if (!isReferred(task) && !agent) refuse(`${task.id} is being worked on or reviewed. Decide when its reviews are in.`);
  if (!isReferred(task) || (agent && isUnread(run, task))) {
    refuse(`You don't have the reviews of ${task.id} yet. End your turn: they come when all are in.`);
  }
}

function retry({ run, agent }: Call, task: Task, instructions?: Statement): Done {
  if (agent && attemptsOnModel(task).length >= run.settings.limits.attempts) {
    refuse(`${task.id} has had all its attempts. SKIP it, or leave it failed.`);
  }
  return done(`${task.id} will be tried again.`, { type: 'task.retried', taskId: task.id, instructions });
}

function sendStoryBack(call: Call, task: Task, { by, instructions, reason }: NewDirective): Done {
  refuseUnlessReviewed(call, task);
  const events = sendBack(call.run, task, {
    kind: 'directed',
    by,
    text: instructions || reason,
    notes: objections(task),
  });
  const hasFailed = events.some(({ type }) => type === 'task.closed');
  return done(hasFailed ? `${task.id} has no attempts left, and has failed.` : `${task.id} goes back.`, ...events);
}

/** Lets an open story start ahead of its priority order. Its dependencies still hold. */
function startEarly(run: Run, task: Task, changesFrontEnd: boolean, instructions?: Statement): Done {
  const { id: taskId } = task;
  const instructed: Event[] = instructions ? [{ type: 'task.instructed', taskId, instructions }] : [];
  const needs = task.dependsOn.filter((id) => !isSatisfied(taskOf(run, id)));
  if (needs.length === 0) {
    return done(`${taskId} starts as soon as there is room.`, { type: 'task.forced', taskId }, ...instructed);
  }
  if (!instructions && !changesFrontEnd) {
    refuse(`${taskId} depends on ${listed(needs)}, and starts by itself after that.`);
  }
  return done(`Noted. ${taskId} still waits for ${listed(needs)}.`, ...instructed);
}

function executeIdleStory(call: Call, task: Task, directive: NewDirective): Done {
  const { by, instructions: text, frontend = task.frontend } = directive;
  const instructions = text ? { by, text } : undefined;
  if (isClosed(task) || task.parked) {
    // The user's reason stands in for instructions, as it does when a story is sent back.
    return retry(call, task, instructions ?? (call.agent ? undefined : { by, text: directive.reason }));
  }
  if (task.phase === 'open') return startEarly(call.run, task, frontend !== task.frontend, instructions);
  return sendStoryBack(call, task, directive);
}

function execute(call: Call, task: Task, directive: NewDirective): Done {
  const { id: taskId, phase } = task;
  if (phase === 'done') refuse(`${taskId} is done, and is not redone.`);
  if (phase === 'working') {
    if (!directive.instructions) return done(`${taskId} is under way already.`);
    refuse(`${taskId} is under way. Send ${task.agentId ?? 'its executor'} a message, or wait for the reviews.`);
  }
  const { text, events } = executeIdleStory(call, task, directive);
  const directed = { ...task, frontend: directive.frontend ?? task.frontend };
  const keepsModel = executorModel(call.run, task) === executorModel(call.run, directed);
  return { text, events: keepsModel ? events : [...events, { type: 'story.recast', taskId }] };
}

function review(call: Call, task: Task, { by, instructions, frontend = task.frontend }: NewDirective): Done {
  if (task.phase === 'review' && !task.referral) {
    if (instructions)
      refuse(`${task.id} is being reviewed already. Send its reviewers a message, or wait for the reviews.`);
    return done(`${task.id} is being reviewed already.`);
  }
  refuseUnlessReviewed(call, task);
  const reviewers = storyReviewers(call.run, { ...task, frontend });
  const work = workOf(task);
  if (reviewers.length === 0 || !work) refuse('This run has no reviewers. Read the work yourself, and decide.');
  const focus = instructions ? { by, text: instructions } : undefined;
  return done(`${task.id} is reviewed again.`, {
    type: 'task.committed',
    taskId: task.id,
    work,
    reviewers,
    focus,
  });
}

function outcomeOfApproval(types: Event['type'][]): string {
  if (types.includes('task.queued')) return 'lands once the checks pass';
  if (types.includes('task.held')) return 'holds a change that the user must allow before it lands';
  return "can't land, since no reviewer accepted that it alters what the tests demand";
}

function approve(call: Call, task: Task): Done {
  refuseUnlessReviewed(call, task);
  const events = queueOrHold(call.run, task, call.by);
  const text = `${task.id} ${outcomeOfApproval(events.map(({ type }) => type))}.`;
  const unread = call.agent ? '' : ' Your reason is only recorded: no agent reads it.';
  return done(text + unread, { type: 'story.accepted', taskId: task.id }, ...events);
}

/** Ends the run by failing every unfinished story. Stories that are already approved still land. */
function endEarly(run: Run, why: string): Done {
  if (isFinished(run)) refuse(`Run ${run.id} has finished.`);
  if (run.tasks.size === 0) refuse('There are no stories yet. Declare them with declare_tasks.');
  const approved = (task: Task) =>
    (task.phase === 'queued' && !task.beforeReview && !task.parked) ||
    (task.phase === 'held' && !task.referral && !isUndecided(task));
  const left = declaredTasks(run).filter((task) => !isClosed(task) && !approved(task));
  const reason = `the run was ended with it unfinished: ${oneLine(why, 600)}`;
  return done(
    left.length > 0 ? `The run ends as failed, with ${listed(left.map(({ id }) => id))} unfinished.` : 'The run ends.',
    ...left.flatMap((task): Event[] => [
      ...cancelTurns(run, task),
      { type: 'task.closed', taskId: task.id, as: 'failed', reason },
    ]),
  );
}

/** Only EXECUTE and REVIEW prompt anybody. The planner is not refused, since that would cost it a call for nothing. */
function refuseUnreadInstructions({ agent }: Call, { action, instructions }: NewDirective): void {
  if (agent || !instructions || action === 'EXECUTE' || action === 'REVIEW') return;
  refuse(`Nobody would read the instructions of ${action}. Leave them out, or use EXECUTE.`);
}

function carryOut(call: Call, directive: NewDirective): Done {
  const { run } = call;
  refuseUnreadInstructions(call, directive);
  if (directive.action === 'DONE') return endEarly(run, directive.reason);
  const task = movableTask(run, directive.taskId ?? refuse(`${directive.action} needs a taskId.`));
  switch (directive.action) {
    case 'EXECUTE':
      return execute(call, task, directive);
    case 'REVIEW':
      return review(call, task, directive);
    case 'APPROVE':
      return approve(call, task);
    case 'SKIP':
      if (isSatisfied(task)) refuse(`${task.id} is ${task.phase} already.`);
      return done(`${task.id} is skipped.`, ...dropTask(call, task, 'skipped', directive.reason));
  }
}

/** Withdraws the planner's unread reviews of the stories that this directive decides, so that they cost it no turn. */
const withdrawUnreadReviews = (run: Run, { action, taskId }: NewDirective): Event[] =>
  tasksOf(run).flatMap((task): Event[] =>
    task.referral && isUnread(run, task) && isReferred(task) && (action === 'DONE' || task.id === taskId)
      ? [{ type: 'message.withdrawn', id: task.referral.messageId }]
      : [],
  );

export const direct = command({
  name: 'direct',
  description:
    'In a PRD run, decides on a story. EXECUTE starts it or sends it back, REVIEW asks its reviewers again, APPROVE lets it land, SKIP drops it, DONE ends the run.',
  who: 'lead',
  reopens: true,
  fields: {
    action: z.preprocess((word) => (typeof word === 'string' ? word.trim().toUpperCase() : word), z.enum(ACTIONS)),
    taskId: idField.optional(),
    instructions: prose.optional().describe('For the executor, or what the reviewers should look at'),
    frontend: z.boolean().optional().describe('Whether it is front-end work'),
    reason: prose.trim().min(1),
  },
  decide(fields, call) {
    const directive = { ...fields, by: call.by };
    const { text, events } = carryOut(call, directive);
    return done(text, { type: 'directive.given', directive }, ...withdrawUnreadReviews(call.run, directive), ...events);
  },
});
