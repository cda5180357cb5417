import { z } from 'zod';
import { testEvidenceSchema } from '../base/test-evidence.ts';
import { currentAttempt } from '../state/attempt.ts';
import { taskOf } from '../state/run.ts';
import { precheckSchema } from '../state/submission.ts';
import { defineEvent } from './define.ts';
import { moveTask, updateSubmission } from './tasks.ts';

const taskId = z.string();

/** The events that record what code has found out about work before anybody reads it, and who accepted what. */
export const evidenceEvents = {
  /** The work joins the queue only to be checked. */
  'precheck.requested': defineEvent({ taskId }, (run, event) => {
    moveTask(run, event.taskId, 'queued', event.at).beforeReview = true;
    run.queue.waiting.push(event.taskId);
  }),

  /** The work is green, and goes on to its review. Work that was about to land comes back this way if it has a new finding. */
  'precheck.passed': defineEvent({ taskId, precheck: precheckSchema }, (run, { taskId, precheck, at }) => {
    updateSubmission(moveTask(run, taskId, 'review', at), { precheck, testEvidence: undefined, approved: false });
    if (precheck.findings.length > 0) run.queue.maxBatchSize = undefined;
  }),

  'tests.examined': defineEvent({ taskId, evidence: testEvidenceSchema }, (run, { taskId, evidence }) =>
    updateSubmission(taskOf(run, taskId), { testEvidence: evidence }),
  ),

  'tests.accepted': defineEvent(
    { taskId, key: z.string(), by: z.string(), reason: z.string() },
    (run, { taskId, key, by, reason }) => {
      currentAttempt(taskOf(run, taskId)).testAcceptances.push({ key, by, reason });
    },
  ),

  /** The task's own change is as it was in this earlier attempt, so that attempt's verdicts stand. */
  'review.carried': defineEvent({ taskId, attempt: z.int() }, (run, { taskId, attempt }) => {
    const task = taskOf(run, taskId);
    currentAttempt(task).reviews.push({ verdicts: new Map(task.attempts[attempt - 1]?.reviews.at(-1)?.verdicts) });
  }),
};
