import { lines, oneLine } from '../../core/text.ts';
import { openRepository } from '../../git/repository.ts';
import { applyBranch, showDiff } from '../../git/result.ts';
import { answer, hasColor, type JsonFlag, note } from '../output.ts';
import { reportOn } from './inspect.ts';

export async function diff(named: string | undefined, flags: { stat?: boolean }): Promise<void> {
  const report = await reportOn(named);
  const { project } = await openRepository(report.project);
  const look = { stat: flags.stat, color: hasColor(process.stdout) };
  if (report.head === report.base) note(`Nothing has landed in run ${report.runId}.`);
  await showDiff(project, report.base, report.branch, look);
}

export async function apply(named: string | undefined, flags: JsonFlag): Promise<number> {
  const report = await reportOn(named);
  const { project } = await openRepository(report.project);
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
