import type { Failure } from '../outcomes.ts';
import type { Feedback } from '../tasks/task.ts';
import { lines, listed, oneLine, paragraphs, quote } from '../text.ts';

const STAGE = {
  setup: 'set-up failed',
  check: 'the checks failed',
  commit: 'the commit was refused',
  hook: 'a hook failed',
};

export const describeFailure = ({ stage, command, ending }: Failure): string =>
  `${STAGE[stage]}: \`${oneLine(command, 200)}\` ${ending}`;

export const explainFailure = (failure: Failure): string =>
  lines(
    `${describeFailure(failure).replace(/^./, (first) => first.toUpperCase())}.`,
    failure.excerpt && quote('its output', failure.excerpt),
    failure.log && `The whole output is in ${failure.log}`,
  );

/** One line, for people. */
export function describeFeedback(feedback: Feedback): string {
  switch (feedback.kind) {
    case 'failure':
      return describeFailure(feedback.failure);
    case 'conflict':
      return `it conflicts with landed work in ${listed(feedback.files)}`;
    case 'markers':
      return `conflict markers are left in ${listed(feedback.files)}`;
    case 'review':
      return `the review asks for changes: ${oneLine(feedback.notes.map((note) => note.text).join(' '), 300)}`;
    case 'directed':
      return `changes were directed: ${oneLine(feedback.text, 300)}`;
    case 'contract':
      return `it breaks its contract: ${oneLine(feedback.errors.join('; '), 300)}`;
    case 'check':
      return `its check is red: ${oneLine(feedback.report, 300)}`;
    case 'rejected':
      return `the user rejected it${feedback.reason ? `: ${oneLine(feedback.reason, 300)}` : ''}`;
  }
}

/** All that an agent needs in order to act on it. */
export function explainFeedback(feedback: Feedback): string {
  switch (feedback.kind) {
    case 'failure':
      return paragraphs(
        explainFailure(feedback.failure),
        feedback.failure.stage === 'commit' &&
          'If a hook objects to the message, give a better one as `commitMessage` in `complete_task`.',
      );
    case 'conflict':
      return `The work conflicts with work that has landed since, in ${listed(feedback.files, 50)}.`;
    case 'markers':
      return `Conflict markers are left in ${listed(feedback.files, 50)}.`;
    case 'review':
      return paragraphs('The review asks for changes.', ...feedback.notes.map((note) => quote(note.by, note.text)));
    case 'directed':
      return paragraphs(
        `This was decided:\n${quote(feedback.by, feedback.text)}`,
        feedback.notes.length > 0 && 'The reviews are only advice; where they differ from that, it counts.',
        ...feedback.notes.map((note) => quote(note.by, note.text)),
      );
    case 'contract':
      return `It breaks the contract:\n${quote('the validator', lines(...feedback.errors))}`;
    case 'check':
      return `A check failed:\n${quote('the check', feedback.report)}`;
    case 'rejected':
      return lines(
        `The user was asked, and rejected the work. ${feedback.what}`,
        feedback.reason && quote('user', feedback.reason),
      );
  }
}
