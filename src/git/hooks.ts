import { existsSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import type { Failure } from '../core/base/outcomes.ts';
import { setTaskBranch } from './branches.ts';
import { copyInto } from './copies.ts';
import { pathInside } from './files.ts';
import { commitTree } from './merge.ts';
import type { Worktree } from './worktree.ts';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

/** Runs `git commit` as the user would, with that message on stdin. */
export type CommitRunner = (argv: string[], message: string) => Promise<Failure | undefined>;

const hasCommitHooks = (dir: string) => COMMIT_HOOKS.some((hook) => existsSync(join(dir, hook)));

/** The folder that holds the user's hooks for this worktree. A relative `core.hooksPath` names one in each checkout. */
async function userHooksDir(tree: Worktree): Promise<string> {
  const { root, gitDir } = tree.project;
  const { hooksPath } = tree.settings;
  if (hooksPath === undefined) return join(gitDir, 'hooks');
  const path = isAbsolute(hooksPath) ? undefined : pathInside(root, resolve(root, hooksPath));
  if (!path || /^\.git([\\/]|$)/.test(path)) return tree.userGit.hooksDir();
  const dir = join(tree.root, path);
  // A hooks folder that git does not track, such as Husky's, is copied from the user's checkout.
  if (!existsSync(dir)) await copyInto(tree, { patterns: [`${path}/**`], subdir: '', replaceDeleted: true });
  return dir;
}

/** The folder of the commit hooks that set-up has installed, if there are any. */
export async function installedCommitHooks(tree: Worktree): Promise<string | undefined> {
  if (!tree.record.setupKey) return undefined;
  const dir = tree.record.installedHooks ?? (await tree.repository.git.hooksDir());
  return hasCommitHooks(dir) ? dir : undefined;
}

/**
 * The folder of the hooks that a task's commit must pass, if there are any. The user's hooks are used whatever an agent
 * has configured in the worktree. If the user has none, hooks that set-up installed are used.
 */
export async function findCommitHooks(tree: Worktree): Promise<string | undefined> {
  const userHooks = await userHooksDir(tree);
  return hasCommitHooks(userHooks) ? userHooks : installedCommitHooks(tree);
}

export interface HookedCommit {
  hooksDir: string;
  branch: string;
  base: string;
  message: string;
}

/**
 * Runs the commit hooks on saved work, and returns their failure if they refuse it. Hooks look at what is staged, so
 * the task's whole change is staged on its base, including what the agent has committed itself. The accepted commit,
 * with the hooks' edits, becomes the tip of the task's branch.
 */
export async function runCommitHooks(
  tree: Worktree,
  { hooksDir, branch, base, message }: HookedCommit,
  run: CommitRunner,
) {
  const { git, repository } = tree;
  const saved = tree.record.commit;
  tree.setAgentHead(base);
  try {
    const commit = ['commit', '--no-gpg-sign', '--allow-empty', '--cleanup=whitespace', '--file=-'];
    const failure = await run(['git', '-c', `core.hooksPath=${hooksDir}`, ...commit], message);
    if (failure) return failure;
    const accepted = await repository.git.run(['rev-parse', '--verify', 'HEAD']);
    await repository.exportCommits([accepted]);
    const finalMessage = await git.run(['log', '-1', '--no-show-signature', '--format=%B', accepted, '--']);
    const tip = await commitTree(git, `${accepted}^{tree}`, [saved], `${finalMessage.trimEnd()}\n`);
    await setTaskBranch(tree.userGit, branch, tip, saved);
    await tree.readIndex(tip);
    tree.updateRecord({ commit: tip });
    return undefined;
  } finally {
    tree.setAgentHead(tree.record.commit);
  }
}
