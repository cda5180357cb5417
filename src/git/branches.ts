import type { Git } from './git.ts';

// Our branches in the user's repository. Only Flightdeck's own code moves them.

async function readBranch(git: Git, branch: string): Promise<{ tip?: string; checkedOutIn?: string }> {
  const row = await git.run(['for-each-ref', '--format=%(objectname) %(worktreepath)', `refs/heads/${branch}`]);
  const [, tip, checkedOutIn] = /^(\w+) (.*)$/s.exec(row) ?? [];
  return { tip, checkedOutIn: checkedOutIn || undefined };
}

const inUse = (branch: string, where: string) =>
  new Error(`${branch} is checked out in ${where}. Leave it there with \`git switch --detach\`, then try again`);

/** Throws if a checkout of the user's is on the branch: moving it would change that checkout's HEAD. */
export async function refuseIfCheckedOut(git: Git, branch: string): Promise<void> {
  const { checkedOutIn } = await readBranch(git, branch);
  if (checkedOutIn) throw inUse(branch, checkedOutIn);
}

/** Puts a commit on a new branch whose name starts with `prefix`, and gives that name. */
export async function keepOnBranch(git: Git, prefix: string, commit: string): Promise<string> {
  const branch = `${prefix}-${commit.slice(0, 7)}`;
  await git.run(['update-ref', `refs/heads/${branch}`, commit]);
  return branch;
}

async function supersedes(git: Git, commit: string, tip: string): Promise<boolean> {
  if (await git.contains(commit, tip)) return true;
  const [one, other] = (await git.run(['rev-parse', `${commit}^{tree}`, `${tip}^{tree}`])).split('\n');
  return one === other;
}

/**
 * Moves a task's branch. If that would lose what the branch held, the old tip gets a branch of its own.
 * `parent` is a commit that `commit` is known to contain, which saves asking git.
 */
export async function setTaskBranch(git: Git, branch: string, commit: string, parent?: string): Promise<void> {
  const { tip, checkedOutIn } = await readBranch(git, branch);
  if (tip === commit) return;
  if (checkedOutIn) throw inUse(branch, checkedOutIn);
  if (tip && tip !== parent && !(await supersedes(git, commit, tip))) await keepOnBranch(git, `${branch}-earlier`, tip);
  await git.run(['update-ref', `refs/heads/${branch}`, commit, tip ?? '']);
}

/** Whether any ref of the repository leads to the commit. */
export const isOnSomeRef = async (git: Git, commit: string): Promise<boolean> =>
  (await git.run(['for-each-ref', '--count=1', '--format=%(refname)', '--contains', commit])) !== '';
