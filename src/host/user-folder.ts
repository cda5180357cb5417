import type { Prepared } from '../core/base/outcomes.ts';
import { listed } from '../core/base/text.ts';
import { saveAndErase } from '../git/save.ts';
import { distrustAgents, mergeInPlace, uncommittedFiles } from '../git/take-over.ts';
import type { Worktree } from '../git/worktree.ts';
import type { Host, Place, Setup } from './host.ts';
import type { WorkspaceAccess } from './setup.ts';

const PREFIX = 'yours.';

/** The name of the worktree in which the user works on that task branch. No agent has ever been in it. */
export const userFolderName = (branch: string): string => PREFIX + branch.slice(branch.lastIndexOf('/') + 1);

export const isUserFolder = (name: string): boolean => name.startsWith(PREFIX);

export interface HandOver {
  branch: string;
  head: string;
  /** Whether `head` is merged into a folder that the user has already. Otherwise such a folder is left as it is. */
  merge: boolean;
  setup: Setup;
}

const isWithUser = ({ isReady, record }: Worktree, branch: string) =>
  isReady && record.handedOver && record.branch === branch && !record.restored;

/** Gives the user a worktree on the task's branch, or brings the one that they have up to date. */
export async function handOver(
  workspaces: Pick<Host, 'prepare'> & WorkspaceAccess,
  place: Place,
  { branch, head, merge, setup }: HandOver,
  signal: AbortSignal,
): Promise<Prepared> {
  const kept = await workspaces.use(place, signal, async ({ tree }) => {
    if (!isWithUser(tree, branch)) {
      if (!tree.record.handedOver) return undefined;
      tree.updateRecord({ handedOver: false });
      // Otherwise a set-up that installs hooks would overwrite the user's.
      tree.repository.resetConfig();
      return undefined;
    }
    if (merge) {
      tree.updateRecord({ conflicts: undefined });
      await mergeInPlace(tree, branch, head);
    }
    return { conflicts: tree.record.conflicts ?? [] };
  });
  if (kept) return kept;

  const prepared = await workspaces.prepare(place, { kind: 'branch', branch, head }, setup, signal);
  await workspaces.use(place, signal, async ({ tree }) => {
    const installedHooks = await tree.repository.git.hooksDir();
    await distrustAgents(tree);
    tree.updateRecord({ handedOver: true, installedHooks });
  });
  return prepared;
}

/** The user may still have the folder open, so it is removed only if they have committed everything. */
export async function eraseUnlessEdited(tree: Worktree): Promise<void> {
  const files = await uncommittedFiles(tree);
  if (files.length > 0) throw new Error(`it holds your uncommitted changes to ${listed(files)}`);
  await saveAndErase(tree);
}
