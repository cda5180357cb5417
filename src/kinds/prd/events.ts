import { z } from 'zod';
import { defineEvent } from '../../core/events/define.ts';
import { taskOf } from '../../core/state/run.ts';
import { statementSchema } from '../../core/state/task.ts';
import { directiveSchema, prdSchema } from './state.ts';

const taskId = z.string();

export const prdEvents = {
  'prd.opened': defineEvent({ ...prdSchema.shape, opening: z.boolean() }, (run, event) => {
    const { file, tracked, background, gates, order, opening } = event;
    run.prd = { file, tracked, background, gates, order, opening, directives: [], rounds: 0, granted: 0 };
  }),

  /** The message that was queued just before holds its reviews. */
  'story.referred': defineEvent({ taskId }, (run, event) => {
    const task = taskOf(run, event.taskId);
    task.referral = { times: (task.referral?.times ?? 0) + 1, messageId: `m${run.made.messages}` };
  }),

  'story.accepted': defineEvent({ taskId }, (run, event) => {
    taskOf(run, event.taskId).referral = undefined;
  }),

  'story.instructed': defineEvent({ taskId, instructions: statementSchema }, (run, event) => {
    taskOf(run, event.taskId).instructions = event.instructions;
  }),

  /** It changes hands the next time that it starts. */
  'story.recast': defineEvent({ taskId }, (run, event) => {
    taskOf(run, event.taskId).agentId = undefined;
  }),

  'directive.given': defineEvent({ directive: directiveSchema }, (run, { directive, at }) => {
    run.prd?.directives.push({ ...directive, round: run.prd.rounds + 1, at });
    const task = run.tasks.get(directive.taskId ?? '');
    if (task) task.frontend = directive.frontend ?? task.frontend;
  }),

  'rounds.granted': defineEvent({ more: z.int() }, ({ prd }, { more }) => {
    if (prd) prd.granted += more;
  }),
};
