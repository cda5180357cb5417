import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fields } from './git.ts';
import { commitTree } from './merge.ts';
import type { Worktree } from './worktree.ts';

// A worktree in which several agents work at once. Nothing here ever puts back a file that somebody has changed.

const LITERAL = { GIT_LITERAL_PATHSPECS: '1' };
const listing = (paths: string[]) => paths.map((path) => `${path}\0`).join('');

/** Brings the changes between two commits into the files that are still as in the first. The index is left at `to`. */
export async function carryOver(tree: Worktree, from: string, to: string): Promise<void> {
  const { git } = tree;
  const between = (filter: string) =>
    git.run(['diff-tree', '-r', '-z', '--name-only', `--diff-filter=${filter}`, from, to]).then(fields);
  await git.run(['reset', '--quiet', from, '--']);
  const [touched, written, deleted] = await Promise.all([tree.work(), between('d'), between('D')]);
  const isAsItWas = (path: string) => !touched.includes(path);
  await git.run(['reset', '--quiet', to, '--']);
  for (const path of deleted.filter(isAsItWas)) rmSync(join(tree.root, path), { force: true, recursive: true });
  await git.with(LITERAL).run(['checkout-index', '--force', '-z', '--stdin'], listing(written.filter(isAsItWas)));
}

/** Moves the folder on to the run's head, so that only work that has not landed shows as changed. */
export async function follow(tree: Worktree, head: string): Promise<void> {
  const { followed = head } = tree.memo;
  if (followed !== head && !(await tree.git.contains(followed, head))) {
    await carryOver(tree, followed, head);
    tree.note({ followed: head, commit: head });
  } else await tree.git.run(['reset', '--quiet', followed, '--']);
}

/** Commits some of the changed files, on top of the run's head, to a task's branch. `onTip` keeps what earlier ones took. */
export async function snapshot(
  tree: Worktree,
  branch: string,
  message: string,
  takes: (path: string) => boolean,
  onTip = false,
) {
  const base = tree.memo.followed ?? tree.memo.commit;
  const ref = `refs/heads/${branch}`;
  const git = tree.git.with({ GIT_INDEX_FILE: join(tree.gitDir, 'snapshot-index') });
  const [changed, tip = base] = await Promise.all([tree.work(), git.commitOf(ref)]);
  const isAhead = await git.contains(tip, base);
  await git.run(['read-tree', onTip && isAhead ? tip : base]);
  await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], listing(changed.filter(takes)));
  const commit = await commitTree(git, await git.run(['write-tree']), isAhead ? [tip] : [base, tip], message);
  await git.run(['update-ref', ref, commit]);
  return { commit, before: onTip && isAhead ? tip : base, left: changed.filter((path) => !takes(path)) };
}
