// What a task's author and its reviewers are told about it.
import { clip, lines, listed, oneLine, paragraphs, quote } from '../base/text.ts';
import type { Job } from '../state/agent.ts';
import {
  attemptNumber,
  countedAttempts,
  currentAttempt,
  feedbackOf,
  instructionsOf,
  openFindings,
  reviewRoundOf,
  submissionOf,
  workOf,
} from '../state/attempt.ts';
import { publicId } from '../state/candidates.ts';
import { hasJustEscalated } from '../state/ladder.ts';
import { type Run, taskOf } from '../state/run.ts';
import { type Statement, userWordsIn } from '../state/submission.ts';
import type { Task } from '../state/task.ts';
import { evidenceForReviewer, explainFindings } from './evidence.ts';
import { describeFeedback, explainFailure, explainFeedback } from './feedback.ts';

/** The maximum total length of the summaries of a task's dependencies in its prompt. */
const MAX_DEPENDENCY_CHARS = 60_000;
const MAX_EARLIER_ATTEMPTS = 6;

/** Quotes the task as it was written: its title, description, acceptance criteria and files. */
export const taskStatement = (task: Task): string =>
  quote(
    task.by,
    paragraphs(
      !task.description.startsWith(task.title.replace(/…$/, '')) && task.title,
      task.description,
      task.acceptance.length > 0 &&
        lines('Acceptance criteria:', ...task.acceptance.map((text, i) => `${i + 1}. ${text}`)),
      task.files.length > 0 && `Files: ${task.files.join(', ')}`,
    ),
  );

function dependencySummaries(run: Run, task: Task): string | false {
  const charsPerDependency = Math.floor(MAX_DEPENDENCY_CHARS / task.dependsOn.length);
  const notes = task.dependsOn.map((id) => {
    const dependency = taskOf(run, id);
    const { phase, agentId, starts, title } = dependency;
    const { summary, output } = submissionOf(dependency) ?? {};
    if (phase !== 'done') return `${id}: ${phase === 'skipped' ? 'skipped' : 'not landed'}, so its work is not here.`;
    if (starts === 0) return `${id}, done earlier:\n${quote('user', title)}`;
    return `${id}:\n${quote(agentId ?? 'its author', clip(paragraphs(summary, output), charsPerDependency))}`;
  });
  return notes.length > 0 && paragraphs('It builds on these tasks, whose work is in your folder.', ...notes);
}

export const checksLine = (run: Run): string =>
  run.checks.commands.length > 0
    ? `Work lands only when these pass on the merged tree: ${run.checks.commands.map((check) => `\`${check}\``).join(', ')}.`
    : 'The project has no checks yet.';

export const setupNote = ({ prepared }: Job): string | undefined =>
  prepared?.setupFailure && `Your folder may not be ready to build. ${explainFailure(prepared.setupFailure)}`;

/** A file that git ignores is in the author's folder but not in the checks', which the author could not guess. */
function ignoredNote(task: Task): string | undefined {
  const work = workOf(task);
  if (feedbackOf(task)?.kind !== 'failure' || !work?.ignored?.length) return undefined;
  return (
    `Git ignores these paths in your folder, so the checks, which run in a fresh clone, did not see them: ${listed(work.ignored, 50)}. ` +
    'If one is a part of the work, mend .gitignore or add it with `git add --force`.'
  );
}

function droppedNote(task: Task): string | false {
  const dropped = workOf(task)?.dropped ?? [];
  return (
    dropped.length > 0 &&
    `Before its author resolved a conflict, the work also changed ${listed(dropped, 40)}. Make sure that nothing was thrown away.`
  );
}

const attemptSuffix = (task: Task) => (attemptNumber(task) > 1 ? `, attempt ${attemptNumber(task)}` : '');

export const authorSummary = (task: Task): string =>
  `Its author says:\n${quote(task.agentId ?? 'its author', submissionOf(task)?.summary ?? '')}`;

function workNote(task: Task): string | undefined {
  const work = workOf(task);
  if (!work) return undefined;
  if (work.files.length === 0) {
    return 'The work is empty: no file has changed. Approve only if the task truly needs no change, for the reason that its author gives.';
  }
  if (work.sinceApproval) {
    return `This work was approved, and its author then had to merge or mend it. Review only what differs from the approved change:\n${quote('the difference', work.sinceApproval)}`;
  }
  return `Your folder holds the work. \`git diff ${work.base.slice(0, 12)} ${work.commit.slice(0, 12)}\` shows it: ${listed(work.files, 40)}.`;
}

/** Asks the lead whether a task may change nothing. It is used when the task has no reviewer. */
export function noChangePrompt(task: Task): string {
  const feedback = feedbackOf(task);
  return paragraphs(
    `# Task ${task.id} was submitted with no change`,
    taskStatement(task),
    authorSummary(task),
    feedback && `It had been sent back, because ${describeFeedback(feedback)}.`,
    droppedNote(task),
    'If it needs a change, call `retry_task` with instructions. ' +
      (attemptNumber(task) === 1
        ? 'If it truly needs none, end your turn, and it is done.'
        : 'If it truly needs none, use the command `accept_no_change { taskId }`. Otherwise the user is asked.'),
  );
}

