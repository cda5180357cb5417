import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import AsyncLock from 'async-lock';
import type { Project } from '../core/base/project.ts';
import { runBranch } from '../core/rules/lifecycle.ts';
import { Git, userEnv } from '../git/git.ts';
import { type Shipment, tipsOf } from './branches.ts';
import type { Bundles } from './bundles.ts';
import { type Kit, unpackKit } from './kit.ts';

/** The commits that came from the server, and so need not go back to it. */
const RECEIVED = 'refs/received/';
const MOST_HAVES = 50;

type Fetch = (wants: string[], haves: string[]) => Promise<string | undefined>;

/** A worker's copy of one repository. It has no remote, and no files checked out but the kit. */
export class Mirror {
  readonly #git: Git;
  readonly #bundles: Bundles;
  readonly #lock = new AsyncLock();
  /** For each run, its branches as the server last knew them. Those of an earlier lease are never sent. */
  readonly #shipped = new Map<string, Map<string, string>>();
  readonly #handed = new Set<string>();
  #haves?: string[];
  #kit?: string;

  constructor(dir: string, theirs: Project, bundles: Bundles) {
    const root = join(dir, createHash('sha256').update(theirs.gitDir).digest('hex').slice(0, 16));
    this.#git = new Git(root, userEnv());
    this.#bundles = bundles;
  }

  projectFor({ subdir }: Project): Project {
    return { root: this.#git.cwd, gitDir: join(this.#git.cwd, '.git'), subdir };
  }

  /** Brings in those commits, and the kit. */
  stock(
    { runId, subdir, commits, kit }: { runId: string; subdir: string; commits: string[]; kit?: Kit },
    fetch: Fetch,
  ) {
    return this.#lock.acquire('', async () => {
      const git = this.#git;
      mkdirSync(join(git.cwd, subdir), { recursive: true, mode: 0o700 });
      this.#haves ??= await this.#open(commits[0]);
      if (!this.#shipped.has(runId)) this.#shipped.set(runId, await tipsOf(git, runId));
      if (kit && JSON.stringify(kit) !== this.#kit) {
        await unpackKit(git, kit);
        this.#kit = JSON.stringify(kit);
      }
      const haves = this.#haves;
      const wants = [...new Set(commits)].filter((commit) => !haves.includes(commit));
      if (wants.length === 0) return;
      const bundle = await fetch(wants, haves);
      if (bundle) await this.#bundles.receive(git, bundle);
      await git.run(['update-ref', '--stdin'], wants.map((id) => `update ${RECEIVED}${id} ${id}\n`).join(''));
      this.#haves = [...wants, ...haves].slice(0, MOST_HAVES);
    });
  }

  /** Puts a task's branch where the server has it, unless it is only ahead by work of this lease. */
  async hand(runId: string, branch: string, tip: string | undefined, release: () => Promise<void>): Promise<void> {
    const git = this.#git;
    const ref = `refs/heads/${branch}`;
    const own = await git.commitOf(ref);
    const isCurrent = own === tip || (own && this.#handed.has(branch) && (!tip || (await git.contains(own, tip))));
    this.#handed.add(branch);
    if (isCurrent) return;
    if (own) await release();
    await this.#lock.acquire('', async () => {
      await git.run(tip ? ['update-ref', ref, tip] : ['update-ref', '-d', ref]);
      if (tip) this.#shipped.get(runId)?.set(branch, tip);
      else this.#shipped.get(runId)?.delete(branch);
    });
  }

  /**
   * Packs the run's branches that have moved, and `always` even if it has not, in case the server failed to take it.
   * `deliver` is called in the order of packing.
   */
  ship(runId: string, always: string | undefined, deliver: (shipment?: Shipment) => void): Promise<void> {
    return this.#lock.acquire('', async () => {
      const shipped = this.#shipped.get(runId);
      if (!shipped) return deliver();
      const moves = Array.from(await tipsOf(this.#git, runId))
        .map(([branch, to]) => ({ branch, from: shipped.get(branch), to }))
        .filter(({ branch, from, to }) => (from !== to || branch === always) && branch !== runBranch(runId));
      if (moves.length === 0) return deliver();
      const wants = moves.map(({ to }) => to).filter((to) => !this.#haves?.includes(to));
      const bundle = wants.length > 0 ? await this.#bundles.send(this.#git, wants, this.#haves ?? []) : undefined;
      for (const { branch, to } of moves) shipped.set(branch, to);
      deliver({ moves, bundle });
    });
  }

  async #open(commit = ''): Promise<string[]> {
    await this.#git.run(['init', '--quiet', ...(commit.length === 64 ? ['--object-format=sha256'] : [])]);
    // Linked worktrees that format 1 made in earlier leases keep their files, but must let go of their branches.
    const earlier = join(this.#git.cwd, '.git', 'worktrees');
    for (const name of existsSync(earlier) ? readdirSync(earlier) : []) {
      await this.#git.tryRun(['update-ref', '--no-deref', `worktrees/${name}/HEAD`, `worktrees/${name}/HEAD`]);
    }
    const newest = [`--count=${MOST_HAVES}`, '--sort=-committerdate', '--format=%(objectname)', RECEIVED];
    return (await this.#git.run(['for-each-ref', ...newest])).split('\n').filter(Boolean);
  }
}
