import { existsSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type { Committed, Failure } from '../core/outcomes.ts';
import { overlaps } from '../core/paths.ts';
import { listed } from '../core/text.ts';
import { changesBetween, leftoverMarkers } from './changes.ts';
import { isInstalled } from './files.ts';
import type { Git } from './git.ts';
import { commitTree } from './merge.ts';
import { HANDED_OVER, type Worktree } from './worktree.ts';

const HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

/** Runs `git commit` as the user would, with that message on stdin. */
export type HookedCommit = (argv: string[], message: string) => Promise<Failure | undefined>;

/** A hooks folder that git does not track, as Husky's, is brought from the user's checkout. */
async function hasHooks(tree: Worktree): Promise<boolean> {
  const dir = await tree.git.hooksDir();
  const inside = relative(tree.root, dir);
  if (!existsSync(dir) && !inside.startsWith('..') && !isAbsolute(inside)) await tree.copy([`${inside}/**`], '');
  return HOOKS.some((hook) => existsSync(join(dir, hook)));
}

/** The last commit that the agent made since it was given this folder. */
async function ownCommit(git: Git): Promise<string | undefined> {
  const reflog = (await git.ask(['log', '-g', '-200', '--no-show-signature', '--format=%h %gs', 'HEAD', '--'])) ?? '';
  return /^(\w+) commit\b/m.exec(reflog.split(HANDED_OVER)[0] ?? '')?.[1];
}

const notRun = (excerpt: string): Committed => ({
  kind: 'refused',
  failure: { stage: 'commit', command: 'git commit', ending: 'was not run', excerpt },
});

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
  { branch, head, message, expected }: { branch: string; head: string; message: string; expected: string[] },
  run: HookedCommit,
): Promise<Committed> {
  const { git } = tree;
  const [hooked, stranded] = await Promise.all([hasHooks(tree), tree.stranded()]);
  const saved = await tree.save(hooked ? undefined : message);
  if (stranded.length > 0) {
    return notRun(
      `Changes inside a submodule can't land, because it is another repository. Undo them in ${listed(stranded)}.`,
    );
  }
  const base = await git.run(['merge-base', head, saved]);
  const [files, changes, leavings] = await Promise.all([
    leftoverMarkers(git, base, saved),
    changesBetween(git, base, saved),
    tree.leavings(),
  ]);
  if (files.length > 0) return { kind: 'markers', files };
  const elsewhere = changes.length === 0 && (await ownCommit(git));
  if (elsewhere) {
    return notRun(
      `Your folder holds no change, though you committed ${elsewhere}. Merge that back in, or submit again if no change is meant.`,
    );
  }
  const isMeant = (path: string) => changes.length === 0 || expected.some((glob) => overlaps(glob, path));
  const ignored = leavings.filter((path) => !isInstalled(path) && isMeant(path)).slice(0, 20);
  if (!hooked || changes.length === 0) return { kind: 'committed', commit: saved, base, changes, ignored };

  const failure = await throughHooks(tree, `refs/heads/${branch}`, base, message, run);
  if (failure) return { kind: 'refused', failure };
  const { commit } = tree.memo;
  return { kind: 'committed', commit, base, changes: await changesBetween(git, base, commit), ignored };
}