export const instructionsPrompt = ({ by, text }: Statement): string => `Further instructions:\n${quote(by, text)}`;

/** Tells a worker that has no task in hand what becomes of a change that a message asks for. */
export function talkPrompt(run: Run, { editing }: Job): string | undefined {
  if (!editing)
    return run.shared
      ? 'You have no task in hand, so change no file. If a message asks for a change, pass it to the lead with the command `agent_message`.'
      : undefined;
  const folder =
    editing.taskId === undefined ? "the run's branch" : `your work on ${editing.taskId}, which has not landed yet`;
  return `Your folder holds ${folder}. If a message asks for a change, make it there and say what you did: it is then checked and lands like any work. Otherwise leave the files as they are.`;
}

/** The instructions of earlier attempts, with the user's reasons for sending those back. The latest feedback is told apart. */
function earlierWords(task: Task): Statement[] {
  return countedAttempts(task)
    .slice(0, -1)
    .flatMap(({ instructions, feedback }) => {
      const reason = feedback && feedback !== feedbackOf(task) ? userWordsIn(feedback) : undefined;
      return reason ? [...instructions, reason] : instructions;
    });
}

/** Tells the model that takes a task over what the one before it has tried. */
function earlierAttempts({ attempts }: Task): string {
  const accounts = attempts.slice(0, -1).map(({ submissions, feedback }, index) => {
    const summary = oneLine(submissions.at(-1)?.summary ?? '', 500) || 'No summary was given.';
    return lines(
      `Attempt ${index + 1}: ${summary}`,
      feedback && `Sent back: ${oneLine(describeFeedback(feedback), 500)}`,
    );
  });
  return lines(
    'You take this task over from an agent that could not finish it. Keep of its work only what is right. It tried this:',
    quote('the earlier attempts', lines(...accounts.slice(-MAX_EARLIER_ATTEMPTS))),
  );
}

/** Describes a task to its author. `note` is a paragraph that the kind of run adds. */
export function workPrompt(run: Run, task: Task, job: Job, note?: string): string {
  const feedback = feedbackOf(task);
  const findings = openFindings(task);
  const unclaimed = workOf(task)?.unclaimed ?? [];
  const conflicts = job.prepared?.conflicts ?? [];
  // All that was said comes in the order in which it was said.
  const latest = currentAttempt(task).instructions;
  return paragraphs(
    `# Task ${publicId(task)}${attemptSuffix(task)}`,
    hasJustEscalated(task) && earlierAttempts(task),
    ...earlierWords(task).map(instructionsPrompt),
    feedback && `The work was sent back. ${explainFeedback(feedback)}`,
    ignoredNote(task),
    feedback?.kind !== 'tests' &&
      findings.length > 0 &&
      `The work also alters what the tests demand:\n${explainFindings(findings)}`,
    unclaimed.length > 0 &&
      `These changed files were left out, since nobody had locked them. Lock those that are yours: ${listed(unclaimed, 30)}.`,
    task.starts > 1 && "Your folder holds the work so far, with the run's branch merged into it.",
    conflicts.length > 0 &&
      `Resolve the conflict markers in ${listed(conflicts, 50)}, keeping what both sides meant to do.`,
    ...latest.map(instructionsPrompt),
    taskStatement(task),
    dependencySummaries(run, task),
    setupNote(job),
    note,
    `${checksLine(run)} When you have finished, call \`complete_task\` with a summary for those who build on your ` +
      'work, and end your turn; your folder is then committed for you. If it can\'t be done, call it with status "failed" and say why: that is better than bending a test.',
  );
}

/** Describes submitted work to a reviewer, with all that its author was told. */
export function reviewPrompt(run: Run, task: Task, job: Job): string {
  const feedback = feedbackOf(task);
  const focus = reviewRoundOf(task)?.focus;
  return paragraphs(
    `# Review of task ${task.id}${attemptSuffix(task)}`,
    taskStatement(task),
    authorSummary(task),
    feedback?.kind === 'review' && `This answers an earlier review. ${explainFeedback(feedback)}`,
    feedback?.kind === 'directed' && `Its author was told:\n${quote(feedback.by, feedback.text)}`,
    ...instructionsOf(task).map(({ by, text }) => `Its author was also told:\n${quote(by, text)}`),
    focus && `Look at this above all:\n${quote(focus.by, focus.text)}`,
    workNote(task),
    droppedNote(task),
    evidenceForReviewer(run, task),
    setupNote(job),
    'Change nothing. Call `submit_review`, marking ' +
      'each numbered criterion, and end your turn. Request changes only for what must change before this lands.',
  );
}
