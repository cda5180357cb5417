import { mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { SettledConflict } from '../../core/base/outcomes.ts';
import { removeAll } from '../files.ts';
import { configArgs, type Git, splitNul } from '../git.ts';
import type { MergeAttributes } from './attributes.ts';
import { readConflicts, readTexts } from './conflicts.ts';
import { settleFile } from './file.ts';
import { isLockfile, lockFormatOf } from './lock-formats.ts';
import { type LockConflict, type RunManager, regenerate } from './lockfile.ts';
import { Doubt } from './sides.ts';

// Settles all the conflicts of a merge, or none.

/** What is needed to write lockfiles anew. */
export interface PackageManagers {
  run: RunManager;
  /** Gives the settings that make git's filters run in the package managers' sandbox, if they have one. */
  filterSettings?(): Promise<string[]>;
  /** Scratch checkouts are made in this folder. What is in it may be deleted at any time between two merges. */
  scratchDir: string;
  /** The name of their top folder. npm writes it into the lockfile of a package that has no name. */
  checkoutName: string;
}

/** A merge whose text files are settled, and whose lockfiles still need their package managers. */
export interface Plan {
  texts: Map<string, string>;
  lockfiles: LockConflict[];
  settled: SettledConflict[];
}

async function unlessInDoubt<T>(attempt: Promise<T>): Promise<T | undefined> {
  try {
    return await attempt;
  } catch (error) {
    // Data that is nested too deeply overflows the stack.
    if (error instanceof Doubt || error instanceof RangeError) return undefined;
    throw error;
  }
}

async function makePlan(attributes: MergeAttributes, landed: string, task: string): Promise<Plan> {
  const { git } = attributes;
  const conflicts = await readConflicts(git, landed, task);
  if (!(await attributes.areMergedAsText(conflicts.map(({ path }) => path))))
    throw new Doubt('the attributes ask for another kind of merge');
  const plan: Plan = { texts: new Map(), lockfiles: [], settled: [] };
  for (const conflict of conflicts) {
    const { path } = conflict;
    const texts = await readTexts(git, conflict, isLockfile(path));
    if (isLockfile(path)) {
      const format = lockFormatOf(path, texts.landed);
      if (!format) throw new Doubt(`no package manager is known for ${path}`);
      plan.lockfiles.push({ path, format, texts });
      plan.settled.push({ path, how: `written anew by ${format.argv[0]}` });
    } else {
      const { text, how } = await settleFile(git, path, texts);
      plan.texts.set(path, text);
      plan.settled.push({ path, how });
    }
  }
  return plan;
}

/** Returns undefined if any conflict between the two commits needs judgement. Runs no package manager. */
export const planSettling = (attributes: MergeAttributes, landed: string, task: string): Promise<Plan | undefined> =>
  unlessInDoubt(makePlan(attributes, landed, task));

/** Replaces the content of files in the index. They keep their modes. */
async function stage(git: Git, texts: Map<string, string>): Promise<void> {
  if (texts.size === 0) return;
  const entries: string[] = [];
  for (const row of splitNul(await git.run(['--literal-pathspecs', 'ls-files', '-sz', '--', ...texts.keys()]))) {
    const path = row.slice(row.indexOf('\t') + 1);
    const blob = await git.run(['hash-object', '-w', '--stdin'], Buffer.from(texts.get(path) ?? '', 'latin1'));
    entries.push(`${row.split(' ')[0]} ${blob}\t${path}\0`);
  }
  await git.run(['update-index', '-z', '--index-info'], entries.join(''));
}

async function stageLockfiles(git: Git, lockfiles: LockConflict[], managers: PackageManagers) {
  // This also removes what a crash has left.
  await removeAll(managers.scratchDir);
  await mkdir(managers.scratchDir, { recursive: true, mode: 0o700 });
  const dir = await mkdtemp(join(managers.scratchDir, 'merge-'));
  try {
    const root = join(dir, managers.checkoutName);
    await mkdir(root);
    const checkout = git.at(root).with({ GIT_WORK_TREE: root, GIT_LFS_SKIP_SMUDGE: '1' });
    const filters = configArgs((await managers.filterSettings?.()) ?? []);
    const { code, stderr } = await checkout.tryRun([...filters, 'checkout-index', '--all']);
    if (code !== 0) throw new Doubt(stderr);
    for (const lockfile of lockfiles) await stage(git, await regenerate(lockfile, root, managers.run));
  } finally {
    await removeAll(dir);
  }
}

async function writeTree(attributes: MergeAttributes, tree: string, plan: Plan, managers: PackageManagers) {
  const git = attributes.git.with({ GIT_INDEX_FILE: join(attributes.dir, 'index') });
  await git.run(['read-tree', tree]);
  await stage(git, plan.texts);
  if (plan.lockfiles.length > 0) await stageLockfiles(git, plan.lockfiles, managers);
  return git.run(['write-tree']);
}

/** Turns git's merged tree, with its markers, into the settled one. Returns undefined if a lockfile can't be written. */
export const settledTree = (
  attributes: MergeAttributes,
  tree: string,
  plan: Plan,
  managers: PackageManagers,
): Promise<string | undefined> => unlessInDoubt(writeTree(attributes, tree, plan, managers));
