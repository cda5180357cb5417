import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import AsyncLock from 'async-lock';
import { inheritedFrom } from '../agents/environment.ts';
import { branchPrefix } from '../core/base/branches.ts';
import type { Checked, Checkpoint, Committed, Failure, Prepared } from '../core/base/outcomes.ts';
import type { FolderOwnership } from '../core/state/shared-folder.ts';
import { changesBetween } from '../git/changes.ts';
import { commitWork } from '../git/commit.ts';
import { type Env, Git } from '../git/git.ts';
import { convertLinkedWorktree } from '../git/linked-worktree.ts';
import { leftoverMarkers } from '../git/markers.ts';
import { mergeIntoTask } from '../git/merge.ts';
import { saveAndErase, saveAndRelease, saveWork } from '../git/save.ts';
import { gitSettings } from '../git/settings.ts';
import { applyChanges, followHead } from '../git/shared-worktree.ts';
import { distrustAgents } from '../git/take-over.ts';
import { Worktree } from '../git/worktree.ts';
import { linkedRecordFile, readRecord } from '../git/worktree-record.ts';
import type { Judgement, Policy } from '../permissions/policy.ts';
import { judge } from '../permissions/policy.ts';
import type { PermissionRequest } from '../permissions/request.ts';
import type { Processes } from '../processes/processes.ts';
import type { Sandbox } from '../processes/sandbox/sandbox.ts';
import { resolveSymlinks } from '../processes/symlinks.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { checkCommit } from './check-commit.ts';
import { checkpoint } from './checkpoint.ts';
import { Commands } from './commands.ts';
import { bytesIn } from './disk.ts';
import { Folders } from './folders.ts';
import {
  type Checkout,
  type CheckRequest,
  type CommitRequest,
  type Hook,
  type HookRequest,
  isDisposable,
  type Place,
  type Scope,
  type Setup,
} from './host.ts';
import { PackageCopies } from './package-copies.ts';
import { setUp, type Workspace } from './setup.ts';
import {
  evict,
  isInFolder,
  joinFolder,
  leftOutOf,
  recordOutsideChanges,
  restoreEvicted,
  saveTask,
  snapshotTask,
} from './shared-folder.ts';
import { eraseUnlessEdited, isUserFolder } from './user-folder.ts';

/** The worktree in which work from the shared folder is inspected and passes the commit hooks, one task at a time. */
const COMMITS = 'commits';

const leftoverPrefixOf = ({ runId, name }: Pick<Place, 'runId' | 'name'>) => `${branchPrefix(runId)}left-by-${name}`;

/** Checks out a task's branch with the run's head merged in, and returns the files that hold conflict markers. */
async function checkOutTask(tree: Worktree, branch: string, head: string): Promise<string[]> {
  if (await tree.switchToNewBranch(head, branch)) return [];
  const { commit, conflicts: newConflicts } = await mergeIntoTask(tree.userGit, branch, head);
  await tree.switchTo(commit, branch);
  if (commit === head) return [];
  const changes = await changesBetween(tree.git, head, commit);
  const unresolved = await leftoverMarkers(tree.git, { base: head, commit, changes });
  const conflicts = [...new Set([...newConflicts, ...unresolved])];
  tree.updateRecord({ conflicts });
  return conflicts;
}

async function runHook({ place, commands, signal }: Workspace, hook: Hook, { commandMs: limitMs }: Setup) {
  for (const command of hook.commands) {
    const failure = await commands.run(place, { stage: 'hook', command, limitMs, signal }, hook.env);
    if (failure) return failure;
  }
  return undefined;
}

/** The worktrees in one state folder. Work on each happens in the order it was asked for. */
export class Workspaces {
  readonly folders: Folders;
  protected readonly commands: Commands;
  readonly #packages: PackageCopies;
  readonly #lock = new AsyncLock();
  readonly #pending = new Set<Promise<unknown>>();

  constructor(stateDir: string, env: Env, processes: Processes, secrets: Secrets, sandbox: Sandbox) {
    sandbox.hide(stateDir);
    this.folders = new Folders(stateDir, env);
    this.commands = new Commands(this.folders, env, processes, secrets, sandbox);
    this.#packages = new PackageCopies(this.folders);
  }

