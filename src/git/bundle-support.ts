import type { Project } from '../core/base/project.ts';
import { gitSettings } from './settings.ts';

/** Why a bundle could not carry all that work on this commit needs, if it could not. */
export async function whyNotBundleable(project: Project, commit: string): Promise<string | undefined> {
  const { git } = await gitSettings(project);
  const [shallow, submodules, lfs] = await Promise.all([
    git.run(['rev-parse', '--is-shallow-repository']),
    git.hasPath(commit, '.gitmodules'),
    git.ask(['grep', '-q', 'filter=lfs', commit, '--', '*.gitattributes']),
  ]);
  if (shallow === 'true') return 'the repository is a shallow clone (git fetch --unshallow mends that)';
  if (submodules) return 'the repository has submodules';
  return lfs === undefined ? undefined : 'the repository uses Git LFS';
}
