import { z } from 'zod';
import { PLAN_REVIEW_MODES } from '../state/plan-review.ts';
import { defineEvent } from './define.ts';

export const planReviewEvents = {
  /** No task starts until the user has had the chance to review the plan. */
  'plan.held': defineEvent({ mode: z.enum(PLAN_REVIEW_MODES) }, (run, { mode }) => {
    run.planReview = { mode };
  }),

  /** The plan is shown, and starts after a short time unless the user asks to review it. */
  'plan.offered': defineEvent({}, (run, { at }) => {
    run.planReview = { mode: 'offer', offeredAt: at };
  }),

  'plan.released': defineEvent({}, (run) => {
    delete run.planReview;
  }),
};