  async prepare(place: Place, checkout: Checkout, setup: Setup, signal: AbortSignal): Promise<Prepared> {
    if (place.plain) return { conflicts: [] };
    if (place.share) return this.#prepareShared(place, place.share, setup, signal);
    if (checkout.kind === 'branch') await this.takeFromOthers(place, checkout.branch);
    return this.use(place, signal, async (workspace) => {
      const { tree } = workspace;
      await saveWork(tree);
      let conflicts: string[] = [];
      if (checkout.kind === 'detached') await tree.switchTo(checkout.commit);
      else conflicts = await checkOutTask(tree, checkout.branch, checkout.head);
      return { conflicts, setupFailure: await setUp(workspace, setup), commit: tree.record.commit };
    });
  }

  /** Makes a worktree again, as it was last saved, if it has been removed. */
  async restore(place: Place, setup: Setup, signal: AbortSignal): Promise<void> {
    if (place.plain) {
      mkdirSync(this.folders.locationOf(place).root, { recursive: true, mode: 0o700 });
      return;
    }
    return this.use(place, signal, async (workspace) => {
      const { tree } = workspace;
      const { commit, branch } = tree.record;
      if (tree.isReady) return;
      const tip = branch && (await tree.userGit.commitOf(`refs/heads/${branch}`));
      await tree.switchTo(tip || commit, branch);
      await setUp(workspace, setup);
    });
  }

