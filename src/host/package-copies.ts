import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { aborted } from 'node:util';
import AsyncLock from 'async-lock';
import { removeAll } from '../git/files.ts';
import { installedCommitHooks } from '../git/hooks.ts';
import type { Worktree } from '../git/worktree.ts';
import { log } from '../log/log.ts';
import { staysInside } from '../processes/symlinks.ts';
import type { Folders } from './folders.ts';
import { CHECKS, isDisposable, type Place, type Setup } from './host.ts';
import type { Workspace } from './setup.ts';

/** npm and Yarn 1 unpack every package anew in each folder. The other package managers have a store to link from. */
const PLAIN_INSTALL = /^(npm (ci|install)|yarn install)( --[\w=-]+)*$/;

/** This clones files where the file system has copy-on-write. Node's own `cp` never clones on macOS, and is slower. */
const COPY = process.platform === 'darwin' ? ['cp', '-Rpc'] : ['cp', '-a', '--reflink=auto'];

/** Whether the command does nothing but install packages, so that a copy of those can stand for running it. */
export const isPlainInstall = ({ command = '' }: Setup): boolean => PLAIN_INSTALL.test(command);

/** The `node_modules` folders that set-up has made. There are none if it failed, or has made anything else. */
async function packageFoldersOf(tree: Worktree): Promise<string[]> {
  const { setupKey, installed = [], products } = tree.record;
  const hasOnlyPackages = installed.every((path) => /(^|\/)node_modules\/$/.test(path));
  if (!setupKey || !hasOnlyPackages || Object.keys(products).length > 0) return [];
  return (await installedCommitHooks(tree)) ? [] : installed.map((path) => path.slice(0, -1));
}

/** Copies folders, by their relative paths, into a new folder. Returns whether all of them were copied. */
async function copyFolders(workspace: Workspace, setup: Setup, paths: string[], from: string, to: string) {
  const { place, commands, signal } = workspace;
  await removeAll(to);
  for (const path of paths) {
    mkdirSync(dirname(join(to, path)), { recursive: true, mode: 0o700 });
    const argv = [...COPY, join(from, path), join(to, path)];
    const job = { stage: 'setup' as const, command: argv.join(' '), argv, limitMs: setup.commandMs, signal };
    if (await commands.runOwn(place, job)) return false;
  }
  return true;
}

/** Moves folders into a worktree, in place of those that it has. Returns false if a link would lead one out of it. */
async function moveInto({ root }: Worktree, paths: string[], from: string): Promise<boolean> {
  for (const path of paths) {
    const folder = join(root, path);
    if (!staysInside(root, dirname(folder))) return false;
    await removeAll(folder);
    mkdirSync(dirname(folder), { recursive: true });
    renameSync(join(from, path), folder);
  }
  return true;
}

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
  readonly #lock = new AsyncLock();

  constructor(folders: Folders) {
    this.#folders = folders;
  }

  /** Runs `install` in a worktree of the checks, and keeps a copy of what it made. Meanwhile `take` waits for that. */
  async keep<Result>(workspace: Workspace, setup: Setup, key: string, install: () => Promise<Result>): Promise<Result> {
    const { place, tree } = workspace;
    const dir = this.#dirOf(place, key);
    if (place.name !== CHECKS || this.#copies.has(dir)) return install();
    const installing = install();
    const copying = installing.then(async () => {
      const paths = await packageFoldersOf(tree);
      return (await copyFolders(workspace, setup, paths, tree.root, dir)) ? paths : [];
    });
    // Without a copy, agents install for themselves.
    const copy = copying.catch(() => []);
    this.#copies.set(dir, copy);
    if ((await copy).length === 0) await this.#remove(dir);
    return installing;
  }

  /** Puts the packages of that set-up into an agent's worktree. Returns false if there is no copy of them. */
  async take(workspace: Workspace, setup: Setup, key: string): Promise<boolean> {
    const { place, tree, signal } = workspace;
    const dir = this.#dirOf(place, key);
    const copy = this.#copies.get(dir);
    if (!copy || isDisposable(place.name)) return false;
    const paths = await Promise.race([copy, aborted(signal, copy)]);
    if (!paths?.length) return false;
    // The slow part happens where the agent can't write, so that it can't lead the copy elsewhere with a link.
    const incoming = join(tree.dataDir, 'incoming');
    const isCopied = await this.#lock.acquire(
      dir,
      async () => this.#copies.get(dir) === copy && copyFolders(workspace, setup, paths, dir, incoming),
    );
    const isTaken = isCopied && (await moveInto(tree, paths, incoming));
    await removeAll(incoming);
    return isTaken;
  }

  /** Deletes the copies that a worktree has kept, except that of the set-up with this key. */
  async removeExcept(place: Place, key?: string): Promise<void> {
    const all = this.#allOf(place);
    if (place.name !== CHECKS || !existsSync(all)) return;
    const kept = key && this.#dirOf(place, key);
    for (const name of readdirSync(all)) if (join(all, name) !== kept) await this.#remove(join(all, name));
  }

  /** Agents that are waiting to copy from it come first. What can't be deleted is tried again with the next copy. */
  #remove(dir: string): Promise<void> {
    return this.#lock.acquire(dir, () => {
      this.#copies.delete(dir);
      return removeAll(dir).catch((error) => log.error('deleting a copy of packages failed', error));
    });
  }

  #allOf({ runId }: Place): string {
    return join(this.#folders.locationOf({ runId, name: CHECKS }).dataDir, 'packages');
  }

  #dirOf(place: Place, key: string): string {
    return join(this.#allOf(place), createHash('sha256').update(key).digest('hex').slice(0, 16));
  }
}
