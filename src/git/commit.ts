import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Committed, Failure } from '../core/outcomes.ts';
import { listed } from '../core/text.ts';
import { changesBetween, leftoverMarkers } from './changes.ts';
import type { Git } from './git.ts';
import { commitTree } from './merge.ts';
import type { Worktree } from './worktree.ts';

const HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

/** Runs `git commit` as the user would, with that message on stdin. */
export type HookedCommit = (argv: string[], message: string) => Promise<Failure | undefined>;

async function hasHooks(git: Git): Promise<boolean> {
  const dir = await git.hooksDir();
  return HOOKS.some((hook) => existsSync(join(dir, hook)));
}

/** Hooks look at what is staged, so the task's whole change is staged anew on its base, whoever committed its parts. */
async function throughHooks(tree: Worktree, ref: string, base: string, message: string, run: HookedCommit) {
  const { git } = tree;
  const saved = tree.memo.commit;
  await git.run(['update-ref', '--no-deref', 'HEAD', base]);
  try {
    const quiet = ['-c', 'gc.auto=0', '-c', 'maintenance.auto=false'];
    const failure = await run(
      ['git', ...quiet, 'commit', '--no-gpg-sign', '--allow-empty', '--cleanup=whitespace', '--file=-'],
      message,
    );
    if (failure) return failure;
    const accepted = await git.run(['log', '-1', '--no-show-signature', '--format=%B']);
    const commit = await commitTree(git, 'HEAD^{tree}', [saved], `${accepted.trimEnd()}\n`);
    await git.run(['update-ref', ref, commit]);
    tree.note({ commit });
    return undefined;
  } finally {
    await git.run(['symbolic-ref', 'HEAD', ref]);
  }
}

/** Commits a task's work. Whatever the verdict, it is on the task's branch afterwards. */
export async function commitWork(
  tree: Worktree,
  { branch, head, message }: { branch: string; head: string; message: string },
  run: HookedCommit,
): Promise<Committed> {
  const { git } = tree;
  const [hooked, stranded] = await Promise.all([hasHooks(git), tree.stranded()]);
  const saved = await tree.save(hooked ? undefined : message);
  if (stranded.length > 0) {
    const excerpt = `Changes inside a submodule can't land, because it is another repository. Undo them in ${listed(stranded)}.`;
    return { kind: 'refused', failure: { stage: 'commit', command: 'git commit', ending: 'was not run', excerpt } };
  }
  const base = await git.run(['merge-base', head, saved]);
  const [files, changes] = await Promise.all([leftoverMarkers(git, base, saved), changesBetween(git, base, saved)]);
  if (files.length > 0) return { kind: 'markers', files };
  if (!hooked || changes.length === 0) return { kind: 'committed', commit: saved, base, changes };

  const failure = await throughHooks(tree, `refs/heads/${branch}`, base, message, run);
  if (failure) return { kind: 'refused', failure };
  const { commit } = tree.memo;
  return { kind: 'committed', commit, base, changes: await changesBetween(git, base, commit) };
}
