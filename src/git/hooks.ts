import { existsSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type { Failure } from '../core/base/outcomes.ts';
import { setTaskBranch } from './branches.ts';
import { copyInto } from './copies.ts';
import { commitTree } from './merge.ts';
import type { Worktree } from './worktree.ts';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

/** Runs `git commit` as the user would, with that message on stdin. */
export type HookedCommit = (argv: string[], message: string) => Promise<Failure | undefined>;

const hasCommitHooks = (dir: string) => COMMIT_HOOKS.some((hook) => existsSync(join(dir, hook)));

/**
 * The folder of the hooks that a task's commit must pass, if there are any. The user's come first, whatever has been
 * configured in the worktree. Where they have none, those count that set-up has installed there.
 */
export async function findCommitHooks(tree: Worktree): Promise<string | undefined> {
  const users = await tree.git.hooksDir();
  const inside = relative(tree.root, users);
  // A hooks folder that git does not track, as Husky's, is brought from the user's checkout.
  if (!existsSync(users) && !inside.startsWith('..') && !isAbsolute(inside)) {
    await copyInto(tree, { patterns: [`${inside}/**`], subdir: '', replaceDeleted: true });
  }
  if (hasCommitHooks(users)) return users;
  const installed = tree.record.setupKey && (await tree.repository.git.hooksDir());
  return installed && hasCommitHooks(installed) ? installed : undefined;
}

export interface HookedWork {
  hooksDir: string;
  branch: string;
  base: string;
  message: string;
}

/**
 * Puts saved work through the hooks. They look at what is staged, so the task's whole change is staged anew on its
 * base, whoever committed its parts. What they accept, with their edits, becomes the tip of the task's branch.
 */
export async function passHooks(tree: Worktree, { hooksDir, branch, base, message }: HookedWork, run: HookedCommit) {
  const { git, repository } = tree;
  const saved = tree.record.commit;
  tree.showAgent(base);
  try {
    const commit = ['commit', '--no-gpg-sign', '--allow-empty', '--cleanup=whitespace', '--file=-'];
    const failure = await run(['git', '-c', `core.hooksPath=${hooksDir}`, ...commit], message);
    if (failure) return failure;
    const accepted = await repository.git.run(['rev-parse', '--verify', 'HEAD']);
    await repository.send([accepted]);
    const words = await git.run(['log', '-1', '--no-show-signature', '--format=%B', accepted, '--']);
    const tip = await commitTree(git, `${accepted}^{tree}`, [saved], `${words.trimEnd()}\n`);
    await setTaskBranch(tree.habits.git, branch, tip, saved);
    await tree.readIndex(tip);
    tree.note({ commit: tip });
    return undefined;
  } finally {
    tree.showAgent(tree.record.commit);
  }
}
