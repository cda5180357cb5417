import { spawnSync } from 'node:child_process';
import type { Project } from '../core/base/project.ts';
import { gitSettings } from './settings.ts';

const PLAIN_DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-relative', '--find-renames'];

/** Prints a diff with the user's own pager and colours. Returns whether git succeeded. */
export async function showDiff(project: Project, from: string, to: string, stat: boolean): Promise<boolean> {
  const { cwd, env } = (await gitSettings(project)).git;
  const args = [...PLAIN_DIFF, ...(stat ? ['--stat'] : []), from, to, '--'];
  const { status } = spawnSync('git', args, { cwd, env, stdio: 'inherit' });
  return !status;
}

/** Returns a patch whose format does not depend on the user's configuration. */
export async function readDiff(project: Project, from: string, to: string): Promise<string> {
  const { git } = await gitSettings(project);
  const format = ['--no-color', '--src-prefix=a/', '--dst-prefix=b/'];
  const patch = await git.run(['-c', 'core.quotePath=false', ...PLAIN_DIFF, ...format, from, to, '--']);
  return patch && `${patch}\n`;
}

/** The commits between which a task's change lies: as it landed, or else as it is on its branch. `at` names an earlier one. */
export async function rangeOfTask(
  project: Project,
  head: string,
  task: { commit?: string | null; earlierCommits?: string[]; branch: string },
  at?: string,
): Promise<{ from: string; to: string }> {
  const { git } = await gitSettings(project);
  const to = at ?? task.commit ?? (await git.commitOf(`refs/heads/${task.branch}`)) ?? head;
  const hasLanded = task.commit === to || (at !== undefined && task.earlierCommits?.includes(at));
  return {
    from: hasLanded ? await git.run(['rev-parse', `${to}^`]) : await git.run(['merge-base', head, to]),
    to,
  };
}
