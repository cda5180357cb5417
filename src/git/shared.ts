import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fields } from './git.ts';
import { commitTree } from './merge.ts';
import type { Worktree } from './worktree.ts';

// A worktree in which several agents work at once. Nothing here puts back a change that is on no branch.

const LITERAL = { GIT_LITERAL_PATHSPECS: '1' };
const listing = (paths: string[]) => paths.map((path) => `${path}\0`).join('');

/** Brings the changes between two commits into the files that are still as in the first. Gives the others. The index is left at `to`. */
export async function carryOver(tree: Worktree, from: string, to: string): Promise<string[]> {
  const { git } = tree;
  const between = (filter: string) =>
    git.run(['diff-tree', '-r', '-z', '--name-only', `--diff-filter=${filter}`, from, to]).then(fields);
  await git.run(['reset', '--quiet', from, '--']);
  const [touched, written, deleted] = await Promise.all([tree.work(), between('d'), between('D')]);
  const isAsItWas = (path: string) => !touched.includes(path);
  await git.run(['reset', '--quiet', to, '--']);
  for (const path of deleted.filter(isAsItWas)) rmSync(join(tree.root, path), { force: true, recursive: true });
  await git.with(LITERAL).run(['checkout-index', '--force', '-z', '--stdin'], listing(written.filter(isAsItWas)));
  return [...written, ...deleted].filter((path) => !isAsItWas(path));
}

/** Moves the folder on to the run's head, so that only work that has not landed shows as changed. */
export async function follow(tree: Worktree, head: string): Promise<void> {
  const { followed = head } = tree.memo;
  if (followed !== head && !(await tree.git.contains(followed, head))) {
    await carryOver(tree, followed, head);
    tree.note({ followed: head, commit: head });
  } else await tree.git.run(['reset', '--quiet', followed, '--']);
}

/**
 * Commits some of the changed files, on top of the run's head, to a task's branch. What earlier snapshots took of the
 * other files stays in, unless newer work on them has landed.
 */
export async function snapshot(tree: Worktree, branch: string, message: string, takes: (path: string) => boolean) {
  const base = tree.memo.followed ?? tree.memo.commit;
  const ref = `refs/heads/${branch}`;
  const git = tree.git.with({ ...LITERAL, GIT_INDEX_FILE: join(tree.gitDir, 'snapshot-index') });
  const [changed, tip = base] = await Promise.all([tree.work(), git.commitOf(ref)]);
  const fork = await git.run(['merge-base', base, tip]);
  const since = (commit: string) => git.run(['diff-tree', '-r', '-z', '--name-only', fork, commit]).then(fields);
  const [earlier, landed] = await Promise.all([since(tip), since(base)]);
  const kept = earlier.filter((path) => !landed.includes(path) && !takes(path));

  await git.run(['read-tree', base]);
  if (kept.length > 0)
    await git.run(['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', tip], listing(kept));
  await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], listing(changed.filter(takes)));
  const commit = await commitTree(git, await git.run(['write-tree']), fork === base ? [tip] : [base, tip], message);
  await git.run(['update-ref', ref, commit]);
  return { commit, before: fork === base ? tip : base, left: changed.filter((path) => !takes(path)) };
}
