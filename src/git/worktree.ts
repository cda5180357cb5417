import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Project } from '../core/base/project.ts';
import { createTaskBranch, setTaskBranch } from './branches.ts';
import { fileAt, fileStamp, modifiedAndNewFiles, removeAll } from './files.ts';
import { confinedFilters } from './filters.ts';
import { Git, nulTerminated } from './git.ts';
import { PrivateRepository } from './private-repository.ts';
import type { GitSettings } from './settings.ts';
import { fillSubmodules, submodulesOf } from './submodules.ts';
import { type Location, readRecord, type WorktreeRecord, writeRecord } from './worktree-record.ts';

/**
 * Overrides the user's settings: our worktrees have every file, and an index that is one file and is checked in full.
 */
const WHOLE_CHECKOUT = [
  ...['core.sparseCheckout=false', 'index.sparse=false', 'core.splitIndex=false', 'core.untrackedCache=false'],
  ...['core.ignoreStat=false', 'core.trustCtime=true', 'core.checkStat=default', 'submodule.recurse=false'],
];

/**
 * Has git write the files of a large checkout with one process for each core. It then writes filtered files before all
 * others, so this is not used with filters that may run a script of the worktree.
 */
const PARALLEL_CHECKOUT = 'checkout.workers=0';

const NOT_SET_UP = { products: {}, installed: undefined, setupKey: undefined, copyStamps: undefined };

/**
 * One of our worktrees. Callers must run one operation at a time on it. Each is safe to repeat after a crash.
 *
 * Git sees its files in two ways. Agents and commands use `repository`, which is private to the worktree. We use
 * `git`, which is the user's repository with an index of our own, so that the user's filters and configuration decide
 * what is checked out and committed, and nothing that an agent has configured. The filters run in the sandbox.
 */
export class Worktree {
  readonly root: string;
  readonly dataDir: string;
  readonly project: Project;
  readonly settings: GitSettings;
  /** Git in the user's checkout. */
  readonly userGit: Git;
  readonly git: Git;
  readonly repository: PrivateRepository;
  /** The name prefix of the branches that keep changes which belong to no task. */
  readonly leftoverPrefix: string;
  record: WorktreeRecord;
  readonly #index: string;

