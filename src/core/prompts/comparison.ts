import { lines, listed, paragraphs, plural, quote } from '../base/text.ts';
import type { Job } from '../state/agent.ts';
import { instructionsOf, submissionOf } from '../state/attempt.ts';
import { type Comparison, labelOf } from '../state/candidates.ts';
import { type Run, taskOf } from '../state/run.ts';
import type { Statement } from '../state/submission.ts';
import type { Task } from '../state/task.ts';
import { evidenceForReviewer } from './evidence.ts';
import { setupNote, taskStatement } from './tasks.ts';

function describeEntry(run: Run, { entries }: Comparison, index: number, shared: Statement[]): string | undefined {
  const entry = entries[index];
  if (!entry) return undefined;
  const candidate = taskOf(run, entry.taskId);
  const commit = entry.anonymous.slice(0, 12);
  const own = instructionsOf(candidate).filter((each) => !shared.includes(each));
  const { summary = '', work } = submissionOf(candidate) ?? {};
  const labels = (ids: string[]) =>
    listed(entries.flatMap(({ taskId }, at) => (ids.includes(taskId) ? labelOf(at) : [])));
  return paragraphs(
    `## Candidate ${labelOf(index)}`,
    lines(
      `\`git diff ${commit}^ ${commit}\` shows it: ${plural(entry.lines, 'line')} in ${listed(work?.files ?? [], 40) || 'no file'}.`,
      entry.passes.length > 0 && `It passes the tests of ${labels(entry.passes)}.`,
      entry.fails.length > 0 && `It fails the tests of ${labels(entry.fails)}.`,
    ),
    ...own.map(({ by, text }) => `Its author alone was told:\n${quote(by, text)}`),
    quote(`the author of ${labelOf(index)}`, summary),
    evidenceForReviewer(run, candidate),
  );
}

/** Asks a reviewer to choose among candidates. It names neither their authors nor their models. */
export function comparisonPrompt(run: Run, task: Task, job: Job, comparison: Comparison): string {
  const { entries } = comparison;
  const instructions = instructionsOf(task);
  return paragraphs(
    `# Review of task ${task.id}: choose among ${entries.length} candidates`,
    taskStatement(task),
    ...instructions.map(({ by, text }) => `Their authors were also told:\n${quote(by, text)}`),
    'They were written apart, and your folder holds the code before any of them. Failing the tests of another may show ' +
      'a fault, or only that those tests assume names which the task does not fix.',
    ...entries.map((_, index) => describeEntry(run, comparison, index, instructions)),
    setupNote(job),
    'Change nothing. Call `submit_review` with the letter of the best one as `candidate`. The verdict, the criteria and ' +
      'the feedback are about that one alone, since its author has not seen the others. Then end your turn.',
  );
}
