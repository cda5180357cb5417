import type { Project } from '../core/base/project.ts';
import { gitSettings } from './settings.ts';

/** Returns the reason if a git bundle can't carry everything that a worker needs to check this commit out. */
export async function whyNotBundleable(project: Project, commit: string): Promise<string | undefined> {
  const { git } = await gitSettings(project);
  const [shallow, submodules, lfs] = await Promise.all([
    git.run(['rev-parse', '--is-shallow-repository']),
    git.hasPath(commit, '.gitmodules'),
    git.query(['grep', '-q', 'filter=lfs', commit, '--', '*.gitattributes']),
  ]);
  if (shallow === 'true') return 'the repository is a shallow clone (git fetch --unshallow extraEnv that)';
  if (submodules) return 'the repository has submodules';
  return lfs === undefined ? undefined : 'the repository uses Git LFS';
}
