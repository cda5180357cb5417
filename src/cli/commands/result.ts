import { InputError } from '../../core/base/errors.ts';
import { oneLine } from '../../core/base/text.ts';
import { rangeOfTask, readDiff, showDiff } from '../../git/diff.ts';
import { findProject } from '../../git/repository.ts';
import { holderOfWork } from '../../views/candidates.ts';
import type { Report } from '../../views/report.ts';
import { type JsonFlag, note, printResult } from '../output.ts';
import { reportOn } from './inspect.ts';

export function requireBranch(report: Report): Report {
  if (report.kind !== 'workflow') return report;
  throw new InputError(`Run ${report.runId} is a workflow, so it has no branch. Its results are in ${report.runDir}`);
}

/** The task, or the candidate, with that id. */
function workNamed(
  { tasks }: Report,
  id: string,
): { commit?: string | null; earlierCommits?: string[]; branch: string } {
  const holder = holderOfWork(tasks, id);
  const found = [...tasks, ...tasks.flatMap(({ candidates }) => candidates ?? [])].find((each) => each.id === holder);
  if (!found) throw new InputError(`There is no task "${oneLine(id, 100)}". \`status\` lists them.`);
  if (!found.branch) throw new InputError(`${id} has not started, so it has no changes.`);
  return { ...found, branch: found.branch };
}

export async function diff(
  named: string | undefined,
  flags: JsonFlag & { stat?: boolean; task?: string },
): Promise<number> {
  const report = requireBranch(await reportOn(named));
  const project = await findProject(report.project);
  const task = flags.task === undefined ? undefined : workNamed(report, flags.task);
  const { from: base, to: head } = task
    ? await rangeOfTask(project, report.head, task)
    : { from: report.syncedTo ?? report.base, to: report.head };
  if (!task && report.head === report.base) note(`Nothing has landed in run ${report.runId}.`);
  for (const commit of task?.earlierCommits ?? [])
    note(`This leaves out what it had landed before it was reopened: git show ${commit.slice(0, 12)}`);
  if (!flags.json) return (await showDiff(project, base, head, flags.stat === true)) ? 0 : 1;
  const { branch } = task ?? report;
  printResult(flags, { runId: report.runId, branch, base, head, diff: await readDiff(project, base, head) }, '');
  return 0;
}
