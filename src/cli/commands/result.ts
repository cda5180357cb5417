import { InputError } from '../../core/base/errors.ts';
import { readDiff, showDiff } from '../../git/diff.ts';
import { findProject } from '../../git/repository.ts';
import type { Report } from '../../views/report.ts';
import { type JsonFlag, note, printResult } from '../output.ts';
import { reportOn } from './inspect.ts';

export function requireBranch(report: Report): Report {
  if (report.kind !== 'workflow') return report;
  throw new InputError(`Run ${report.runId} is a workflow, so it has no branch. Its results are in ${report.runDir}`);
}

export async function diff(named: string | undefined, flags: JsonFlag & { stat?: boolean }): Promise<number> {
  const report = requireBranch(await reportOn(named));
  const project = await findProject(report.project);
  const { runId, branch, head } = report;
  const base = report.syncedTo ?? report.base;
  if (report.head === report.base) note(`Nothing has landed in run ${report.runId}.`);
  if (!flags.json) return (await showDiff(project, base, head, flags.stat === true)) ? 0 : 1;
  printResult(flags, { runId, branch, base, head, diff: await readDiff(project, base, head) }, '');
  return 0;
}
