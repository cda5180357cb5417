import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../core/project.ts';
import { listed } from '../core/text.ts';
import type { Git } from './git.ts';
import { habitsOf } from './habits.ts';
import { mergeTrees } from './merge.ts';

const PLAIN_DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-relative', '--find-renames'];

/** With the user's own pager and colours. */
export async function showDiff(project: Project, from: string, to: string, stat: boolean): Promise<boolean> {
  const { cwd, env } = (await habitsOf(project)).git;
  return !spawnSync('git', [...PLAIN_DIFF, ...(stat ? ['--stat'] : []), from, to, '--'], { cwd, env, stdio: 'inherit' })
    .status;
}

export async function readDiff(project: Project, from: string, to: string): Promise<string> {
  const { git } = await habitsOf(project);
  const look = ['--no-color', '--src-prefix=a/', '--dst-prefix=b/'];
  const patch = await git.run(['-c', 'core.quotePath=false', ...PLAIN_DIFF, ...look, from, to, '--']);
  return patch && `${patch}\n`;
}

export type Applied =
  | { kind: 'applied'; how: 'fast-forward' | 'merge'; onto: string }
  | { kind: 'nothing' }
  | { kind: 'refused'; reason: string };

const UNFINISHED = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/** The commands that are half way through in a checkout with that git folder. */
export const unfinishedIn = (gitDir: string): string[] =>
  Object.entries(UNFINISHED).flatMap(([file, command]) => (existsSync(join(gitDir, file)) ? [command] : []));

const refused = (reason: string): Applied => ({ kind: 'refused', reason });

/** A fast-forward is all or nothing, so the merge is made aside first, and the checkout is only ever moved to it. */
async function advance(git: Git, commit: string, how: 'fast-forward' | 'merge'): Promise<Applied> {
  const { code, stderr } = await git.attempt(['merge', '--ff-only', '--no-autostash', '--no-overwrite-ignore', commit]);
  if (code === 0) return { kind: 'applied', how, onto: (await git.run(['branch', '--show-current'])) || 'HEAD' };
  const files = Array.from(stderr.matchAll(/^\t(.+)$/gm), (match) => match[1] ?? '');
  if (files.length === 0) return refused(`Git says: ${stderr.trim()}`);
  return refused(`It would overwrite your changes to ${listed(files)}. Commit, stash or move them, then apply again.`);
}

export async function applyBranch(project: Project, branch: string, message: string): Promise<Applied> {
  const { git, signs } = await habitsOf(project);
  const [head, tip] = await Promise.all([git.commitOf('HEAD'), git.commitOf(`refs/heads/${branch}`)]);
  if (!tip) return refused(`The branch ${branch} is gone.`);
  if (!head) return refused('Your current branch has no commits. Switch to the one that should get the work.');
  const [busy] = unfinishedIn(await git.run(['rev-parse', '--absolute-git-dir']));
  if (busy) return refused(`You are in the middle of a ${busy}. Finish or abort it, then apply again.`);
  if (await git.contains(head, tip)) return { kind: 'nothing' };
  if (await git.contains(tip, head)) return advance(git, tip, 'fast-forward');

  const { tree, clean, conflicts } = await mergeTrees(git, head, tip);
  if (!clean)
    return refused(`Your branch conflicts with it in ${listed(conflicts)}. To resolve that: git merge ${branch}`);
  const merge = await git.run(['commit-tree', tree, '-p', head, '-p', tip, ...(signs ? ['-S'] : [])], message);
  return advance(git, merge, 'merge');
}
