import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Share } from '../core/locks/share.ts';
import type { Checkpoint, Committed, Failure, Prepared } from '../core/outcomes.ts';
import { type Judgement, judge, type Policy } from '../core/permissions/policy.ts';
import type { PermissionRequest } from '../core/permissions/request.ts';
import type { Secrets } from '../core/secrets.ts';
import { leftoverMarkers } from '../git/changes.ts';
import { commitWork } from '../git/commit.ts';
import { isInstalled, manifestsKey, valuesIn } from '../git/files.ts';
import { type Env, unpinned } from '../git/git.ts';
import { habitsOf } from '../git/habits.ts';
import { Serial } from '../git/serial.ts';
import { carryOver, follow } from '../git/shared.ts';
import { branchIn, SAVE_MESSAGE, Worktree } from '../git/worktree.ts';
import type { Processes } from '../processes/processes.ts';
import { type Logged, runLogged } from '../processes/shell.ts';
import { bytesIn } from './disk.ts';
import { whereItLeads } from './ground.ts';
import {
  CHECKS,
  type Checkout,
  type CommitRequest,
  HOOKS,
  type Hook,
  type Place,
  type Scope,
  type Setup,
} from './host.ts';
import { bringBack, checkpoint, evict, isInFolder, snapshotShare } from './shares.ts';

const SHARED = 'shared';
/** Where work from the shared folder passes the repository's hooks, one task at a time. */
const COMMITS = 'commits';

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** The worktrees in one state folder, and the commands that run in them. */
export class Workspaces {
  readonly #stateDir: string;
  readonly #env: Env;
  readonly #processes: Processes;
  readonly #secrets: Secrets;
  readonly #serial = new Serial();
  readonly #ports = new Map<string, number>();
  #logs = 0;

  constructor(stateDir: string, env: Env, processes: Processes, secrets: Secrets) {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    this.#stateDir = realpathSync(stateDir);
    this.#env = unpinned(env);
    this.#processes = processes;
    this.#secrets = secrets;
  }

  rootOf({ runId, name, share, plain, project }: Place): string {
    if (plain?.cwd !== undefined) return whereItLeads(resolve(project.root, plain.cwd));
    return join(this.#stateDir, 'worktrees', runId, share ? SHARED : name);
  }

  cwdOf(place: Place): string {
    return join(this.rootOf(place), place.project.subdir);
  }

  async envOf(place: Place): Promise<Env> {
    const root = this.rootOf(place);
    while (!this.#ports.has(root)) {
      const port = await freePort();
      if (![...this.#ports.values()].includes(port)) this.#ports.set(root, port);
    }
    const mends = place.plain ? {} : (await habitsOf(place.project)).mends;
    return { ...this.#env, ...mends, PWD: this.cwdOf(place), PORT: String(this.#ports.get(root)) };
  }

  async prepare(place: Place, checkout: Checkout, setup: Setup, signal: AbortSignal): Promise<Prepared> {
    if (place.plain) return { conflicts: [] };
    if (place.share) return this.#join(place, place.share, setup, signal);
    if (checkout.kind === 'branch') await this.takeFromOthers(place, checkout.branch);
    return this.#in(place, async (tree) => {
      signal.throwIfAborted();
      await tree.save();
      let conflicts: string[] = [];
      if (checkout.kind === 'detached') await tree.switchTo(checkout.commit);
      else {
        const { branch, head } = checkout;
        const merged = await tree.merged(branch, head);
        await tree.switchTo(merged.commit, branch);
        const earlier = merged.commit === head ? [] : await leftoverMarkers(tree.git, head, merged.commit);
        conflicts = [...new Set([...merged.conflicts, ...earlier])];
      }
      return { conflicts, setupFailure: await this.#setUp(place, tree, setup, signal) };
    });
  }

  /** Makes a worktree again, as it was last saved, if it has been removed. */
  async restore(place: Place, setup: Setup, signal: AbortSignal): Promise<void> {
    if (place.plain) return void mkdirSync(this.rootOf({ ...place, plain: {} }), { recursive: true, mode: 0o700 });
    return this.#in(place, async (tree) => {
      const { commit, branch, changing } = tree.memo;
      if (tree.exists && !changing) return;
      const tip = branch && (await tree.habits.git.commitOf(`refs/heads/${branch}`));
      await tree.switchTo(tip || commit, branch);
      await this.#setUp(place, tree, setup, signal);
    });
  }

  commit(place: Place, request: CommitRequest, signal: AbortSignal): Promise<Committed> {
    if (place.share) return this.#commitShare(place, place.share, request, signal);
    return this.#in(place, async (tree) => {
      if (!tree.exists || tree.memo.changing) await tree.switchTo(tree.memo.commit, request.branch);
      const failure = await this.#runHook(place, request.hook, request.setup, signal);
      if (failure) return { kind: 'refused', failure };
      const job = { stage: 'commit' as const, command: 'git commit', limitMs: request.setup.commandMs, signal };
      return commitWork(tree, request, (argv, input) => this.#run(place, { ...job, argv, input }));
    });
  }

