import type { Job } from '../crew/agent.ts';
import { type Run, taskOf } from '../state.ts';
import type { Task } from '../tasks/task.ts';
import { clip, lines, listed, paragraphs, quote } from '../text.ts';
import { explainFailure, explainFeedback } from './feedback.ts';

/** The characters that all of a task's dependencies share for their summaries. */
const HANDOVER_CHARS = 60_000;

export const statement = (task: Task): string =>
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

function handover(run: Run, task: Task): string | false {
  const share = Math.floor(HANDOVER_CHARS / task.dependsOn.length);
  const notes = task.dependsOn.map((id) => {
    const { phase, summary, output, agentId, starts, title } = taskOf(run, id);
    if (phase !== 'done') return `${id}: ${phase === 'skipped' ? 'skipped' : 'not landed'}, so its work is not here.`;
    if (starts === 0) return `${id}, done earlier:\n${quote('user', title)}`;
    return `${id}:\n${quote(agentId ?? 'its author', clip(paragraphs(summary, output), share))}`;
  });
  return notes.length > 0 && paragraphs('It builds on these tasks, whose work is in your folder.', ...notes);
}

export const checksLine = (run: Run): string =>
  run.checks.commands.length > 0
    ? `Work lands only when these pass on the merged tree: ${run.checks.commands.map((check) => `\`${check}\``).join(', ')}.`
    : 'The project has no checks yet.';

export const setupNote = ({ prepared }: Job): string | undefined =>
  prepared?.setupFailure && `Your folder may not be ready to build. ${explainFailure(prepared.setupFailure)}`;

export function workPrompt(run: Run, task: Task, job: Job): string {
  const conflicts = job.prepared?.conflicts ?? [];
  return paragraphs(
    `# Task ${task.id}${task.attempt > 1 ? `, attempt ${task.attempt}` : ''}`,
    task.feedback && `The work was sent back. ${explainFeedback(task.feedback)}`,
    !!task.work?.unclaimed?.length &&
      `These changed files were left out, since nobody had locked them. Lock those that are yours: ${listed(task.work.unclaimed, 30)}.`,
    task.starts > 1 && "Your folder holds the work so far, with the run's branch merged into it.",
    conflicts.length > 0 &&
      `Resolve the conflict markers in ${listed(conflicts, 50)}, keeping what both sides meant to do.`,
    task.instructions && `Further instructions:\n${quote(task.instructions.by, task.instructions.text)}`,
    statement(task),
    handover(run, task),
    setupNote(job),
    run.prd?.tracked && `Leave ${JSON.stringify(run.prd.tracked)} as it is: the story is marked there when it lands.`,
    `${checksLine(run)} When you have finished, call \`complete_task\` with a summary for those who build on your ` +
      'work, and end your turn; your folder is then committed for you. If it can\'t be done, call it with status "failed" and say why.',
  );
}

export function reviewPrompt(task: Task, job: Job): string {
  return paragraphs(
    `# Review of task ${task.id}${task.attempt > 1 ? `, attempt ${task.attempt}` : ''}`,
    statement(task),
    `Its author says:\n${quote(task.agentId ?? 'its author', task.summary ?? '')}`,
    task.feedback?.kind === 'review' && `This answers an earlier review. ${explainFeedback(task.feedback)}`,
    task.feedback?.kind === 'directed' && `Its author was told:\n${quote(task.feedback.by, task.feedback.text)}`,
    task.focus && `Look at this above all:\n${quote(task.focus.by, task.focus.text)}`,
    task.work &&
      `Your folder holds the work. \`git diff ${task.work.base.slice(0, 12)} ${task.work.commit.slice(0, 12)}\` shows it: ${listed(task.work.files, 40) || 'no file has changed'}.`,
    setupNote(job),
    'Change nothing. The checks run after you, so leave to them what they can find. Call `submit_review`, marking ' +
      'each numbered criterion, and end your turn. Request changes only for what must change before this lands.',
  );
}
