import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Git } from './git.ts';
import { linkedRecordFile } from './record.ts';
import { submodulesOf } from './submodules.ts';
import type { Worktree } from './worktree.ts';

// In format 1 each worktree was a linked worktree of the user's repository. This converts one, with its unsaved work.

/** The folder in which the user's repository keeps its record of that worktree, unless it has been pruned. */
function registrationOf({ project, root }: Worktree): string | undefined {
  const all = join(project.gitDir, 'worktrees');
  const dirs = existsSync(all) ? readdirSync(all).map((name) => join(all, name)) : [];
  return dirs.find((dir) => {
    const file = join(dir, 'gitdir');
    return existsSync(file) && dirname(resolve(dir, readFileSync(file, 'utf8').trim())) === root;
  });
}

/** The submodules' git folders lie in the registration, which is about to go, so each moves into its submodule. */
async function embedSubmodules(git: Git): Promise<void> {
  for (const { path } of await submodulesOf(git)) {
    const inner = git.at(join(git.cwd, path));
    const link = join(inner.cwd, '.git');
    if (!lstatSync(link, { throwIfNoEntry: false })?.isFile()) continue;
    await embedSubmodules(inner);
    cpSync(await inner.run(['rev-parse', '--absolute-git-dir']), `${link}.new`, { recursive: true });
    await git.attempt(['config', '--file', join(`${link}.new`, 'config'), '--unset', 'core.worktree']);
    rmSync(link);
    renameSync(`${link}.new`, link);
  }
}

/** Does nothing to a worktree that has a private git folder already. Safe to repeat after a crash. */
export async function convertLinkedWorktree(tree: Worktree): Promise<void> {
  if (!existsSync(linkedRecordFile(tree))) return;
  const user = tree.habits.git;
  const registration = registrationOf(tree);
  tree.note({ setupKey: undefined });

  if (tree.isReady && !tree.repository.exists) {
    const { commit, branch } = tree.record;
    // The agent's commits are in the user's repository already. With no registration left, its branch has them.
    const head = registration
      ? await user.with({ GIT_DIR: registration }).commitOf('HEAD')
      : branch && (await user.commitOf(`refs/heads/${branch}`));
    if (registration && existsSync(join(tree.root, '.git'))) await embedSubmodules(user.at(tree.root));
    mkdirSync(tree.root, { recursive: true });
    await tree.readIndex(head || commit);
    await tree.repository.create();
    await tree.repository.copyRefs();
    tree.showAgent(head || commit);
    for (const name of ['index', 'MERGE_HEAD']) {
      const file = registration && join(registration, name);
      if (file && existsSync(file)) cpSync(file, join(tree.repository.dir, name), { preserveTimestamps: true });
    }
  }
  await tree.repair();
  // Never `git worktree prune`, which would also forget the user's worktrees on a disk that is not mounted.
  if (registration) rmSync(registration, { recursive: true, force: true });
  rmSync(linkedRecordFile(tree));
}
