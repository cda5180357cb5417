import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import AsyncLock from 'async-lock';
import { runBranch } from '../core/base/branches.ts';
import type { Project } from '../core/base/project.ts';
import { Git, userEnv } from '../git/git.ts';
import { type BranchUpdates, branchTips } from './branches.ts';
import type { Bundles } from './bundles.ts';
import { installLocalFiles, type LocalFiles } from './local-files.ts';

/** Refs under this prefix mark the commits that came from the server, which need not be sent back to it. */
const RECEIVED_REFS = 'refs/received/';
const MAX_HAVES = 50;

type Fetch = (wants: string[], haves: string[]) => Promise<string | undefined>;

/** A worker's copy of one repository. It has no remote, and its working tree holds only the user's local files. */
export class WorkerRepository {
  readonly #git: Git;
  readonly #bundles: Bundles;
  readonly #lock = new AsyncLock();
  /**
   * For each run, the branch tips that the server is known to have. It starts from the tips that are already here, so
   * that work left by an earlier lease is never sent.
   */
  readonly #serverTips = new Map<string, Map<string, string>>();
  /** The branches that have been synchronised with the server under this lease. */
  readonly #synced = new Set<string>();
  /** The latest commits that both sides have, which bundles in either direction leave out. */
  #haves?: string[];
  #installedFiles?: string;

  constructor(dir: string, serverProject: Project, bundles: Bundles) {
    const root = join(dir, createHash('sha256').update(serverProject.gitDir).digest('hex').slice(0, 16));
    this.#git = new Git(root, userEnv());
    this.#bundles = bundles;
  }

  /** Translates a project on the server to the same folder in this repository. */
  projectFor({ subdir }: Project): Project {
    return { root: this.#git.cwd, gitDir: join(this.#git.cwd, '.git'), subdir };
  }

  /** Creates the repository if need be, installs the local files, and fetches the commits that it lacks. */
  update(
    { runId, subdir, commits, files }: { runId: string; subdir: string; commits: string[]; files?: LocalFiles },
    fetch: Fetch,
  ) {
    return this.#lock.acquire('', async () => {
      const git = this.#git;
      mkdirSync(join(git.cwd, subdir), { recursive: true, mode: 0o700 });
      this.#haves ??= await this.#open(commits[0]);
      if (!this.#serverTips.has(runId)) this.#serverTips.set(runId, await branchTips(git, runId));
      if (files && JSON.stringify(files) !== this.#installedFiles) {
        await installLocalFiles(git, files);
        this.#installedFiles = JSON.stringify(files);
      }
      const haves = this.#haves;
      const wants = [...new Set(commits)].filter((commit) => !haves.includes(commit));
      if (wants.length === 0) return;
      const bundle = await fetch(wants, haves);
      if (bundle) await this.#bundles.receive(git, bundle);
      await git.run(['update-ref', '--stdin'], wants.map((id) => `update ${RECEIVED_REFS}${id} ${id}\n`).join(''));
      this.#haves = [...wants, ...haves].slice(0, MAX_HAVES);
    });
  }

  /**
   * Resets a task's branch to `tip`, where the server has it, unless it is ahead only by work done under this lease.
   * `release` is called first, to take the branch away from any worktree that has it checked out.
   */
  async syncBranch(
    runId: string,
    branch: string,
    tip: string | undefined,
    release: () => Promise<void>,
  ): Promise<void> {
    const git = this.#git;
    const ref = `refs/heads/${branch}`;
    const localTip = await git.commitOf(ref);
    const isCurrent =
      localTip === tip || (localTip && this.#synced.has(branch) && (!tip || (await git.contains(localTip, tip))));
    this.#synced.add(branch);
    if (isCurrent) return;
    if (localTip) await release();
    await this.#lock.acquire('', async () => {
      await git.run(tip ? ['update-ref', ref, tip] : ['update-ref', '-d', ref]);
      if (tip) this.#serverTips.get(runId)?.set(branch, tip);
      else this.#serverTips.get(runId)?.delete(branch);
    });
  }

  /**
   * Bundles the run's branches that have moved. The branch `always` is included even if it has not moved, in case the
   * server failed to apply it before. Concurrent calls reach `deliver` in the order in which they were bundled.
   */
  bundleUpdates(runId: string, always: string | undefined, deliver: (updates?: BranchUpdates) => void): Promise<void> {
    return this.#lock.acquire('', async () => {
      const serverTips = this.#serverTips.get(runId);
      if (!serverTips) return deliver();
      const moves = Array.from(await branchTips(this.#git, runId))
        .map(([branch, to]) => ({ branch, from: serverTips.get(branch), to }))
        .filter(({ branch, from, to }) => (from !== to || branch === always) && branch !== runBranch(runId));
      if (moves.length === 0) return deliver();
      const wants = moves.map(({ to }) => to).filter((to) => !this.#haves?.includes(to));
      const bundle = wants.length > 0 ? await this.#bundles.send(this.#git, wants, this.#haves ?? []) : undefined;
      for (const { branch, to } of moves) serverTips.set(branch, to);
      deliver({ moves, bundle });
    });
  }

  /**
   * The length of `commit` tells which hash function the server's repository uses. Returns the latest received commits.
   */
  async #open(commit = ''): Promise<string[]> {
    await this.#git.run(['init', '--quiet', ...(commit.length === 64 ? ['--object-format=sha256'] : [])]);
    // Linked worktrees left by format 1 keep their files, but are detached so that their branches can be used again.
    const earlier = join(this.#git.cwd, '.git', 'worktrees');
    for (const name of existsSync(earlier) ? readdirSync(earlier) : []) {
      await this.#git.tryRun(['update-ref', '--no-deref', `worktrees/${name}/HEAD`, `worktrees/${name}/HEAD`]);
    }
    const newest = [`--count=${MAX_HAVES}`, '--sort=-committerdate', '--format=%(objectname)', RECEIVED_REFS];
    return (await this.#git.run(['for-each-ref', ...newest])).split('\n').filter(Boolean);
  }
}
