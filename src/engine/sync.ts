import { InputError } from '../core/base/errors.ts';
import { oneLine } from '../core/base/text.ts';
import type { BaseTip } from '../core/rules/sync.ts';
import { beginSync } from '../core/rules/sync.ts';
import type { Run } from '../core/state/run.ts';
import { isFinished } from '../core/state/run.ts';
import { commitNamed } from '../git/repository.ts';
import { gitSettings } from '../git/settings.ts';
import { assertHasBranch } from './has-branch.ts';
import { refreshHead } from './refresh.ts';
import type { RunRegistry } from './run-registry.ts';

export interface BaseStatus extends BaseTip {
  /** How many of its commits the run's branch lacks. It is 0 too once the base holds all of the run's work. */
  ahead: number;
}

/**
 * Where the run's base branch is now. `from` names another one. A run that began on no branch is compared with what is
 * checked out.
 */
export async function baseStatus(run: Run, from?: string): Promise<BaseStatus> {
  assertHasBranch(run);
  const { git } = await gitSettings(run.project);
  const ref = from ?? run.baseRef ?? ((await git.run(['branch', '--show-current'])) || 'HEAD');
  const name = ref.replace(/^refs\/(heads|remotes)\//, '');
  const commit = await commitNamed(git, ref);
  if (!commit) throw new InputError(`There is no branch "${oneLine(name, 200)}". Name the one to merge with --from.`);
  const isApplied = run.head !== run.base && isFinished(run) && (await git.contains(commit, run.head));
  const ahead = isApplied ? 0 : Number(await git.run(['rev-list', '--count', commit, '--not', run.head, '--']));
  if (ahead > 0 && (await git.query(['merge-base', commit, run.head])) === undefined) {
    throw new InputError(`${name} has no history in common with the run's branch.`);
  }
  return { name, commit, ahead };
}

/** Records the task that merges the base branch into the run's, if that has moved. It starts nothing. */
export async function requestSync(runs: RunRegistry, runId: string, from?: string): Promise<BaseStatus> {
  await refreshHead(runs, runId);
  const base = await baseStatus(runs.recorder(runId).run, from);
  const { run } = runs.recorder(runId);
  if (run.closing) throw new InputError(`Run ${runId} is running its last hooks. Try again when it has finished.`);
  if (base.ahead > 0) runs.record(runId, beginSync(run, base));
  return base;
}
