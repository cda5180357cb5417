import type { Committed } from '../core/base/outcomes.ts';
import { listed } from '../core/base/text.ts';
import { changesBetween } from './changes.ts';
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
}

/** Reads the saved work's changes, and refuses them if they hold what must not land. */
async function inspectChanges(tree: Worktree, base: string): Promise<Committed> {
  const { commit, conflicts } = tree.record;
  const changes = await changesBetween(tree.git, base, commit);
  const unwanted = await unwantedFiles(tree, base, changes);
  if (unwanted.length > 0) return { kind: 'unwanted', files: unwanted };
  const files = await leftoverMarkers(tree.git, { base, commit, changes }, conflicts);
  if (files.length > 0) return { kind: 'markers', files };
  return { kind: 'committed', commit, base, changes };
}

function submoduleRefusal(paths: string[]): Committed {
  const excerpt = `Changes inside a submodule can't land, because it is another repository. Undo them in ${listed(paths)}.`;
  return { kind: 'refused', failure: { stage: 'commit', command: 'git commit', ending: 'was not run', excerpt } };
}

/** Commits a task's work. Even work that is refused is saved on the task's branch. */
export async function commitWork(tree: Worktree, submission: Submission, run: CommitRunner): Promise<Committed> {
  const { branch, head, message } = submission;
  const [hooksDir, submodules] = await Promise.all([
    findCommitHooks(tree),
    submodulesWithLocalWork(tree.repository.git, tree.project.root),
  ]);
  const saved = await saveWork(tree, hooksDir ? undefined : message);
  if (tree.record.restored) return { kind: 'restored' };
  if (submodules.length > 0) return submoduleRefusal(submodules);

  const base = await tree.git.run(['merge-base', head, saved]);
  const [beforeHooks, ignored] = await Promise.all([inspectChanges(tree, base), ignoredWork(tree, branch)]);
  if (beforeHooks.kind !== 'committed') return beforeHooks;
  const leftOut = { ignored, elsewhere: await workElsewhere(tree, { ...beforeHooks, branch }) };
  if (!hooksDir || beforeHooks.changes.length === 0) return { ...beforeHooks, ...leftOut };

  const failure = await runCommitHooks(tree, { hooksDir, branch, base, message }, run);
  if (failure) return { kind: 'refused', failure };
  const afterHooks = await inspectChanges(tree, base);
  return afterHooks.kind === 'committed' ? { ...afterHooks, ...leftOut } : afterHooks;
}