  commit(place: Place, request: CommitRequest, signal: AbortSignal): Promise<Committed> {
    if (place.share) return this.#commitShared(place, place.share, request, signal);
    const committing = this.use(place, signal, async (workspace): Promise<Committed> => {
      const { tree } = workspace;
      // Even the record of the worktree is gone, and so is whatever had not been saved.
      if (tree.record.commit === '') return { kind: 'restored' };
      if (!tree.isReady) await tree.switchTo(tree.record.commit, request.branch);
      const failure = tree.record.restored ? undefined : await runHook(workspace, request.hook, request.setup);
      if (failure) return { kind: 'refused', failure };
      const job = { stage: 'commit' as const, command: 'git commit', limitMs: request.setup.commandMs, signal };
      return commitWork(tree, request, (argv, input) => this.commands.run(place, { ...job, argv, input }));
    });
    return isUserFolder(place.name) ? committing.finally(() => this.#withWorktree(place, distrustAgents)) : committing;
  }

  async save(place: Place, releaseBranch: boolean): Promise<string | undefined> {
    const { share, plain } = place;
    if (plain) return undefined;
    return this.#withWorktree(place, async (tree) => {
      if (share) await saveTask(tree, place, share);
      else if (releaseBranch) await saveAndRelease(tree);
      else await saveWork(tree);
      return share ? undefined : tree.record.commit || undefined;
    });
  }

  checkpoint(place: Place, message: string, scope: Scope): Promise<Checkpoint> {
    return this.#withWorktree(place, (tree) => checkpoint(tree, place, `${message}\n`, scope));
  }

  evict(place: Place): Promise<void> {
    return this.#withWorktree(place, (tree) => evict(tree, place));
  }

  hook(place: Place, { commit, setup, ...hook }: HookRequest, signal: AbortSignal): Promise<Failure | undefined> {
    return this.use(place, signal, async (workspace) => {
      await workspace.tree.switchTo(commit);
      return (await setUp(workspace, setup)) ?? runHook(workspace, hook, setup);
    });
  }

  check(place: Place, request: CheckRequest, signal: AbortSignal): Promise<Checked> {
    return this.use(place, signal, (workspace) => checkCommit(workspace, request));
  }

  async judge(place: Place, request: PermissionRequest, policy: Policy): Promise<Judgement> {
    const home = this.commands.env.HOME ?? homedir();
    const [root, cwd] = [this.folders.rootOf(place), this.folders.cwdOf(place)];
    const sandbox = await this.commands.sandboxViewOf(place);
    return judge(request, policy, { root, cwd, home, resolve: resolveSymlinks, sandbox });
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
    else if (isDisposable(place.name)) await this.#withWorktree(place, (tree) => tree.erase());
    else await this.#withWorktree(place, isUserFolder(place.name) ? eraseUnlessEdited : saveAndErase);
    await Promise.all([this.commands.release(place), this.#packages.removeExcept(place)]);
  }

  /** Resolves once no work is running or waiting on any worktree. */
  async idle(): Promise<void> {
    while (this.#pending.size > 0) await Promise.allSettled(this.#pending);
  }

  /** Detaches any other worktree from the branch. Two on one branch would each save their files over the other's. */
  async takeFromOthers(place: Place, branch: string): Promise<void> {
    for (const name of this.folders.recordedNames(place.runId)) {
      const other = { ...place, name };
      if (name === place.name || readRecord(this.folders.locationOf(other))?.branch !== branch) continue;
      await this.#withWorktree(other, async (tree) => tree.record.branch === branch && saveAndRelease(tree));
    }
  }

  /** Runs `work` once earlier work on that worktree has ended, and the worktree has been repaired. */
  #withWorktree<T>(place: Place, work: (tree: Worktree) => Promise<T>): Promise<T> {
    const location = this.folders.locationOf(place);
    const result = this.#lock.acquire(location.root, async () => {
      await this.#convertLinked(place);
      const [settings, sandbox] = await Promise.all([gitSettings(place.project), this.commands.sandboxOf(place)]);
      // Filters, and what an agent has configured in git, get git's environment.
      const git = new Git(settings.git.cwd, inheritedFrom(settings.git.env));
      const tree = new Worktree({ ...location, sandbox }, place.project, { ...settings, git }, leftoverPrefixOf(place));
      await tree.repair();
      if (place.share) await recordOutsideChanges(tree);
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
        const tree = new Worktree(location, project, await gitSettings(project), leftoverPrefixOf({ runId, name }));
        await convertLinkedWorktree(tree).catch((error) => {
          if (location.root === root) throw error;
        });
      }
    });
  }

  /** As `#withWorktree`, for work that runs commands. It is not started once it has been aborted. */
  use<T>(place: Place, signal: AbortSignal, work: (workspace: Workspace) => Promise<T>): Promise<T> {
    return this.#withWorktree(place, (tree) => {
      signal.throwIfAborted();
      return work({ place, tree, commands: this.commands, packages: this.#packages, signal });
    });
  }

  /** The shared folder is set up only once, because later set-up's products could not be told from the agents' work. */
  #prepareShared(
    place: Place,
    { head, branch }: FolderOwnership,
    setup: Setup,
    signal: AbortSignal,
  ): Promise<Prepared> {
    return this.use(place, signal, async (workspace) => {
      const { tree } = workspace;
      const { commit, followed } = tree.record;
      let setupFailure: Failure | undefined;
      if (!tree.isReady || !followed) {
        await tree.switchTo(commit || head);
        tree.updateRecord({ followed: followed ?? tree.record.commit });
        setupFailure = await setUp(workspace, setup);
      }
      await followHead(tree, head);
      if (!branch) return { conflicts: [], setupFailure };
      await joinFolder(tree, branch);
      return { conflicts: await restoreEvicted(tree, branch), setupFailure };
    });
  }

  /** Snapshots the task's files, commits them in a worktree of their own, and brings back what the hooks edited. */
  #commitShared(place: Place, share: FolderOwnership, request: CommitRequest, signal: AbortSignal): Promise<Committed> {
    return this.#withWorktree(place, async (shared) => {
      const { branch } = request;
      if (!isInFolder(shared, branch)) return { kind: 'restored' };
      const { commit, unclaimed } = await snapshotTask(shared, place, branch, share, request.message);
      const commitPlace = { ...place, name: COMMITS, share: undefined };
      await this.prepare(commitPlace, { kind: 'branch', branch, head: commit }, request.setup, signal);
      const committed = await this.commit(commitPlace, request, signal).finally(() => this.save(commitPlace, true));
      if (committed.kind === 'committed') await applyChanges(shared, commit, committed.commit);
      await followHead(shared, share.head);
      if (committed.kind !== 'committed') return committed;
      return { ...committed, unclaimed, ...(await leftOutOf(shared, place, share, { ...committed, branch })) };
    });
  }
}
