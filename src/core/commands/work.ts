import { z } from 'zod';
import { lines, oneLine, paragraphs, quote } from '../base/text.ts';
import { failTask } from '../rules/send-back.ts';
import { publicId } from '../state/candidates.ts';
import { hasLead, taskOf } from '../state/run.ts';
import type { Verdict } from '../state/submission.ts';
import type { Task } from '../state/task.ts';
import { reviewersChoice } from './candidates.ts';
import { type Call, command, done, idField, prose, refuse } from './command.ts';

/** The task that the caller has been told to work on or review. It refuses if the caller has no job of that kind. */
function callersTask({ run, agent }: Call, kind: 'work' | 'review'): Task {
  const job = agent?.job;
  if (job?.taskId === undefined || !job.described) {
    refuse(`You have no ${kind === 'work' ? 'task' : 'review'} in hand.`);
  }
  if (job.kind === kind) return taskOf(run, job.taskId);
  refuse(kind === 'work' ? 'You are reviewing: call submit_review.' : 'You are working on a task: call complete_task.');
}

/** Turns an approval that marks a criterion as not met into a request for changes that names the criterion. */
function withUnmetCriteria(task: Task, review: Verdict): Verdict {
  const unmet = review.criteria.filter(({ met }) => !met);
  if (review.verdict !== 'approve' || unmet.length === 0) return review;
  const named = unmet.map(({ index }) => `${index}. ${task.acceptance[index - 1]}`);
  const feedback = paragraphs(lines('These criteria are not met:', ...named), review.feedback);
  return { ...review, verdict: 'request_changes', feedback };
}

export const workCommands = [
  command({
    name: 'complete_task',
    description: 'Submits your task. End your turn afterwards.',
    who: 'agents',
    fields: {
      summary: prose
        .optional()
        .describe(
          'What you did and what others need to know, or why it failed. A line that starts "Lesson:" is kept for later runs',
        ),
      status: z.enum(['done', 'completed', 'failed']).optional(),
      output: prose.optional().describe('Findings that are in no file'),
      commitMessage: z.string().trim().min(1).max(8000).optional().describe('Only if the repository demands a form'),
      taskId: idField.optional(),
    },
    decide({ taskId, summary = '', output, status, commitMessage }, call) {
      if (call.agent?.job?.editing)
        return done('End your turn now. What you have changed is then submitted, with your reply as its summary.');
      const task = callersTask(call, 'work');
      if ((taskId ?? publicId(task)) !== publicId(task)) {
        refuse(`You can only submit your own task, which is ${publicId(task)}.`);
      }
      const revising = task.phase === 'submitted' && call.agent?.turn !== undefined;
      if (task.phase !== 'working' && !revising) refuse(`${task.id} has been submitted already.`);
      if (status === 'failed') {
        const words = paragraphs(summary, output) || 'No reason was given.';
        const events = failTask(call.run, task, `${call.by} gave up: ${oneLine(words, 600)}`, quote(call.by, words));
        return done(`Noted. The ${hasLead(call.run) ? 'lead' : 'user'} will be told; end your turn.`, ...events);
      }
      return done('Submitted. End your turn now; it comes back to you if anything needs mending.', {
        type: 'task.submitted',
        taskId: task.id,
        summary,
        output,
        commitMessage,
      });
    },
  }),

  command({
    name: 'submit_review',
    description: 'Gives your verdict on the work in your folder. End your turn afterwards.',
    who: 'agents',
    fields: {
      verdict: z.enum(['approve', 'request_changes']),
      feedback: prose.optional(),
      criteria: z
        .array(z.strictObject({ index: z.int().min(1), met: z.boolean() }))
        .max(100)
        .optional(),
      acceptTestChanges: z
        .string()
        .trim()
        .max(4000)
        .optional()
        .describe('Only if you are asked: why old tests may change'),
      candidate: z.string().trim().max(20).optional().describe('Only if you are asked: the letter of the best one'),
    },
    decide({ verdict, feedback = '', criteria = [], acceptTestChanges, candidate }, call) {
      const task = callersTask(call, 'review');
      if (verdict === 'request_changes' && !feedback.trim()) refuse('Say in `feedback` what must change.');
      const unknown = criteria.find(({ index }) => index > task.acceptance.length);
      if (unknown) {
        refuse(`There is no criterion ${unknown.index}: the task has ${task.acceptance.length}, counted from 1.`);
      }
      const review = withUnmetCriteria(task, { verdict, feedback, criteria, acceptTestChanges, by: call.by });
      const how = review.verdict === verdict ? '' : ' as a request for changes, because a criterion is not met';
      return done(`Recorded${how}. End your turn.`, ...reviewersChoice(call, task, candidate), {
        type: 'review.submitted',
        taskId: task.id,
        role: call.agent?.job?.reviewerSpec ?? call.by,
        review,
      });
    },
  }),
];
