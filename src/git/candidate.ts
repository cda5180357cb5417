import { text } from 'node:stream/consumers';
import type { Candidate } from '../core/base/outcomes.ts';
import type { Project } from '../core/base/project.ts';
import type { Processes } from '../processes/processes.ts';
import { type Git, splitNul } from './git.ts';
import { commitArgs, commitTree } from './merge.ts';
import { type GitSettings, gitSettings } from './settings.ts';
import { type Merge, Merger } from './settle/merger.ts';
import type { PackageManagers } from './settle/settle.ts';

// Builds the merge queue's candidate: the commits that will be on the run's branch if the checks pass.

export interface Signing {
  processes: Processes;
  limitMs: number;
}

/** One task's work, waiting to land. */
export interface QueuedWork {
  taskId: string;
  commit: string;
  /** If set, the work lands as a merge commit, with this as its second parent. */
  merges?: string;
  /** Replaces the commit's own message. */
  message?: string;
  /** Lines to add to the trailers at the end of the message. */
  trailers?: string[];
  /** Edits the merged tree and returns the new tree, or undefined if the edit can't be made. */
  amend?(git: Git, tree: string): Promise<string | undefined>;
}

interface Commit {
  id: string;
  tree: string;
  parents: string[];
  message: string;
}

type Tip = Pick<Commit, 'id' | 'tree'>;

/** Reads the commits with one call of git, and returns a function that looks them up. */
async function readCommits(git: Git, ids: string[]): Promise<(id: string) => Commit> {
  const log = ['log', '--no-walk', '--no-show-signature', '-z', '--format=%H %T %P%n%B', '--stdin'];
  const commits = new Map<string, Commit>();
  for (const entry of splitNul(await git.run(log, ids.join('\n')))) {
    const headerEnd = entry.indexOf('\n');
    const [id = '', tree = '', ...parents] = entry.slice(0, headerEnd).trim().split(' ');
    commits.set(id, { id, tree, parents, message: entry.slice(headerEnd + 1) });
  }
  return (id) => {
    const commit = commits.get(id);
    if (!commit) throw new Error(`git did not list the commit ${id}`);
    return commit;
  };
}

/** A commit that lands for a second time has its trailers already. */
function withTrailers(message: string, trailers: string[] = []): string {
  const missing = trailers.filter((trailer) => !message.includes(trailer));
  return missing.length === 0 ? message : `${[message.trimEnd(), ...missing].join('\n')}\n`;
}

const isChildOf = ({ parents }: Commit, tip: Tip) => parents.length === 1 && parents[0] === tip.id;

async function mergeOnto(merger: Merger, tip: Tip, commit: Commit): Promise<Merge> {
  return isChildOf(commit, tip) ? { tree: commit.tree } : merger.merge(tip.id, commit.id);
}

/** A signer may wait for a passphrase or a touch that never comes, so it gets no terminal and a time limit. */
async function commitSigned(
  git: Git,
  tree: string,
  parents: string[],
  message: string,
  { processes, limitMs }: Signing,
) {
  const child = processes.spawn('git', [...commitArgs(tree, parents), '-S'], git);
  const limit = setTimeout(child.stop, limitMs);
  child.stdin.end(message);
  const [{ code, signal }, stdout, stderr] = await Promise.all([child.exited, text(child.stdout), text(child.stderr)]);
  clearTimeout(limit);
  if (code === 0) return stdout.trim();
  const why = signal ? `the signer did not answer within ${limitMs / 1000} s` : stderr.trim();
  throw new Error(`signing the commit failed (${why}). Unlock your signing key, or turn commit.gpgSign off`);
}

class CandidateBuilder {
  readonly candidate: Candidate = { merged: [], conflicts: [] };
  readonly #settings: GitSettings;
  readonly #signing: Signing;
  readonly #merger: Merger;
  readonly #head: Tip;
  #tip: Tip;

  constructor(settings: GitSettings, signing: Signing, merger: Merger, head: Tip) {
    this.#settings = settings;
    this.#signing = signing;
    this.#merger = merger;
    this.#head = head;
    this.#tip = head;
  }

  async add(work: QueuedWork, commit: Commit): Promise<void> {
    const { taskId } = work;
    const merge = await mergeOnto(this.#merger, this.#tip, commit);
    if ('conflicts' in merge) return this.#recordConflict(work, merge.conflicts);

    const settled = merge.settled && { settled: merge.settled };
    const tree = await this.#amend(work, merge.tree);
    if (tree !== this.#tip.tree || work.merges) {
      this.#tip = { id: await this.#commit(work, commit, tree), tree };
      this.candidate.merged.push({ taskId, commit: this.#tip.id, ...settled });
    } else if (this.#tip === this.#head) {
      // Later in a batch, work may look empty only because it repeats work that has not landed yet. That work is left
      // for the next batch.
      this.candidate.merged.push({ taskId, ...settled });
    }
  }

  /**
   * Only a conflict with the run's branch itself is recorded. Work that collides within the batch waits for the next.
   */
  async #recordConflict({ taskId, commit }: QueuedWork, files: string[]): Promise<void> {
    if (this.#tip === this.#head) {
      this.candidate.conflicts.push({ taskId, files });
      return;
    }
    const alone = await this.#merger.certainConflicts(this.#head.id, commit);
    if (alone) this.candidate.conflicts.push({ taskId, files: alone });
  }

  async #amend({ taskId, amend }: QueuedWork, tree: string): Promise<string> {
    if (!amend) return tree;
    const amended = await amend(this.#settings.git, tree);
    if (!amended) this.candidate.unmarked = [...(this.candidate.unmarked ?? []), taskId];
    return amended ?? tree;
  }

  /** Commits `tree` on the tip. The task's own commit is reused if it is exactly that commit already. */
  async #commit(work: QueuedWork, original: Commit, tree: string): Promise<string> {
    const { git, signsCommits } = this.#settings;
    const message = withTrailers(work.message ?? original.message, work.trailers);
    const parents = work.merges ? [this.#tip.id, work.merges] : [this.#tip.id];
    if (signsCommits) return commitSigned(git, tree, parents, message, this.#signing);
    const isSame =
      !work.merges && isChildOf(original, this.#tip) && tree === original.tree && message === original.message;
    return isSame ? original.id : commitTree(git, tree, parents, message);
  }
}

/** Puts each task's work on `head` as one commit, with the message that the repository's hooks accepted. */
export async function buildCandidate(
  project: Project,
  head: string,
  queue: QueuedWork[],
  signing: Signing,
  managers: PackageManagers,
): Promise<Candidate> {
  const settings = await gitSettings(project);
  const commitOf = await readCommits(settings.git, [head, ...queue.map(({ commit }) => commit)]);
  const merger = new Merger(settings, head, managers);
  try {
    const builder = new CandidateBuilder(settings, signing, merger, commitOf(head));
    for (const work of queue) await builder.add(work, commitOf(work.commit));
    return builder.candidate;
  } finally {
    await merger.close();
  }
}
