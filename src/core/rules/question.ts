import { oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Answer, Approval, Subject, SubjectOf } from '../state/approval.ts';
import { nextQuestionId } from '../state/approval.ts';
import type { Run } from '../state/run.ts';

/** What a question of one type means: what each answer does, and when it no longer needs one. */
export interface QuestionType<About extends Subject> {
  /** What each answer would do, in a few words for the person. Only some questions offer `redo`. With `answer`, what that one does. */
  choices(subject: About, run: Run, answer?: Answer): { approve: string; reject: string; redo?: string };
  /** What the question says now, if that may differ from what it said when it was asked. */
  summary?(run: Run, subject: About, approval: Approval): string | undefined;
  onAnswer(run: Run, subject: About, answer: Answer, approval: Approval): Event[];
  /** True once later events have made the question pointless, so that it is withdrawn. */
  isObsolete?(run: Run, subject: About, approval: Approval): boolean;
}

/** The outcome of a rejection that fails the run. */
export const GIVE_UP_RUN = 'give up the run';

/** The outcome of a rejection that stops the run. */
export const STOP_RUN = 'stop the run';

export const MAX_SUMMARY_CHARS = 2000;

export type QuestionTypes = { [Name in Subject['kind']]: QuestionType<SubjectOf<Name>> };

/** Opens a question for a person. */
export const ask = (run: Run, subject: Subject, summary: string): Event => ({
  type: 'approval.opened',
  id: nextQuestionId(run),
  subject,
  summary: oneLine(summary, MAX_SUMMARY_CHARS),
});
