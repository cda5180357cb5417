import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Project } from '../core/base/project.ts';
import type { SandboxSettings } from '../core/base/sandbox.ts';
import { gitSettings } from '../git/settings.ts';
import type { Confinement } from '../processes/sandbox/sandbox.ts';
import type { Folders } from './folders.ts';
import type { Place } from './host.ts';

/** The user's checkout, its git folder, and the files and hooks that git is configured to use there. */
export async function usersGitPaths({ root, gitDir }: Project): Promise<string[]> {
  if (!gitDir) return [root];
  const { configFiles, hooksPath } = await gitSettings({ root });
  // The project may be a linked worktree of another checkout.
  const mainCheckout = basename(gitDir) === '.git' ? [dirname(gitDir)] : [];
  const hooks = hooksPath && isAbsolute(hooksPath) ? [hooksPath] : [];
  return [root, gitDir, ...mainCheckout, ...configFiles, ...hooks];
}

/**
 * What a process in that place may write and read. Of the worktree's data it gets its git folder, tools and caches. Our
 * index and our record stay hidden, since we act on them outside the sandbox.
 */
export async function confinementOf(place: Place, settings: SandboxSettings, folders: Folders): Promise<Confinement> {
  const { root, dataDir } = folders.locationOf(place);
  return {
    settings,
    writable: [root, ...['git', 'tools', 'cache'].map((name) => join(dataDir, name))],
    readOnly: [...(await usersGitPaths(place.project)), ...folders.readableBy(place)],
  };
}
