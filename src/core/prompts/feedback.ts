import type { Failure } from '../base/outcomes.ts';
import { lines, listed, oneLine, paragraphs, quote } from '../base/text.ts';
import type { Feedback } from '../state/submission.ts';
import { describeFindings, explainFindings } from './evidence.ts';

const STAGE = {
  setup: 'set-up failed',
  check: 'the checks failed',
  commit: 'the commit was refused',
  hook: 'a hook failed',
};

/** Describes a failure in one line. */
export const describeFailure = ({ stage, command, ending }: Failure): string =>
  `${STAGE[stage]}: \`${oneLine(command, 200)}\` ${ending}`;

/** Describes a failure for an agent, with the command's output. */
export const explainFailure = (failure: Failure): string =>
  lines(
    `${describeFailure(failure).replace(/^./, (first) => first.toUpperCase())}.`,
    failure.rewrote &&
      'The checks must pass on the files as they are committed. Make these changes yourself, or run that command before you submit.',
    failure.excerpt && quote(failure.rewrote ? 'its changes' : 'its output', failure.excerpt),
    failure.log && `The whole output is in ${failure.log}`,
  );

/** Says in one line, for people, why work was sent back. */
export function describeFeedback(feedback: Feedback): string {
  switch (feedback.kind) {
    case 'failure':
      return describeFailure(feedback.failure);
    case 'conflict':
      return `it conflicts with landed work in ${listed(feedback.files)}`;
    case 'markers':
      return `conflict markers are left in ${listed(feedback.files)}`;
    case 'tests':
      return `nobody accepted that it alters what the tests demand: ${oneLine(describeFindings(feedback.findings), 600)}`;
    case 'unwanted':
      return listed(feedback.files.map(({ path, why }) => `${path} ${why}`));
    case 'elsewhere':
      return `changes to ${listed(feedback.places.flatMap(({ files }) => files))} were left in a stash or on another branch`;
    case 'ignored':
      return `git ignores ${listed(feedback.files)}, and nothing else has changed`;
    case 'restored':
      return 'its worktree was deleted, so uncommitted work may be lost';
    case 'review':
      return `the review asks for changes: ${oneLine(feedback.notes.map((note) => note.text).join(' '), 300)}`;
    case 'directed':
      return `changes were directed: ${oneLine(feedback.text, 300)}`;
    case 'instructions':
      return 'there are further instructions';
    case 'contract':
      return `it breaks its contract: ${oneLine(feedback.errors.join('; '), 300)}`;
    case 'check':
      return `its check is red: ${oneLine(feedback.report, 300)}`;
    case 'rejected':
      return `the user rejected it${feedback.reason ? `: ${oneLine(feedback.reason, 300)}` : ''}`;
  }
}

/** Tells an agent why its work was sent back, with all that it needs to fix it. */
export function explainFeedback(feedback: Feedback): string {
  switch (feedback.kind) {
    case 'failure':
      return paragraphs(
        explainFailure(feedback.failure),
        feedback.failure.stage === 'commit' &&
          'If a hook objects to the message, give a better one as `commitMessage` in `complete_task`.',
      );
    case 'conflict':
      return paragraphs(
        `The work conflicts with work that has landed since, in ${listed(feedback.files, 50)}.`,
        feedback.failure && `Keeping both sides was tried, and did not pass. ${explainFailure(feedback.failure)}`,
      );
    case 'tests':
      return lines(
        'It alters what the tests demand, and the review did not accept that:',
        explainFindings(feedback.findings),
        'Make the code pass the tests as they were. If the task itself needs them changed, say why in your summary.',
      );
    case 'markers':
      return `Conflict markers are left in ${listed(feedback.files, 50)}.`;
    case 'unwanted':
      return lines(
        "These files can't land. Delete them, or take out what is named:",
        ...feedback.files.slice(0, 50).map(({ path, why }) => `- ${JSON.stringify(path)} ${why}.`),
      );
    case 'elsewhere':
      return lines(
        'Only what is in your folder is submitted, but you committed or stashed changes that are not:',
        ...feedback.places.map(
          ({ commit, branch, files }) =>
            `- ${commit.slice(0, 7)}, kept on the branch ${branch}, changes ${listed(files, 20)}.`,
        ),
        'Bring them back into your folder, or submit again if they are not meant to land.',
      );
    case 'ignored':
      return `Git ignores ${listed(feedback.files, 20)}, so that is no part of the work, and nothing else has changed. Move it or mend .gitignore; submit again if no change is meant.`;
    case 'restored':
      return 'Your folder was deleted while you worked. It is back with all that you had committed or staged; other changes are lost. Make them again, and submit once more.';
    case 'review':
      return paragraphs('The review asks for changes.', ...feedback.notes.map((note) => quote(note.by, note.text)));
    case 'directed':
      return paragraphs(
        `This was decided:\n${quote(feedback.by, feedback.text)}`,
        feedback.notes.length > 0 && 'The reviews are only advice; where they differ from that, it counts.',
        ...feedback.notes.map((note) => quote(note.by, note.text)),
      );
    case 'instructions':
      return 'There are further instructions.';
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
