import { spawnSync } from 'node:child_process';
import type { Project } from '../core/base/project.ts';
import { gitSettings } from './settings.ts';

const PLAIN_DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-relative', '--find-renames'];

/** With the user's own pager and colours. */
export async function showDiff(project: Project, from: string, to: string, stat: boolean): Promise<boolean> {
  const { cwd, env } = (await gitSettings(project)).git;
  return !spawnSync('git', [...PLAIN_DIFF, ...(stat ? ['--stat'] : []), from, to, '--'], { cwd, env, stdio: 'inherit' })
    .status;
}

export async function readDiff(project: Project, from: string, to: string): Promise<string> {
  const { git } = await gitSettings(project);
  const look = ['--no-color', '--src-prefix=a/', '--dst-prefix=b/'];
  const patch = await git.run(['-c', 'core.quotePath=false', ...PLAIN_DIFF, ...look, from, to, '--']);
  return patch && `${patch}\n`;
}
