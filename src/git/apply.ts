import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../core/base/project.ts';
import { listed } from '../core/base/text.ts';
import { mergeTrees } from './merge.ts';
import { gitSettings } from './settings.ts';

// The only code that changes the user's checkout. The merge commit is made without touching the checkout, which is
// then fast-forwarded to it, because a fast-forward either succeeds whole or changes nothing.

export interface Refused {
  kind: 'refused';
  reason: string;
}

/** A commit that the user's branch can be fast-forwarded to. */
export interface Merge {
  kind: 'merge';
  how: 'fast-forward' | 'merge';
  commit: string;
  /** The user's HEAD, and the name of their branch, when it was made. */
  head: string;
  onto: string;
}

/** The file that git keeps in its folder while each kind of command is unfinished. */
const UNFINISHED_COMMANDS = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

export const refused = (reason: string): Refused => ({ kind: 'refused', reason });

/** The commit and the branch that the user has checked out, or why nothing can be merged there now. */
export async function currentPosition(project: Project): Promise<Pick<Merge, 'head' | 'onto'> | Refused> {
  const { git, gitDir } = await gitSettings(project);
  const [head, onto] = await Promise.all([git.commitOf('HEAD'), git.run(['branch', '--show-current'])]);
  if (!head) return refused('Your current branch has no commits. Switch to the one that should get the work.');
  const busy = Object.entries(UNFINISHED_COMMANDS).find(([file]) => existsSync(join(gitDir, file)))?.[1];
  if (busy) return refused(`You are in the middle of a ${busy}. Finish or abort it, then apply again.`);
  return { head, onto: onto || 'HEAD' };
}

/** Makes the merge of a branch with the user's HEAD. No ref and no file is changed. */
export async function mergeAside(
  project: Project,
  branch: string,
  message: string,
): Promise<Merge | Refused | { kind: 'nothing' } | { kind: 'conflict'; files: string[]; onto: string }> {
  const { git, signsCommits } = await gitSettings(project);
  const [position, tip] = await Promise.all([currentPosition(project), git.commitOf(`refs/heads/${branch}`)]);
  if (!tip) return refused(`The branch ${branch} is gone.`);
  if ('reason' in position) return position;
  const { head } = position;
  if (await git.contains(head, tip)) return { kind: 'nothing' };
  if (await git.contains(tip, head)) return { kind: 'merge', how: 'fast-forward', commit: tip, ...position };

  const { tree, clean, conflicts } = await mergeTrees(git, head, tip);
  if (!clean) return { kind: 'conflict', files: conflicts, onto: position.onto };
  const commit = await git.run(['commit-tree', tree, '-p', head, '-p', tip, ...(signsCommits ? ['-S'] : [])], message);
  return { kind: 'merge', how: 'merge', commit, ...position };
}

/** Moves the user's checkout to the merge. Returns a refusal, and changes nothing, if that can't be done safely. */
export async function fastForward(project: Project, { commit, head, onto }: Merge): Promise<Refused | undefined> {
  const { git } = await gitSettings(project);
  const position = await currentPosition(project);
  if ('reason' in position) return position;
  if (position.head !== head || position.onto !== onto)
    return refused('Your checkout moved to another commit or branch while the merge was checked. Apply again.');
  const { code, stderr } = await git.tryRun(['merge', '--ff-only', '--no-autostash', '--no-overwrite-ignore', commit]);
  if (code === 0) return undefined;
  const files = Array.from(stderr.matchAll(/^\t(.+)$/gm), (match) => match[1] ?? '');
  if (files.length === 0) return refused(`Git says: ${stderr.trim()}`);
  return refused(`It would overwrite your changes to ${listed(files)}. Commit, stash or move them, then apply again.`);
}
