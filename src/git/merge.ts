import { text } from 'node:stream/consumers';
import type { Candidate } from '../core/base/outcomes.ts';
import type { Project } from '../core/base/project.ts';
import type { Processes } from '../processes/processes.ts';
import { refuseIfCheckedOut } from './branches.ts';
import { type Git, splitNul } from './git.ts';
import { gitSettings } from './settings.ts';

const MOST_CONFLICTS = 200;

/** Merges without a worktree. Where there are conflicts, the tree holds their markers. */
export async function mergeTrees(git: Git, ours: string, theirs: string) {
  const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
  const { code, stdout, stderr } = await git.tryRun(merge);
  const [tree, ...files] = splitNul(stdout);
  if (code > 1 || !tree) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
  return { tree, clean: code === 0, conflicts: files.slice(0, MOST_CONFLICTS) };
}

const commitArgs = (tree: string, parents: string[]) => ['commit-tree', tree, ...parents.flatMap((id) => ['-p', id])];

export const commitTree = (git: Git, tree: string, parents: string[], message: string): Promise<string> =>
  git.run([...commitArgs(tree, parents), '--no-gpg-sign'], message);

/** The tip of a task's branch with `head` merged into it, conflict markers and all. */
export async function mergeIntoTask(git: Git, branch: string, head: string) {
  const tip = await git.commitOf(`refs/heads/${branch}`);
  if (!tip || (await git.contains(head, tip))) return { commit: head, conflicts: [] };
  if (await git.contains(tip, head)) return { commit: tip, conflicts: [] };
  const { tree, conflicts } = await mergeTrees(git, branch, head);
  return { commit: await commitTree(git, tree, [tip, head], "Merge the run's branch\n"), conflicts };
}

export interface Signing {
  processes: Processes;
  limitMs: number;
}

/** A signer may wait for a passphrase or a touch that never comes, so it gets no terminal and a time limit. */
async function commitSigned(git: Git, tree: string, parent: string, message: string, { processes, limitMs }: Signing) {
  const child = processes.spawn('git', [...commitArgs(tree, [parent]), '-S'], git);
  const limit = setTimeout(child.stop, limitMs);
  child.stdin.end(message);
  const [{ code, signal }, stdout, stderr] = await Promise.all([child.exited, text(child.stdout), text(child.stderr)]);
  clearTimeout(limit);
  if (code === 0) return stdout.trim();
  const why = signal ? `the signer did not answer within ${limitMs / 1000} s` : stderr.trim();
  throw new Error(`signing the commit failed (${why}). Unlock your signing key, or turn commit.gpgSign off`);
}

export interface QueuedWork {
  taskId: string;
  commit: string;
  /** In place of the commit's own. */
  message?: string;
  /** Changes the merged tree. Gives nothing if it can't. */
  amend?(git: Git, tree: string): Promise<string | undefined>;
}

/** Puts each task's work on `head` as one commit, with the message that the repository's hooks accepted. */
export async function buildCandidate(
  project: Project,
  head: string,
  entries: QueuedWork[],
  signing: Signing,
): Promise<Candidate> {
  const { git, signs } = await gitSettings(project);
  const show = ['log', '--no-walk', '--no-show-signature', '-z', '--format=%H %T %P;%B', '--stdin'];
  const shown = splitNul(await git.run(show, [head, ...entries.map(({ commit }) => commit)].join('\n')));
  const about = (commit: string) =>
    /^\S+ (?<tree>\S+) (?<parents>[^;]*);(?<message>.*)/s.exec(shown.find((row) => row.startsWith(commit)) ?? '')
      ?.groups ?? {};

  const candidate: Candidate = { merged: [], conflicts: [] };
  let tip = { commit: head, tree: about(head).tree };
  for (const { taskId, commit, amend, message: given } of entries) {
    const own = about(commit);
    const message = given ?? own.message ?? '';
    // One commit on top of the tip needs no merge, and may land as it is.
    const onTop = own.parents === tip.commit && own.tree;
    const {
      tree: merged,
      clean,
      conflicts,
    } = onTop ? { tree: onTop, clean: true, conflicts: [] } : await mergeTrees(git, tip.commit, commit);
    const amended = amend && clean ? await amend(git, merged) : merged;
    const tree = amended ?? merged;
    if (!amended) candidate.unmarked = [...(candidate.unmarked ?? []), taskId];
    if (!clean) {
      const alone = tip.commit === head ? { clean, conflicts } : await mergeTrees(git, head, commit);
      if (!alone.clean) candidate.conflicts.push({ taskId, files: alone.conflicts });
    } else if (tree !== tip.tree) {
      const made = signs
        ? commitSigned(git, tree, tip.commit, message, signing)
        : tree === onTop && given === undefined
          ? commit
          : commitTree(git, tree, [tip.commit], message);
      tip = { commit: await made, tree };
      candidate.merged.push({ taskId, commit: tip.commit });
    } else if (tip.commit === head) {
      // Work that only repeats another's in this batch is not done until that has landed, so it waits for the next.
      candidate.merged.push({ taskId });
    }
  }
  return candidate;
}

/** Safe to repeat. If somebody else has moved the branch, it is left where they put it. */
export async function moveBranch(project: Project, branch: string, to: string, from: string) {
  const { git } = await gitSettings(project);
  const ref = `refs/heads/${branch}`;
  if (to !== from) await refuseIfCheckedOut(git, branch);
  const { code, stderr } = await git.tryRun(['update-ref', '-m', 'Land checked work', ref, to, from]);
  const at = code === 0 ? to : await git.commitOf(ref);
  if (at === undefined) await git.run(['update-ref', ref, to, '']);
  else if (at === from && to !== from) throw new Error(`git update-ref failed: ${stderr.trim()}`);
  else if (!(await git.contains(at, to)) || to === from) return at === to ? undefined : { elsewhere: at };
  return undefined;
}
