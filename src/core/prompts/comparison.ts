import { lines, listed, paragraphs, plural, quote } from '../base/text.ts';
import type { Job } from '../state/agent.ts';
import { instructionsOf, submissionOf } from '../state/attempt.ts';
import { type Comparison, labelOf } from '../state/candidates.ts';
import { type Run, taskOf } from '../state/run.ts';
import type { Task } from '../state/task.ts';
import { evidenceForReviewer } from './evidence.ts';
import { setupNote, taskStatement } from './jobs.ts';

function describeEntry(run: Run, { base, entries }: Comparison, index: number): string | undefined {
  const entry = entries[index];
  if (!entry) return undefined;
  const candidate = taskOf(run, entry.taskId);
  const { summary = '', work } = submissionOf(candidate) ?? {};
  const labels = (ids: string[]) =>
    listed(entries.flatMap(({ taskId }, at) => (ids.includes(taskId) ? labelOf(at) : [])));
  return paragraphs(
    `## Candidate ${labelOf(index)}`,
    lines(
      `\`git diff ${base.slice(0, 12)} ${entry.anonymous.slice(0, 12)}\` shows it: ${plural(entry.lines, 'line')} in ${listed(work?.files ?? [], 40) || 'no file'}.`,
      entry.passes.length > 0 && `It passes the tests of ${labels(entry.passes)}.`,
      entry.fails.length > 0 && `It fails the tests of ${labels(entry.fails)}.`,
    ),
    quote(`the author of ${labelOf(index)}`, summary),
    evidenceForReviewer(run, candidate),
  );
}

/** Asks a reviewer to choose among candidates. It names neither their authors nor their models. */
export function comparisonPrompt(run: Run, task: Task, job: Job, comparison: Comparison): string {
  const { entries } = comparison;
  const instructions = entries.slice(0, 1).flatMap(({ taskId }) => instructionsOf(taskOf(run, taskId)));
  return paragraphs(
    `# Review of task ${task.id}: choose among ${entries.length} candidates`,
    taskStatement(task),
    ...instructions.map(({ by, text }) => `Their authors were also told:\n${quote(by, text)}`),
    'They were written apart, and your folder holds the code before any of them. Failing the tests of another may show ' +
      'a fault, or only that those tests assume names which the task does not fix.',
    ...entries.map((_, index) => describeEntry(run, comparison, index)),
    setupNote(job),
    'Change nothing. Call `submit_review` with the letter of the best one as `candidate`. The verdict, the criteria and ' +
      'the feedback are about that one alone, since its author has not seen the others. Then end your turn.',
  );
}