  async save(place: Place, release: boolean): Promise<void> {
    const { share, plain } = place;
    if (plain) return;
    await this.#in<unknown>(place, async (tree) => {
      if (!share) return release ? tree.release() : tree.save();
      return isInFolder(tree, share.branch) && snapshotShare(tree, place, share.branch, share, SAVE_MESSAGE);
    });
  }

  checkpoint(place: Place, message: string, scope: Scope): Promise<Checkpoint> {
    return this.#in(place, (tree) => checkpoint(tree, place, `${message}\n`, scope));
  }

  evict(place: Place): Promise<void> {
    return this.#in(place, (tree) => evict(tree, place));
  }

  hook(place: Place, { commit, setup, ...hook }: Hook & { commit: string; setup: Setup }, signal: AbortSignal) {
    return this.#in(place, async (tree) => {
      signal.throwIfAborted();
      await tree.switchTo(commit);
      return (await this.#setUp(place, tree, setup, signal)) ?? this.#runHook(place, hook, setup, signal);
    });
  }

  check(place: Place, commit: string, checks: string[], setup: Setup, signal: AbortSignal) {
    return this.#in(place, async (tree): Promise<Failure | undefined> => {
      signal.throwIfAborted();
      await tree.switchTo(commit);
      // What an earlier check built could stand in for a file that this commit has lost.
      for (const path of await tree.leavings())
        if (!isInstalled(path)) rmSync(join(tree.root, path), { force: true, recursive: true });
      let failure = await this.#setUp(place, tree, setup, signal);
      for (const command of checks)
        failure ??= await this.#run(place, { stage: 'check', command, limitMs: setup.commandMs, signal });
      return failure;
    });
  }

  async judge(place: Place, request: PermissionRequest, policy: Policy): Promise<Judgement> {
    const home = this.#env.HOME ?? homedir();
    return judge(request, policy, { root: this.rootOf(place), cwd: this.cwdOf(place), home, resolve: whereItLeads });
  }

  inventory(runId: string): Promise<{ name: string; bytes: number }[]> {
    const dir = join(this.#stateDir, 'worktrees', runId);
    const names = existsSync(dir) ? readdirSync(dir).filter((name) => existsSync(join(dir, `${name}.json`))) : [];
    return Promise.all(names.map(async (name) => ({ name, bytes: await bytesIn(join(dir, name)) })));
  }

  async remove(place: Place): Promise<void> {
    if (place.share) return;
    if (place.plain) rmSync(this.rootOf({ ...place, plain: {} }), { recursive: true, force: true });
    else await this.#in(place, (tree) => tree.remove(![CHECKS, HOOKS].includes(place.name)));
    this.#ports.delete(this.rootOf(place));
  }

  idle(): Promise<void> {
    return this.#serial.idle();
  }

  #in<T>(place: Place, work: (tree: Worktree) => Promise<T>): Promise<T> {
    const root = this.rootOf(place);
    const spare = `flightdeck/${place.runId}/left-by-${place.name}`;
    return this.#serial.run(root, async () => work(await Worktree.open(place.project, root, spare)));
  }

  /** The shared folder is set up once: later, what set-up makes could not be told from work. */
  #join(place: Place, { head, branch }: Share, setup: Setup, signal: AbortSignal): Promise<Prepared> {
    return this.#in(place, async (tree) => {
      signal.throwIfAborted();
      const { commit, changing, followed } = tree.memo;
      let setupFailure: Failure | undefined;
      if (!tree.exists || changing || !followed) {
        await tree.switchTo(commit || head);
        tree.note({ followed: followed ?? tree.memo.commit });
        setupFailure = await this.#setUp(place, tree, setup, signal);
      }
      await follow(tree, head);
      return { conflicts: branch ? await bringBack(tree, branch) : [], setupFailure };
    });
  }

  #commitShare(place: Place, share: Share, request: CommitRequest, signal: AbortSignal): Promise<Committed> {
    return this.#in(place, async (shared) => {
      const { commit, unclaimed } = await snapshotShare(shared, place, request.branch, share, request.message);
      const desk = { ...place, name: COMMITS, share: undefined };
      await this.prepare(desk, { kind: 'branch', branch: request.branch, head: commit }, request.setup, signal);
      const committed = await this.commit(desk, request, signal).finally(() => this.save(desk, true));
      if (committed.kind === 'committed') await carryOver(shared, commit, committed.commit);
      await follow(shared, share.head);
      return committed.kind === 'committed' ? { ...committed, unclaimed } : committed;
    });
  }

  /** Two worktrees on one branch would each save their own files over the other's. */
  async takeFromOthers(place: Place, branch: string): Promise<void> {
    const dir = dirname(this.rootOf(place));
    for (const file of existsSync(dir) ? readdirSync(dir) : []) {
      const other = { ...place, name: file.replace(/\.json$/, '') };
      if (other.name === file || other.name === place.name || branchIn(this.rootOf(other)) !== branch) continue;
      await this.#in(other, async (tree) => tree.memo.branch === branch && tree.release());
    }
  }

  async #setUp(place: Place, tree: Worktree, { command, copy, commandMs }: Setup, signal: AbortSignal) {
    mkdirSync(this.cwdOf(place), { recursive: true });
    for (const path of await tree.copy(copy)) this.#secrets.learn(valuesIn(join(tree.root, path)));
    const key = command && `${await manifestsKey(tree.git)} ${command}`;
    if (!command || key === tree.memo.setupKey) return undefined;
    // Until we know what it made, nothing here may be taken for work.
    tree.note({ changing: true, setupKey: undefined });
    const failure = await this.#run(place, { stage: 'setup', command, limitMs: commandMs, signal });
    await tree.noteProducts(failure ? undefined : key);
    tree.note({ changing: false });
    return failure;
  }

  async #runHook(place: Place, { commands, env }: Hook, { commandMs }: Setup, signal: AbortSignal) {
    let failure: Failure | undefined;
    for (const command of commands)
      failure ??= await this.#run(place, { stage: 'hook', command, limitMs: commandMs, signal }, env);
    return failure;
  }

  async #run(place: Place, job: Omit<Logged, 'cwd' | 'env' | 'log' | 'secrets'>, facts: Env = {}) {
    const name = `${place.name}-${job.stage}-${Date.now().toString(36)}-${++this.#logs}.log`;
    const log = join(this.#stateDir, 'runs', place.runId, 'logs', name);
    const cwd = job.argv ? this.rootOf(place) : this.cwdOf(place);
    return runLogged(this.#processes, {
      ...job,
      log,
      cwd,
      secrets: this.#secrets,
      env: { ...(job.stage === 'check' && { CI: 'true' }), ...(await this.envOf(place)), ...facts },
    });
  }
}
