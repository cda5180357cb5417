import { InputError } from '../../core/errors.ts';
import { lines, oneLine } from '../../core/text.ts';
import { findProject } from '../../git/repository.ts';
import { applyBranch, readDiff, showDiff } from '../../git/result.ts';
import { answer, type JsonFlag, note } from '../output.ts';
import { reportOn } from './inspect.ts';

async function branchedReport(named: string | undefined) {
  const report = await reportOn(named);
  if (report.kind !== 'workflow') return report;
  throw new InputError(`Run ${report.runId} is a workflow, so it has no branch. Its results are in ${report.runDir}`);
}

export async function diff(named: string | undefined, flags: JsonFlag & { stat?: boolean }): Promise<number> {
  const report = await branchedReport(named);
  const project = await findProject(report.project);
  const { runId, branch, base, head } = report;
  if (report.head === report.base) note(`Nothing has landed in run ${report.runId}.`);
  if (!flags.json) return (await showDiff(project, base, head, flags.stat === true)) ? 0 : 1;
  answer(flags, { runId, branch, base, head, diff: await readDiff(project, base, head) }, '');
  return 0;
}

export async function apply(named: string | undefined, flags: JsonFlag): Promise<number> {
  const report = await branchedReport(named);
  const project = await findProject(report.project);
  const result = await applyBranch(project, report.branch, `Merge ${report.branch}: ${oneLine(report.task, 60)}`);
  const missing = report.tasks.filter(({ status }) => !['done', 'skipped', 'cancelled'].includes(status)).length;
  const document = { runId: report.runId, branch: report.branch, applied: result.kind === 'applied', ...result };

  if (result.kind === 'refused') {
    note(`Nothing was changed. ${result.reason}`);
    if (flags.json) answer(flags, document, '');
    return 1;
  }
  const text =
    result.kind === 'nothing'
      ? `Your branch already has everything on ${report.branch}.`
      : lines(
          `Applied ${report.branch} to ${result.onto} in ${project.root} (${result.how}).`,
          result.how === 'merge' && 'Your branch had moved on, and the checks have not run on this merge.',
          missing > 0 && `${missing} of its ${report.tasks.length} tasks had not landed.`,
          ['unchecked', 'red'].includes(report.checks.status) && `The run's branch is ${report.checks.status}.`,
        );
  answer(flags, document, text);
  return 0;
}
