import { z } from 'zod';
import { LEAD } from '../../core/base/roles.ts';
import { defineEvent } from '../../core/events/define.ts';
import type { Entry } from '../../core/events/event.ts';
import { currentAttempt } from '../../core/state/attempt.ts';
import type { Run } from '../../core/state/run.ts';
import { taskOf } from '../../core/state/run.ts';
import { statementSchema } from '../../core/state/submission.ts';
import { directiveSchema, prdSchema } from './state.ts';

const taskId = z.string();

export const prdEvents = {
  /** The run has a PRD. With `opening`, the planner looks over the stories before any of them starts. */
  'prd.opened': defineEvent({ ...prdSchema.shape, opening: z.boolean() }, (run, event) => {
    const { file, tracked, background, gates, order, opening, format, tag, companions, storyCount } = event;
    run.prd = { file, tracked, background, gates, order, storyCount, opening, directives: [], rounds: 0, granted: 0 };
    if (format) Object.assign(run.prd, { format, tag, companions });
  }),

  /** A reviewed story is put to the planner. The message that was queued just before holds its reviews. */
  'story.referred': defineEvent({ taskId }, (run, event) => {
    const task = taskOf(run, event.taskId);
    task.referral = { times: (task.referral?.times ?? 0) + 1, messageId: `m${run.counters.messages}` };
  }),

  /** The planner or the user has approved the story, so it no longer waits for a directive. */
  'story.accepted': defineEvent({ taskId }, (run, event) => {
    taskOf(run, event.taskId).referral = undefined;
  }),

  /** Only in journals of format 1. It has become `task.instructed`. */
  'story.instructed': defineEvent({ taskId, instructions: statementSchema }, (run, event) => {
    currentAttempt(taskOf(run, event.taskId)).instructions.push(event.instructions);
  }),

  /** The story needs another model, so it gets a new executor when it next starts. */
  'story.recast': defineEvent({ taskId }, (run, event) => {
    taskOf(run, event.taskId).agentId = undefined;
  }),

  /** Records a decision for the run's history. The events that carry it out follow. */
  'directive.given': defineEvent({ directive: directiveSchema }, (run, { directive, at }) => {
    run.prd?.directives.push({ ...directive, round: run.prd.rounds + 1, at });
    const task = run.tasks.get(directive.taskId ?? '');
    if (task) task.frontend = directive.frontend ?? task.frontend;
  }),

  /** A person has allowed the planner more turns. */
  'rounds.granted': defineEvent({ more: z.int() }, ({ prd }, { more }) => {
    if (prd) prd.granted += more;
  }),
};

declare module '../../core/events/event.ts' {
  interface EventTables {
    prd: EventsIn<typeof prdEvents>;
  }
}

/** Keeps the PRD's state in step with the kernel's events. */
export function afterPrdEvent(run: Run, entry: Entry): void {
  if (entry.type === 'task.committed') taskOf(run, entry.taskId).referral = undefined;
  if (entry.type === 'candidates.started') {
    for (const { id } of entry.candidates) taskOf(run, id).frontend = taskOf(run, entry.taskId).frontend;
  }
  const plannerFinished = entry.type === 'turn.ended' && entry.agentId === LEAD && entry.end.reason === 'finished';
  if (plannerFinished && run.prd) Object.assign(run.prd, { rounds: run.prd.rounds + 1, opening: false });
}
