import { z } from 'zod';
import { fact } from '../fact.ts';
import { taskOf } from '../state.ts';
import { wordsSchema } from '../tasks/task.ts';
import { directiveSchema, prdSchema } from './prd.ts';

const taskId = z.string();

export const prdFacts = {
  'prd.opened': fact({ ...prdSchema.shape, opening: z.boolean() }, (run, event) => {
    const { file, tracked, background, gates, order, opening } = event;
    run.prd = { file, tracked, background, gates, order, opening, directives: [], rounds: 0, granted: 0 };
  }),

  /** The message that was queued just before holds its reviews. */
  'story.referred': fact({ taskId }, (run, event) => {
    const task = taskOf(run, event.taskId);
    task.referral = { times: (task.referral?.times ?? 0) + 1, messageId: `m${run.made.messages}` };
  }),

  'story.accepted': fact({ taskId }, (run, event) => {
    taskOf(run, event.taskId).referral = undefined;
  }),

  'story.instructed': fact({ taskId, instructions: wordsSchema }, (run, event) => {
    taskOf(run, event.taskId).instructions = event.instructions;
  }),

  /** It changes hands the next time that it starts. */
  'story.recast': fact({ taskId }, (run, event) => {
    taskOf(run, event.taskId).agentId = undefined;
  }),

  'directive.given': fact({ directive: directiveSchema }, (run, { directive, at }) => {
    run.prd?.directives.push({ ...directive, round: run.prd.rounds + 1, at });
    const task = run.tasks.get(directive.taskId ?? '');
    if (task) task.frontend = directive.frontend ?? task.frontend;
  }),

  'rounds.granted': fact({ more: z.int() }, ({ prd }, { more }) => {
    if (prd) prd.granted += more;
  }),
};
