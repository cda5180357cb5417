import { verdictsOf } from '../core/state/attempt.ts';
import { statuses, type TaskStatus } from '../core/state/graph.ts';
import { parseReviewer } from '../core/state/roster.ts';
import type { Run } from '../core/state/run.ts';
import type { Verdict } from '../core/state/submission.ts';
import { type Directive, isFrontEnd, isReferred, storyReviewers } from '../kinds/prd/state.ts';

export interface StoryView {
  id: string;
  title: string;
  status: TaskStatus;
  frontend: boolean;
  /** True if the story's reviews are in and nobody has decided on it yet. */
  awaitsDirective: boolean;
  /** False if the run's settings give the story no reviewer. */
  canBeReviewed: boolean;
  /**
   * The reviewers of the latest submission. `seat` is the entry of `review.reviewers`, and `name` is the model that it
   * names, or else its role.
   */
  reviewers: { seat: string; name: string; review?: Verdict }[];
  /** One mark for each reviewer, in that order: met, not met, or not said. */
  criteria: { text: string; marks: (boolean | undefined)[] }[];
  directives: Directive[];
}

/** False in a run with no planner. */
export const takesDirectives = (run: Run): boolean => run.kind.commands.some(({ name }) => name === 'direct');

export const directivesOf = (run: Run): Directive[] => run.prd?.directives ?? [];

/** The tasks of a run of any kind, as stories. */
export const storiesOf = (run: Run): StoryView[] =>
  statuses(run).map(([task, status]) => {
    const reviewers = Array.from(verdictsOf(task), ([seat, review]) => ({
      seat,
      name: parseReviewer(seat).cast ?? seat,
      review,
    }));
    return {
      id: task.id,
      title: task.title,
      status,
      frontend: isFrontEnd(task),
      awaitsDirective: isReferred(task),
      canBeReviewed: storyReviewers(run, task).length > 0,
      reviewers,
      criteria: task.acceptance.map((text, i) => ({
        text,
        marks: reviewers.map(({ review }) => review?.criteria.findLast(({ index }) => index === i + 1)?.met),
      })),
      directives: directivesOf(run).filter(({ taskId }) => taskId === task.id),
    };
  });
