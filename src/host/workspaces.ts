import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import AsyncLock from 'async-lock';
import type { Checked, Checkpoint, Committed, Failure, Prepared } from '../core/base/outcomes.ts';
import type { Share } from '../core/state/shared-folder.ts';
import { changesBetween } from '../git/changes.ts';
import { commitWork } from '../git/commit.ts';
import type { Env } from '../git/git.ts';
import { convertLinkedWorktree } from '../git/linked-worktree.ts';
import { leftoverMarkers } from '../git/markers.ts';
import { mergeIntoTask } from '../git/merge.ts';
import { linkedRecordFile, readRecord } from '../git/record.ts';
import { release, SAVE_MESSAGE, saveAndErase, saveWork } from '../git/save.ts';
import { gitSettings } from '../git/settings.ts';
import { carryOver, follow } from '../git/shared.ts';
import { Worktree } from '../git/worktree.ts';
import type { Judgement, Policy } from '../permissions/policy.ts';
import { judge } from '../permissions/policy.ts';
import type { PermissionRequest } from '../permissions/request.ts';
import type { Processes } from '../processes/processes.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { checkCommit } from './checking.ts';
import { Commands } from './commands.ts';
import { bytesIn } from './disk.ts';
import { Folders } from './folders.ts';
import {
  CHECKS,
  type Checkout,
  type CheckRequest,
  type CommitRequest,
  HOOKS,
  type Hook,
  type HookRequest,
  type Place,
  type Scope,
  type Setup,
} from './host.ts';
import { setUp, type Workspace } from './setup.ts';
import { bringBack, checkpoint, evict, isInFolder, snapshotShare } from './shares.ts';
import { resolveSymlinks } from './symlinks.ts';

/** Where work from the shared folder passes the repository's hooks, one task at a time. */
const COMMITS = 'commits';

const sparePrefixOf = ({ runId, name }: Pick<Place, 'runId' | 'name'>) => `flightdeck/${runId}/left-by-${name}`;

/** Checks out a task's branch with the run's head merged in, and gives the files that hold conflict markers. */
async function checkOutTask(tree: Worktree, branch: string, head: string): Promise<string[]> {
  const { commit, conflicts: fresh } = await mergeIntoTask(tree.habits.git, branch, head);
  await tree.switchTo(commit, branch);
  if (commit === head) return [];
  const changes = await changesBetween(tree.git, head, commit);
  const conflicts = [...new Set([...fresh, ...(await leftoverMarkers(tree.git, { base: head, commit, changes }))])];
  tree.note({ conflicts });
  return conflicts;
}

async function runHook({ place, commands, signal }: Workspace, hook: Hook, { commandMs: limitMs }: Setup) {
  let failure: Failure | undefined;
  for (const command of hook.commands)
    failure ??= await commands.run(place, { stage: 'hook', command, limitMs, signal }, hook.env);
  return failure;
}

/** The worktrees in one state folder. Work on each happens in the order it was asked for. */
export class Workspaces {
  protected readonly folders: Folders;
  protected readonly commands: Commands;
  readonly #lock = new AsyncLock();
  readonly #pending = new Set<Promise<unknown>>();

  constructor(stateDir: string, env: Env, processes: Processes, secrets: Secrets) {
    this.folders = new Folders(stateDir);
    this.commands = new Commands(this.folders, env, processes, secrets);
  }

