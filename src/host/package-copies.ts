import { createHash } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { aborted } from 'node:util';
import AsyncLock from 'async-lock';
import { removeAll } from '../git/files.ts';
import { log } from '../log/log.ts';
import type { Folders } from './folders.ts';
import { CHECKS, isDisposable, type Place, type Setup } from './host.ts';
import { copyFolders, isPackageFolder, moveInto, packageFoldersOf } from './package-folders.ts';
import type { Workspace } from './setup.ts';

/**
 * Lets agents' worktrees copy the packages that the checks' worktree has installed, in place of installing them again.
 *
 * Copies go only that way, and are taken before any check runs. So the checks always run on an install of their own,
 * and nothing that one agent does to its packages reaches another. A copy is known by the key of its set-up.
 */
export class PackageCopies {
  readonly #folders: Folders;
  /** For the folder of each copy, the `node_modules` folders in it, once they are there. */
  readonly #copies = new Map<string, Promise<string[]>>();
  /** The runs whose install has turned out not to be one that can be copied. Their agents need not wait for it again. */
  readonly #runsWithoutCopies = new Set<string>();
  readonly #lock = new AsyncLock();

  constructor(folders: Folders) {
    this.#folders = folders;
  }

  /**
   * Runs `install` in a worktree of the checks, and keeps a copy of what it made. Meanwhile `take` waits for that.
   * Packages that were not installed from scratch are not copied, since earlier checks may have changed them.
   */
  async keep<Result extends { fromScratch: boolean }>(
    workspace: Workspace,
    setup: Setup,
    key: string,
    install: () => Promise<Result>,
  ): Promise<Result> {
    const { place, tree } = workspace;
    const dir = this.#dirOf(place, key);
    if (place.name !== CHECKS || this.#copies.has(dir) || this.#runsWithoutCopies.has(place.runId)) return install();
    const installing = install();
    const copying = installing.then(async ({ fromScratch }) => {
      if (!fromScratch || tree.record.setupKey !== key) return [];
      const paths = await packageFoldersOf(tree);
      if (paths.length > 0 && (await copyFolders(workspace, setup, paths, tree.root, dir))) return paths;
      this.#runsWithoutCopies.add(place.runId);
      return [];
    });
    // Without a copy, agents install for themselves.
    const copy = copying.catch(() => []);
    this.#copies.set(dir, copy);
    if ((await copy).length === 0) await this.#remove(dir);
    return installing;
  }

  /**
   * Puts the packages of that set-up into an agent's worktree, whose ignored paths are `ignored`. Returns false if the
   * agent must install them.
   */
  async take(workspace: Workspace, setup: Setup, key: string, ignored: string[]): Promise<boolean> {
    const { place, tree, signal } = workspace;
    const dir = this.#dirOf(place, key);
    const copy = this.#copies.get(dir);
    if (!copy || isDisposable(place.name)) return false;
    const paths = await Promise.race([copy, aborted(signal, copy)]);
    if (!paths?.length) return false;
    // Only the package manager knows whether such a folder holds old packages that would hide the new ones.
    if (ignored.some((path) => isPackageFolder(path) && !paths.includes(path))) return false;
    // The slow part happens where the agent can't write, so that it can't lead the copy elsewhere with a link.
    const incoming = join(this.#storeOf(place), 'incoming');
    try {
      const isCopied = await this.#lock.acquire(
        dir,
        async () => this.#copies.get(dir) === copy && copyFolders(workspace, setup, paths, dir, incoming),
      );
      return isCopied && (await moveInto(tree, paths, incoming));
    } finally {
      await this.#remove(incoming);
    }
  }

  /** Deletes the copies that are kept with a worktree, except that of the set-up with this key. It never rejects. */
  async removeExcept(place: Place, key?: string): Promise<void> {
    const store = this.#storeOf(place);
    const kept = key && this.#dirOf(place, key);
    const dirs = (await readdir(store).catch(() => [])).map((name) => join(store, name));
    for (const dir of dirs) if (dir !== kept) await this.#remove(dir);
  }

  /** Agents that are waiting to copy from it come first. What can't be deleted is tried again with the next copy. */
  #remove(dir: string): Promise<void> {
    return this.#lock.acquire(dir, () => {
      this.#copies.delete(dir);
      return removeAll(dir).catch((error) => log.error('deleting a copy of packages failed', error));
    });
  }

  #storeOf(place: Pick<Place, 'runId' | 'name' | 'share'>): string {
    return join(this.#folders.locationOf(place).dataDir, 'packages');
  }

  #dirOf({ runId }: Place, key: string): string {
    return join(this.#storeOf({ runId, name: CHECKS }), createHash('sha256').update(key).digest('hex').slice(0, 16));
  }
}
