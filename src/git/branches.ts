import type { Project } from '../core/base/project.ts';
import type { Git } from './git.ts';
import { gitSettings } from './settings.ts';

// Our branches in the user's repository. Only Flightdeck's own code moves them.

async function readBranch(git: Git, branch: string): Promise<{ tip?: string; checkedOutIn?: string }> {
  const row = await git.run(['for-each-ref', '--format=%(objectname) %(worktreepath)', `refs/heads/${branch}`]);
  const [, tip, checkedOutIn] = /^(\w+) (.*)$/s.exec(row) ?? [];
  return { tip, checkedOutIn: checkedOutIn || undefined };
}

const checkedOutError = (branch: string, where: string) =>
  new Error(`${branch} is checked out in ${where}. Leave it there with \`git switch --detach\`, then try again`);

/** Throws if a checkout of the user's is on the branch: moving it would change that checkout's HEAD. */
export async function refuseIfCheckedOut(git: Git, branch: string): Promise<void> {
  const { checkedOutIn } = await readBranch(git, branch);
  if (checkedOutIn) throw checkedOutError(branch, checkedOutIn);
}

/** Puts a commit on a new branch whose name starts with `prefix`, and returns that name. */
export async function keepOnBranch(git: Git, prefix: string, commit: string): Promise<string> {
  const branch = `${prefix}-${commit.slice(0, 7)}`;
  await git.run(['update-ref', `refs/heads/${branch}`, commit]);
  return branch;
}

/** Whether nothing is lost when `commit` replaces `tip`: it has `tip` in its history, or has the same files. */
async function supersedes(git: Git, commit: string, tip: string): Promise<boolean> {
  if (await git.contains(commit, tip)) return true;
  const [one, other] = (await git.run(['rev-parse', `${commit}^{tree}`, `${tip}^{tree}`])).split('\n');
  return one === other;
}

/** Returns false if the branch exists already, or can't be made. */
export async function createTaskBranch(git: Git, branch: string, commit: string): Promise<boolean> {
  return (await git.tryRun(['update-ref', `refs/heads/${branch}`, commit, ''])).code === 0;
}

/**
 * Moves a task's branch. If that would lose what the branch held, the old tip gets a branch of its own.
 * `parent` is a commit that `commit` is known to contain, which saves asking git.
 */
export async function setTaskBranch(git: Git, branch: string, commit: string, parent?: string): Promise<void> {
  const { tip, checkedOutIn } = await readBranch(git, branch);
  if (tip === commit) return;
  if (checkedOutIn) throw checkedOutError(branch, checkedOutIn);
  if (tip && tip !== parent && !(await supersedes(git, commit, tip))) await keepOnBranch(git, `${branch}-earlier`, tip);
  await git.run(['update-ref', `refs/heads/${branch}`, commit, tip ?? '']);
}

/** Whether any ref of the repository leads to the commit. */
export const isOnSomeRef = async (git: Git, commit: string): Promise<boolean> =>
  (await git.run(['for-each-ref', '--count=1', '--format=%(refname)', '--contains', commit])) !== '';

/**
 * Moves the run's branch from one commit to another, and is safe to repeat. With `to` equal to `from` it only confirms
 * where the branch is. If somebody else has moved the branch, it stays there and that commit is returned.
 */
export async function moveBranch(
  project: Project,
  branch: string,
  to: string,
  from: string,
): Promise<{ elsewhere: string } | undefined> {
  const { git } = await gitSettings(project);
  const ref = `refs/heads/${branch}`;
  if (to !== from) await refuseIfCheckedOut(git, branch);
  const { code, stderr } = await git.tryRun(['update-ref', '-m', 'Land checked work', ref, to, from]);
  if (code === 0) return undefined;

  const tip = await git.commitOf(ref);
  if (tip === to) return undefined;
  if (tip === from) throw new Error(`git update-ref failed: ${stderr.trim()}`);
  if (tip === undefined) {
    // The branch was deleted, so it is made again.
    await git.run(['update-ref', ref, to, '']);
    return undefined;
  }
  const hasLandedAlready = to !== from && (await git.contains(tip, to));
  return hasLandedAlready ? undefined : { elsewhere: tip };
}