  async prepare(place: Place, checkout: Checkout, setup: Setup, signal: AbortSignal): Promise<Prepared> {
    if (place.plain) return { conflicts: [] };
    if (place.share) return this.#join(place, place.share, setup, signal);
    if (checkout.kind === 'branch') await this.takeFromOthers(place, checkout.branch);
    return this.#work(place, signal, async (workspace) => {
      const { tree } = workspace;
      await saveWork(tree);
      let conflicts: string[] = [];
      if (checkout.kind === 'detached') await tree.switchTo(checkout.commit);
      else conflicts = await checkOutTask(tree, checkout.branch, checkout.head);
      return { conflicts, setupFailure: await setUp(workspace, setup) };
    });
  }

  /** Makes a worktree again, as it was last saved, if it has been removed. */
  async restore(place: Place, setup: Setup, signal: AbortSignal): Promise<void> {
    if (place.plain) return void mkdirSync(this.folders.locationOf(place).root, { recursive: true, mode: 0o700 });
    return this.#work(place, signal, async (workspace) => {
      const { tree } = workspace;
      const { commit, branch } = tree.record;
      if (tree.isReady) return;
      const tip = branch && (await tree.habits.git.commitOf(`refs/heads/${branch}`));
      await tree.switchTo(tip || commit, branch);
      await setUp(workspace, setup);
    });
  }

  commit(place: Place, request: CommitRequest, signal: AbortSignal): Promise<Committed> {
    if (place.share) return this.#commitShare(place, place.share, request, signal);
    return this.#work(place, signal, async (workspace) => {
      const { tree } = workspace;
      // Even the record of the worktree is gone, and so is whatever had not been saved.
      if (tree.record.commit === '') return { kind: 'restored' };
      if (!tree.isReady) await tree.switchTo(tree.record.commit, request.branch);
      const failure = tree.record.restored ? undefined : await runHook(workspace, request.hook, request.setup);
      if (failure) return { kind: 'refused', failure };
      const job = { stage: 'commit' as const, command: 'git commit', limitMs: request.setup.commandMs, signal };
      return commitWork(tree, request, (argv, input) => this.commands.run(place, { ...job, argv, input }));
    });
  }

  async save(place: Place, letGo: boolean): Promise<void> {
    const { share, plain } = place;
    if (plain) return;
    await this.#in<unknown>(place, async (tree) => {
      if (!share) return letGo ? release(tree) : saveWork(tree);
      return isInFolder(tree, share.branch) && snapshotShare(tree, place, share.branch, share, SAVE_MESSAGE);
    });
  }

  checkpoint(place: Place, message: string, scope: Scope): Promise<Checkpoint> {
    return this.#in(place, (tree) => checkpoint(tree, place, `${message}\n`, scope));
  }

  evict(place: Place): Promise<void> {
    return this.#in(place, (tree) => evict(tree, place));
  }

  hook(place: Place, { commit, setup, ...hook }: HookRequest, signal: AbortSignal): Promise<Failure | undefined> {
    return this.#work(place, signal, async (workspace) => {
      await workspace.tree.switchTo(commit);
      return (await setUp(workspace, setup)) ?? runHook(workspace, hook, setup);
    });
  }

  check(place: Place, request: CheckRequest, signal: AbortSignal): Promise<Checked> {
    return this.#work(place, signal, (workspace) => checkCommit(workspace, request));
  }

  async judge(place: Place, request: PermissionRequest, policy: Policy): Promise<Judgement> {
    const home = this.commands.env.HOME ?? homedir();
    const [root, cwd] = [this.folders.rootOf(place), this.folders.cwdOf(place)];
    return judge(request, policy, { root, cwd, home, resolve: resolveSymlinks });
  }

  async inventory(runId: string): Promise<{ name: string; bytes: number }[]> {
    const found = [];
    for (const name of this.folders.recordedNames(runId)) {
      const location = this.folders.locationOf({ runId, name });
      const isErased = !existsSync(location.root) && readRecord(location)?.changing !== false;
      if (isErased && !existsSync(linkedRecordFile(location))) continue;
      found.push({ name, bytes: (await bytesIn(location.root)) + (await bytesIn(location.dataDir)) });
    }
    return found;
  }

  async remove(place: Place): Promise<void> {
    if (place.share) return;
    if (place.plain) rmSync(this.folders.locationOf(place).root, { recursive: true, force: true });
    else await this.#in(place, (tree) => ([CHECKS, HOOKS].includes(place.name) ? tree.erase() : saveAndErase(tree)));
    await this.commands.release(place);
  }

  /** Resolves once no work is running or waiting on any worktree. */
  async idle(): Promise<void> {
    while (this.#pending.size > 0) await Promise.allSettled(this.#pending);
  }

  /** Two worktrees on one branch would each save their own files over the other's. */
  async takeFromOthers(place: Place, branch: string): Promise<void> {
    for (const name of this.folders.recordedNames(place.runId)) {
      const other = { ...place, name };
      if (name === place.name || readRecord(this.folders.locationOf(other))?.branch !== branch) continue;
      await this.#in(other, async (tree) => tree.record.branch === branch && release(tree));
    }
  }

  #in<T>(place: Place, work: (tree: Worktree) => Promise<T>): Promise<T> {
    const location = this.folders.locationOf(place);
    const result = this.#lock.acquire(location.root, async () => {
      await this.#convertLinked(place);
      const tree = new Worktree(location, place.project, await gitSettings(place.project), sparePrefixOf(place));
      await tree.repair();
      return work(tree);
    });
    this.#pending.add(result);
    return result.finally(() => this.#pending.delete(result));
  }

  /**
   * Converts all the run's linked worktrees before any is used, since one may have another's branch checked out.
   * A worktree that can't be converted fails only the work that needs it.
   */
  #convertLinked(place: Place): Promise<void> {
    const { runId, project } = place;
    const { root } = this.folders.locationOf(place);
    return this.#lock.acquire(`convert ${runId}`, async () => {
      for (const name of this.folders.linkedNames(runId)) {
        const location = this.folders.locationOf({ runId, name });
        const tree = new Worktree(location, project, await gitSettings(project), sparePrefixOf({ runId, name }));
        await convertLinkedWorktree(tree).catch((error) => {
          if (location.root === root) throw error;
        });
      }
    });
  }

  /** As `#in`, for work that runs commands. It is not started once it has been aborted. */
  #work<T>(place: Place, signal: AbortSignal, work: (workspace: Workspace) => Promise<T>): Promise<T> {
    return this.#in(place, (tree) => {
      signal.throwIfAborted();
      return work({ place, tree, commands: this.commands, signal });
    });
  }

  /** The shared folder is set up once: later, what set-up makes could not be told from work. */
  #join(place: Place, { head, branch }: Share, setup: Setup, signal: AbortSignal): Promise<Prepared> {
    return this.#work(place, signal, async (workspace) => {
      const { tree } = workspace;
      const { commit, followed } = tree.record;
      let setupFailure: Failure | undefined;
      if (!tree.isReady || !followed) {
        await tree.switchTo(commit || head);
        tree.note({ followed: followed ?? tree.record.commit });
        setupFailure = await setUp(workspace, setup);
      }
      await follow(tree, head);
      return { conflicts: branch ? await bringBack(tree, branch) : [], setupFailure };
    });
  }

  #commitShare(place: Place, share: Share, request: CommitRequest, signal: AbortSignal): Promise<Committed> {
    return this.#in(place, async (shared) => {
      const { commit, unclaimed } = await snapshotShare(shared, place, request.branch, share, request.message);
      const own = { ...place, name: COMMITS, share: undefined };
      await this.prepare(own, { kind: 'branch', branch: request.branch, head: commit }, request.setup, signal);
      const committed = await this.commit(own, request, signal).finally(() => this.save(own, true));
      if (committed.kind === 'committed') await carryOver(shared, commit, committed.commit);
      await follow(shared, share.head);
      return committed.kind === 'committed' ? { ...committed, unclaimed } : committed;
    });
  }
}