  constructor(location: Location, project: Project, settings: GitSettings, leftoverPrefix: string) {
    const { root, dataDir, hasFileModes, sandbox } = location;
    this.root = root;
    this.dataDir = dataDir;
    this.project = project;
    this.settings = settings;
    this.userGit = settings.git;
    this.leftoverPrefix = leftoverPrefix;
    this.record = readRecord(this) ?? { changing: true, commit: '', copied: [], products: {} };
    this.repository = new PrivateRepository(location, project, settings);
    this.#index = join(dataDir, 'index');
    const env = { ...settings.git.env, GIT_DIR: settings.gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: this.#index };
    const overrides = () => [
      ...WHOLE_CHECKOUT,
      ...(settings.filters.length === 0 ? [PARALLEL_CHECKOUT] : []),
      `core.fileMode=${hasFileModes}`,
      ...confinedFilters(settings.filters, sandbox),
    ];
    this.git = new Git(root, env, { settings: overrides, ownDir: dataDir });
  }

  /** Whether its files are there, and may hold somebody's work. */
  get isReady(): boolean {
    return !this.record.changing;
  }

  updateRecord(changes: Partial<WorktreeRecord>): void {
    this.record = { ...this.record, ...changes };
    writeRecord(this, this.record);
  }

  /** Makes its files those of `commit`, dropping whatever has not been saved. Ignored files stay. */
  async switchTo(commit: string, branch?: string): Promise<void> {
    if (branch) await setTaskBranch(this.userGit, branch, commit);
    await this.#switchFiles(commit, branch);
  }

  /**
   * As `switchTo`, with a branch that it creates, for a worktree whose work has just been saved. Returns false, and does
   * nothing, if the branch exists.
   */
  async switchToNewBranch(commit: string, branch: string): Promise<boolean> {
    if (!(await createTaskBranch(this.userGit, branch, commit))) return false;
    if (this.isReady && this.record.commit === commit) {
      // The files are that commit's already. In a large repository, comparing them again would take long.
      await this.#beginCheckout(commit, branch);
      await this.repository.copyRefs();
      await this.#finishCheckout();
    } else {
      await this.#switchFiles(commit, branch);
    }
    return true;
  }

  /** Makes it what a fresh clone of `commit` would be: nothing that an earlier command made or configured is left. */
  async resetTo(commit: string): Promise<void> {
    const previous = this.record.commit;
    const canReuse = this.isReady && !(await this.#attributesDiffer(previous, commit));
    this.updateRecord({ changing: true, copied: [], ...NOT_SET_UP });
    if (!canReuse) await this.#makeEmpty();
    for (const { path } of await submodulesOf(this.git)) await removeAll(join(this.root, path));
    await removeAll(this.repository.dir);
    await this.#checkOut(commit);
    if (canReuse) await this.removeUntracked();
    await this.#finishCheckout();
  }

  /** Deletes every file and folder that git does not track, ignored or not, except those that `keeps` accepts. */
  async removeUntracked(keeps = (_path: string) => false): Promise<void> {
    for (const path of await this.git.paths(['ls-files', '-z', '--others', '--directory'])) {
      if (!keeps(String(path))) await removeAll(fileAt(this.root, path));
    }
  }

  /** Makes our index that of `commit`, and leaves the files as they are. */
  async readIndex(commit: string): Promise<void> {
    await this.git.run(['read-tree', '--reset', commit]);
  }

  /** Makes the agent's HEAD that commit, and its index the same as ours. */
  setAgentHead(commit: string, changes: Partial<WorktreeRecord> = {}): void {
    this.repository.setHead(commit, { ...this.record, ...changes }.branch, this.#index);
    this.updateRecord({ ...changes, indexStamp: this.repository.indexStamp });
  }

  /** The files that somebody has changed. */
  async changedFiles(): Promise<Buffer[]> {
    return this.withoutSetupFiles(await modifiedAndNewFiles(this.git));
  }

  /** Leaves out the files that we copied here, and those that set-up made and nobody has changed since. */
  withoutSetupFiles(paths: Buffer[]): Buffer[] {
    const { products } = this.record;
    const copied = new Set(this.record.copied);
    const isProduct = (path: Buffer) =>
      Object.hasOwn(products, String(path)) && products[String(path)] === fileStamp(fileAt(this.root, path));
    return paths.filter((path) => !copied.has(String(path)) && !isProduct(path));
  }

  /** Repairs what somebody has deleted or replaced: the worktree's folder, its `.git`, its git folder or our index. */
  async repair(): Promise<void> {
    if (!this.isReady) return;
    // An agent whose folder was deleted may have run `git init` there, so a `.git` folder counts as a missing file.
    const wasDeleted = !lstatSync(join(this.root, '.git'), { throwIfNoEntry: false })?.isFile();
    mkdirSync(this.root, { recursive: true });
    if (!existsSync(this.#index)) await this.readIndex(this.record.commit);
    if (!this.repository.exists) {
      await this.repository.create();
      await this.repository.copyRefs();
      this.setAgentHead(this.record.commit);
    }
    const isRestored = wasDeleted && (await this.#restoreMissingFiles());
    this.#writeGitFile();
    await this.repository.endSparseCheckout();
    if (isRestored) await fillSubmodules(this.repository.git, this.project.root);
  }

  /** Deletes the files and the git folder. The record stays, so that the worktree can be made again as it was. */
  async erase(): Promise<void> {
    this.updateRecord({ changing: true, ...NOT_SET_UP });
    for (const path of [this.#index, this.root, this.repository.dir]) await removeAll(path);
  }

  /**
   * Files that vanished together with `.git` were not deleted as a part of the work. Returns whether there were any.
   */
  async #restoreMissingFiles(): Promise<boolean> {
    const git = this.repository.git.with({ GIT_DIR: this.repository.dir, GIT_WORK_TREE: this.root });
    const missing = await git.paths(['ls-files', '-z', '--deleted', '--deduplicate']);
    if (missing.length === 0) return false;
    this.updateRecord({ restored: true, ...NOT_SET_UP });
    // A file with a conflict has no single version in the index, so the agent's side of it is taken.
    const unmerged = new Set(
      (await git.paths(['ls-files', '-z', '--unmerged'])).map((row) => String(row).split('\t')[1]),
    );
    const conflicted = missing.filter((path) => unmerged.has(String(path)));
    const others = missing.filter((path) => !unmerged.has(String(path)));
    await git.run(['checkout-index', '-z', '--stdin'], nulTerminated(others));
    // This fails for a file that the agent's side had deleted, which rightly stays missing.
    await git.tryRun(['checkout-index', '--stage=2', '-z', '--stdin'], nulTerminated(conflicted));
    return true;
  }

  /** Points `.git` to the private git folder. A repository that an agent made in its place is moved aside. */
  #writeGitFile(): void {
    const file = join(this.root, '.git');
    const text = `gitdir: ${this.repository.dir}\n`;
    const stat = lstatSync(file, { throwIfNoEntry: false });
    if (stat?.isFile() && readFileSync(file, 'utf8') === text) return;
    if (stat?.isDirectory()) renameSync(file, `${this.root}-git-${Date.now()}`);
    rmSync(file, { force: true });
    writeFileSync(file, text);
  }

  async #makeEmpty(): Promise<void> {
    // Without a record we can't tell what in the folder is work, so all of it is kept.
    if (existsSync(this.root) && !readRecord(this)) renameSync(this.root, `${this.root}-left-${Date.now()}`);
    this.updateRecord({ changing: true, ...NOT_SET_UP });
    for (const path of [this.#index, this.root]) await removeAll(path);
    mkdirSync(dirname(this.root), { recursive: true, mode: 0o700 });
    mkdirSync(this.root);
  }

  async #switchFiles(commit: string, branch?: string): Promise<void> {
    const isNew = !existsSync(this.#index) || !existsSync(this.root);
    if (isNew) await this.#makeEmpty();
    await this.#checkOut(commit, branch);
    if (!isNew) await this.#removeUnsaved();
    await this.#finishCheckout();
  }

  async #beginCheckout(commit: string, branch?: string): Promise<void> {
    this.updateRecord({ changing: true, commit, branch, conflicts: undefined, restored: undefined });
    if (!this.repository.exists) await this.repository.create();
  }

  async #checkOut(commit: string, branch?: string): Promise<void> {
    await this.#beginCheckout(commit, branch);
    await Promise.all([this.git.run(['read-tree', '--reset', '-u', commit]), this.repository.copyRefs()]);
  }

  async #finishCheckout(): Promise<void> {
    this.#writeGitFile();
    this.setAgentHead(this.record.commit);
    await fillSubmodules(this.repository.git, this.project.root);
    this.updateRecord({ changing: false });
  }

  async #removeUnsaved(): Promise<void> {
    const touched = await this.changedFiles();
    if (touched.length === 0) return;
    // A tracked file can differ straight after a checkout, when its line endings break the repository's rules.
    const tracked = new Set((await this.git.paths(['ls-files', '-z', '--modified'])).map(String));
    for (const path of touched) if (!tracked.has(String(path))) await removeAll(fileAt(this.root, path));
  }

  /** Attributes decide how a file is written, but git does not write an unchanged file again when they change. */
  async #attributesDiffer(from: string, to: string): Promise<boolean> {
    if (from === to) return false;
    // The earlier commit may be a candidate that never landed, which git has since collected.
    const { code } = await this.git.tryRun(['diff-tree', '-r', '--quiet', from, to, '--', ':(glob)**/.gitattributes']);
    return code !== 0;
  }
}
