/** `ask` waits for the user's answer. `offer` shows the plan, and waits only if the user asks for that in time. */
export const PLAN_REVIEW_MODES = ['ask', 'offer'] as const;
export type PlanReviewMode = (typeof PLAN_REVIEW_MODES)[number];

export interface PlanReview {
  mode: PlanReviewMode;
  offeredAt?: number;
}

const OFFER_MS = 10_000;

/** When a plan that is on offer starts by itself. */
export const planStartsAt = (review: PlanReview | undefined): number | undefined =>
  review?.offeredAt === undefined ? undefined : review.offeredAt + OFFER_MS;
