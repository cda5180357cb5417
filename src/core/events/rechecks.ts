import { z } from 'zod';
import { failureSchema } from '../base/outcomes.ts';
import { defineEvent } from './define.ts';

/** The events of running checks again, to tell bad work from a flaky check or a broken environment. */
export const recheckEvents = {
  /** A check failed, and then all checks passed on the same tree. `taskIds` are the tasks that were being checked. */
  'check.flaked': defineEvent({ failure: failureSchema, taskIds: z.array(z.string()) }, (run, { failure, taskIds }) => {
    run.flaky.push({ failure, taskIds });
  }),

  /** The head has passed the checks again. */
  'head.rechecked': defineEvent({}, ({ queue }) => {
    if (queue.suspects) queue.suspects.headPassed = true;
  }),

  /** The head, which was green, is red. That says nothing about the tasks, so nobody is a suspect any more. */
  'environment.failed': defineEvent(
    { failure: failureSchema, retryAt: z.number() },
    ({ queue }, { failure, retryAt, at }) => {
      const { since = at, tries = 0 } = queue.broken ?? {};
      queue.broken = { failure, since, tries: tries + 1, retryAt };
      queue.suspects = undefined;
    },
  ),

  'environment.retried': defineEvent({}, ({ queue }) => {
    if (queue.broken) queue.broken.retryAt = undefined;
  }),
};
