import { createHash } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Failure } from '../core/base/outcomes.ts';
import { matcher } from '../core/base/paths.ts';
import { fromProject } from '../core/base/project.ts';
import { copyInto, dotenvValues } from '../git/copies.ts';
import { fileAt, fileStamp, ignoredPaths, modifiedAndNewFiles } from '../git/files.ts';
import { splitNul } from '../git/git.ts';
import type { Worktree } from '../git/worktree.ts';
import type { Commands } from './commands.ts';
import type { Place, Setup } from './host.ts';
import type { PackageCopies } from './package-copies.ts';
import { isPlainInstall } from './package-folders.ts';

/** One worktree, and what is needed to run commands in it. */
export interface Workspace {
  place: Place;
  tree: Worktree;
  commands: Commands;
  packages: PackageCopies;
  signal: AbortSignal;
}

/** Runs work in a worktree of this machine, once earlier work there has ended. */
export interface WorkspaceAccess {
  use<T>(place: Place, signal: AbortSignal, work: (workspace: Workspace) => Promise<T>): Promise<T>;
}

/** A key that changes whenever set-up must run again: with every commit, unless the user has named set-up's inputs. */
export async function setupKey(tree: Worktree, commit: string, { command, inputs }: Setup): Promise<string> {
  if (!inputs) return `${commit} ${command}`;
  const matches = matcher(inputs);
  const rows = splitNul(await tree.userGit.run(['ls-tree', '-r', '-z', '--full-tree', commit])).filter((row) => {
    const path = row.slice(row.indexOf('\t') + 1);
    return matches(path) || matches(fromProject(tree.project, path));
  });
  return `${createHash('sha256').update(rows.join('\0')).digest('hex')} ${command}`;
}

/** Whether what set-up made in this worktree is still there, and still good for that commit. */
export async function isSetUpFor(tree: Worktree, commit: string, setup: Setup): Promise<boolean> {
  const { setupKey: known, installed = [] } = tree.record;
  if (!known || installed.some((path) => !existsSync(join(tree.root, path)))) return false;
  return known === (await setupKey(tree, commit, setup));
}

/** Records what set-up has made, so that none of it is saved as work. `ignoredBefore` lists what was there before. */
async function recordProducts(tree: Worktree, ignoredBefore: string[]): Promise<void> {
  const [touched, ignored] = await Promise.all([modifiedAndNewFiles(tree.git), ignoredPaths(tree.git)]);
  const others = new Set(ignoredBefore);
  for (const path of tree.record.installed ?? []) others.delete(path);
  tree.updateRecord({
    installed: ignored.filter((path) => !others.has(path)),
    products: Object.fromEntries(touched.map((path) => [String(path), fileStamp(fileAt(tree.root, path))])),
  });
}

/** Runs the set-up command, unless all that it would make can be copied from the checks' install. */
async function runOrCopy(
  workspace: Workspace,
  setup: Setup,
  command: string,
  ignored: string[],
): Promise<Failure | undefined> {
  const { place, tree, commands, packages, signal } = workspace;
  const key = isPlainInstall(setup) && (await setupKey(tree, tree.record.commit, setup));
  if (key && (await packages.take(workspace, setup, key, ignored))) return undefined;
  return commands.run(place, { stage: 'setup', command, limitMs: setup.commandMs, signal });
}

/** Copies the `workspace.copy` files and runs set-up. The worktree must hold no unsaved work. */
export async function setUp(workspace: Workspace, setup: Setup): Promise<Failure | undefined> {
  const { place, tree, commands, signal } = workspace;
  const { command, disabled, copy: patterns, commandMs: limitMs } = setup;
  const { commit } = tree.record;
  mkdirSync(commands.folders.cwdOf(place), { recursive: true });
  const isCurrent = command !== undefined && (await isSetUpFor(tree, commit, setup));
  // Set-up may have deleted a copy on purpose, so deleted copies come back only when set-up runs after them.
  const copied = await copyInto(tree, { patterns, subdir: place.project.subdir, replaceDeleted: !isCurrent });
  for (const path of copied) commands.secrets.learn(dotenvValues(join(place.project.root, path)));
  if (isCurrent) return undefined;

  // A worktree that has been wiped, or is new, has no record of what is installed. Its environment starts empty too.
  if (disabled || tree.record.installed === undefined) await commands.removeEnvironment(place);
  if (disabled) return undefined;
  if (!command) {
    tree.updateRecord({ installed: tree.record.installed ?? [] });
    return commands.createEnvironment(place, tree.git, { limitMs, signal });
  }

  // Until set-up's products are recorded, they could be mistaken for work, so nothing may be saved.
  tree.updateRecord({ changing: true, setupKey: undefined });
  const ignoredBefore = await ignoredPaths(tree.git);
  const failure =
    (await commands.createEnvironment(place, tree.git, { limitMs, signal })) ??
    (await runOrCopy(workspace, setup, command, ignoredBefore));
  await recordProducts(tree, ignoredBefore);
  tree.updateRecord({ changing: false, setupKey: failure ? undefined : await setupKey(tree, commit, setup) });
  return failure;
}
