import type { Committed } from '../core/base/outcomes.ts';
import { listed } from '../core/base/text.ts';
import { changesBetween } from './changes.ts';
import type { Git } from './git.ts';
import { type CommitRunner, findCommitHooks, runCommitHooks } from './hooks.ts';
import { ignoredWork, workElsewhere } from './left-out.ts';
import { leftoverMarkers } from './markers.ts';
import { saveWork } from './save.ts';
import { submodulesWithLocalWork } from './submodules.ts';
import { unwantedFiles } from './unwanted.ts';
import type { Worktree } from './worktree.ts';

export interface Submission {
  branch: string;
  /** The tip of the run's branch. */
  head: string;
  message: string;
  /** For a `sync`, the commit that is being merged. */
  merges?: string;
}

/**
 * Reads the saved work's changes, and refuses them if they hold what must not land. `ownBase` is where the author's
 * changes begin. For a `sync` that is our merge, whose conflict markers are found by comparing with `base`.
 */
async function inspectChanges(tree: Worktree, base: string, ownBase: string): Promise<Committed> {
  const { commit, conflicts } = tree.record;
  const changes = await changesBetween(tree.git, ownBase, commit);
  const unwanted = await unwantedFiles(tree, ownBase, changes);
  if (unwanted.length > 0) return { kind: 'unwanted', files: unwanted };
  const sinceBase = ownBase === base ? changes : await changesBetween(tree.git, base, commit);
  const files = await leftoverMarkers(tree.git, { base, commit, changes: sinceBase }, conflicts);
  if (files.length > 0) return { kind: 'markers', files };
  return { kind: 'committed', commit, base: ownBase, changes };
}

const refusal = (excerpt: string): Committed => ({
  kind: 'refused',
  failure: { stage: 'commit', command: 'git commit', ending: 'was not run', excerpt },
});

/** The commit on a `sync`'s branch that first merged the run's branch in. Without one, that was not needed. */
async function firstMergeAfter(git: Git, merges: string, saved: string): Promise<string> {
  const rows = await git.run(['rev-list', '--merges', '--parents', '--ancestry-path', `${merges}..${saved}`]);
  const merge = rows.split('\n').findLast((row) => row.split(' ')[1] === merges);
  return merge?.split(' ')[0] ?? merges;
}

/** Commits a task's work. Even work that is refused is saved on the task's branch. */
export async function commitWork(tree: Worktree, submission: Submission, run: CommitRunner): Promise<Committed> {
  const { branch, head, message, merges } = submission;
  const [hooksDir, submodules] = await Promise.all([
    findCommitHooks(tree),
    submodulesWithLocalWork(tree.repository.git, tree.project.root),
  ]);
  const isBuiltOnHead = tree.record.commit === head && tree.repository.isAt(head, branch);
  const saved = await saveWork(tree, hooksDir ? undefined : message);
  if (tree.record.restored) return { kind: 'restored' };
  if (submodules.length > 0) {
    return refusal(
      `Changes inside a submodule can't land, because it is another repository. Undo them in ${listed(submodules)}.`,
    );
  }
  if (merges && !(await tree.git.contains(saved, merges))) {
    return refusal(`Your branch no longer holds the commit that is being merged. Run: git merge ${merges}`);
  }

  const base = isBuiltOnHead ? head : await tree.git.run(['merge-base', head, saved]);
  const ownBase = merges ? await firstMergeAfter(tree.git, merges, saved) : base;
  const [beforeHooks, ignored] = await Promise.all([inspectChanges(tree, base, ownBase), ignoredWork(tree, branch)]);
  if (beforeHooks.kind !== 'committed') return beforeHooks;
  const leftOut = { ignored, elsewhere: await workElsewhere(tree, { ...beforeHooks, branch }) };
  if (!hooksDir || beforeHooks.changes.length === 0) return { ...beforeHooks, ...leftOut };

  const failure = await runCommitHooks(tree, { hooksDir, branch, base, message }, run);
  if (failure) return { kind: 'refused', failure };
  const afterHooks = await inspectChanges(tree, base, ownBase);
  return afterHooks.kind === 'committed' ? { ...afterHooks, ...leftOut } : afterHooks;
}
