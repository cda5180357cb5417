import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isEnabled } from './config.ts';
import type { Git } from './git.ts';
import { isCheckedOut, submodulesOf } from './submodules.ts';
import type { Worktree } from './worktree.ts';
import { linkedRecordFile } from './worktree-record.ts';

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

/**
 * Makes a git folder at `to` for a submodule that has lost its own, from the user's copy and at the recorded commit.
 */
async function cloneGitFolder(parent: Git, path: string, source: string, to: string): Promise<void> {
  await parent.run(['-c', 'protocol.file.allow=always', 'clone', '--quiet', '--bare', '--', source, to]);
  const git = parent.with({ GIT_DIR: to, GIT_WORK_TREE: join(parent.cwd, path) });
  await git.run(['config', 'core.bare', 'false']);
  await git.run(['update-ref', '--no-deref', 'HEAD', await parent.run(['rev-parse', `:0:${path}`])]);
  await git.run(['read-tree', 'HEAD']);
}

/**
 * The submodules' git folders lie in the registration, which is about to go or has been pruned, so each submodule
 * gets one inside itself. Its files stay as they are.
 */
async function embedSubmodules(git: Git, original: string): Promise<void> {
  for (const { path } of await submodulesOf(git)) {
    const [inner, source] = [git.at(join(git.cwd, path)), join(original, path)];
    const [link, draft] = [join(inner.cwd, '.git'), join(inner.cwd, '.git.new')];
    if (lstatSync(link, { throwIfNoEntry: false })?.isFile()) {
      const gitDir = resolve(inner.cwd, readFileSync(link, 'utf8').slice('gitdir: '.length).trim());
      rmSync(draft, { recursive: true, force: true });
      if (existsSync(gitDir)) {
        cpSync(gitDir, draft, { recursive: true });
        await git.tryRun(['config', '--file', join(draft, 'config'), '--unset', 'core.worktree']);
      } else if (isCheckedOut(source)) await cloneGitFolder(git, path, source, draft);
      rmSync(link);
    }
    if (existsSync(draft)) renameSync(draft, link);
    if (isCheckedOut(inner.cwd)) await embedSubmodules(inner, source);
  }
}

/** Gives the private git folder the agent's HEAD, its index, its unfinished merge and its sparse patterns. */
async function importState(tree: Worktree, registration: string): Promise<void> {
  const head = (await tree.userGit.with({ GIT_DIR: registration }).commitOf('HEAD')) ?? tree.record.commit;
  await startAt(tree, head);
  const sharedIndexes = readdirSync(registration).filter((name) => name.startsWith('sharedindex.'));
  for (const name of [...sharedIndexes, 'index', 'MERGE_HEAD', 'info/sparse-checkout']) {
    const file = join(registration, name);
    if (existsSync(file)) cpSync(file, join(tree.repository.dir, name), { preserveTimestamps: true });
  }
}

/** Where git has pruned the registration, the agent's commits are found on the task's branch. */
async function importPrunedState(tree: Worktree): Promise<void> {
  const { commit, branch } = tree.record;
  await startAt(tree, (branch && (await tree.userGit.commitOf(`refs/heads/${branch}`))) || commit);
  // The worktree was as sparse as the user's checkout, so its missing files were not deleted by the agent.
  // Removing `.git` makes `repair` restore them.
  if (isEnabled(tree.settings.config, 'core.sparsecheckout')) rmSync(join(tree.root, '.git'), { force: true });
}

async function startAt(tree: Worktree, head: string): Promise<void> {
  mkdirSync(tree.root, { recursive: true });
  await tree.readIndex(head);
  await tree.repository.create();
  await tree.repository.copyRefs();
  tree.setAgentHead(head);
}

/** Safe to repeat after a crash: the old record is deleted last, and the worktree is not used while it exists. */
export async function convertLinkedWorktree(tree: Worktree): Promise<void> {
  const registration = registrationOf(tree);
  tree.updateRecord({ setupKey: undefined });
  if (tree.isReady) {
    if (registration) await importState(tree, registration);
    else if (!tree.repository.exists) await importPrunedState(tree);
    await tree.repair();
    await embedSubmodules(tree.repository.git, tree.project.root);
  }
  // `git worktree prune` is avoided: it would also forget any worktree of the user's on a disk that is not mounted.
  if (registration) {
    // This file goes first, so that a half-deleted registration is never found again.
    rmSync(join(registration, 'gitdir'));
    rmSync(registration, { recursive: true, force: true });
  }
  rmSync(linkedRecordFile(tree));
}
