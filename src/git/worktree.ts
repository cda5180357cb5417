import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Project } from '../core/project.ts';
import { listed } from '../core/text.ts';
import { refuseIfCheckedOut } from './checkouts.ts';
import { copyUntracked, ignoredPaths, stampOf, touchedFiles } from './files.ts';
import { fields, Git } from './git.ts';
import { type Habits, habitsOf } from './habits.ts';
import { commitTree, mergeTrees } from './merge.ts';
import { unfinishedIn } from './result.ts';
import { Serial } from './serial.ts';
import { fillSubmodules, strandedSubmodules } from './submodules.ts';

/** Marks in the reflog where an agent's doings begin. */
export const HANDED_OVER = 'flightdeck: hand over';

export const SAVE_MESSAGE = 'Save unfinished work\n';

/** What we must know of a worktree after a crash, whatever its agent has done to HEAD. It is kept beside it. */
interface Memo {
  /** Its files are not yet those of `commit`, so nothing in it is anybody's work. */
  changing: boolean;
  commit: string;
  branch?: string;
  copied: string[];
  /** The stamp of each file that set-up made or changed. */
  products: Record<string, string>;
  setupKey?: string;
  /** For a shared folder: the run's head that its files last followed. */
  followed?: string;
  /** For a shared folder: the branches whose work was taken out of it. */
  evicted?: string[];
  /** The ignored paths that were there after set-up. */
  installed?: string[];
  /** What `.git` pointed to, in case an agent replaces it. */
  gitDir?: string;
}

/** Adding and removing worktrees reads the records of all the others. */
const registry = new Serial();

const readMemo = (root: string): Memo | undefined =>
  existsSync(`${root}.json`) ? JSON.parse(readFileSync(`${root}.json`, 'utf8')) : undefined;

export const branchIn = (root: string): string | undefined => readMemo(root)?.branch;

/** One of our worktrees. Its caller does one thing to it at a time; each is safe to repeat after a crash. */
export class Worktree {
  readonly root: string;
  readonly habits: Habits;
  memo: Memo;
  readonly #project: Project;
  /** The branch that takes changes made while it is on no task's. */
  readonly #spare: string;

  static async open(project: Project, root: string, spare: string): Promise<Worktree> {
    return new Worktree(project, root, spare, await habitsOf(project));
  }

  private constructor(project: Project, root: string, spare: string, habits: Habits) {
    this.root = root;
    this.habits = habits;
    this.memo = readMemo(root) ?? { changing: true, commit: '', copied: [], products: {} };
    this.#project = project;
    this.#spare = spare;
    this.#relink();
  }

  get exists(): boolean {
    return existsSync(join(this.root, '.git'));
  }

  get gitDir(): string {
    return resolve(this.root, readFileSync(join(this.root, '.git'), 'utf8').slice('gitdir: '.length).trim());
  }

  get git(): Git {
    return new Git(this.root, this.habits.git.env, this.gitDir);
  }

  note(news: Partial<Memo>): void {
    this.memo = { ...this.memo, ...news };
    mkdirSync(dirname(this.root), { recursive: true, mode: 0o700 });
    writeFileSync(`${this.root}.new`, JSON.stringify(this.memo), { mode: 0o600 });
    renameSync(`${this.root}.new`, `${this.root}.json`);
  }

  /** Makes its files those of `commit`, dropping whatever has not been saved. Ignored files stay. */
  async switchTo(commit: string, branch?: string): Promise<void> {
    if (branch) refuseIfCheckedOut(this.#project, branch, dirname(this.root));
    const fresh = !this.exists || this.memo.commit === '';
    if (fresh) await this.#add(commit);
    this.note({ changing: true, commit, branch });
    const { git } = this;
    const onto = branch ? ['--ignore-other-worktrees', '-B', branch] : ['--detach'];
    await git
      .with({ GIT_REFLOG_ACTION: HANDED_OVER })
      .run(['checkout', '--quiet', '--force', '--no-recurse-submodules', ...onto, commit, '--']);
    await fillSubmodules(git, this.#project.root);
    if (!fresh) await this.#sweep();
    this.note({ changing: false });
  }

  /** The tip of a task's branch with `head` merged into it, conflict markers and all. */
  async merged(branch: string, head: string): Promise<{ commit: string; conflicts: string[] }> {
    const { git } = this.habits;
    const tip = await git.commitOf(`refs/heads/${branch}`);
    if (!tip || (await git.contains(head, tip))) return { commit: head, conflicts: [] };
    if (await git.contains(tip, head)) return { commit: tip, conflicts: [] };
    const { tree, conflicts } = await mergeTrees(git, branch, head);
    return { commit: await commitTree(git, tree, [tip, head], "Merge the run's branch\n"), conflicts };
  }

  /** Gives the files that it brought. */
  async copy(patterns: string[], from = this.#project.subdir): Promise<string[]> {
    const copied = await copyUntracked(this.habits.git, from, patterns, this.root);
    if (copied.length > 0) this.note({ copied: [...new Set([...this.memo.copied, ...copied])] });
    return copied;
  }

  /** To be called after set-up, before anybody has worked here. */
  async noteProducts(setupKey: string | undefined): Promise<void> {
    const [paths, installed] = await Promise.all([touchedFiles(this.git), ignoredPaths(this.git)]);
    this.note({
      setupKey,
      installed,
      products: Object.fromEntries(paths.map((path) => [path, stampOf(join(this.root, path))])),
    });
  }

  /**
   * Commits the files as they are, with no hooks and no signing, wherever the agent has left HEAD. With a message
   * there is always a new commit. Gives the commit that holds the files.
   */
  async save(message?: string, takes = (_path: string) => true): Promise<string> {
    if (!this.exists || this.memo.changing) return this.memo.commit;
    if (message === undefined && (await this.#isUntouched())) return this.memo.commit;
    const { git, gitDir } = this;
    const { branch, copied } = this.memo;
    const stage = async (how: string[], paths: string[]) =>
      paths.length > 0 && git.run(['update-index', ...how, '-z', '--stdin'], `${paths.join('\0')}\0`);
    await stage(['--add', '--remove', '--replace'], (await this.work()).filter(takes));
    await stage(['--force-remove'], copied);

    const unfinished = unfinishedIn(gitDir);
    const [tree, where, merging] = await Promise.all([
      git.run(['write-tree']),
      git.ask(['rev-parse', 'HEAD', 'HEAD^{tree}', '--symbolic-full-name', 'HEAD', '--']),
      unfinished.includes('merge') ? git.commitOf('MERGE_HEAD') : undefined,
    ]);
    const [head = this.memo.commit, headTree, name] = where?.split('\n') ?? [];
    // Commits of the agent's that hold a copied file are left out of the branch's history.
    const tainted =
      copied.length > 0 &&
      !!(await git.ask([
        '--literal-pathspecs',
        'rev-list',
        '-1',
        `${this.memo.commit}..${head}`,
        '--',
        ...copied.slice(0, 500),
      ]));
    const parents = tainted ? [this.memo.commit] : merging ? [head, merging] : [head];
    const changed = message !== undefined || tree !== headTree || merging !== undefined || tainted;
    const commit = changed ? await commitTree(git, tree, parents, message ?? SAVE_MESSAGE) : head;

    if (!branch) {
      if (commit !== this.memo.commit) await this.#keep(this.#spare, commit);
      if (changed) await git.run(['update-ref', '--no-deref', 'HEAD', commit]);
    } else if (name !== `refs/heads/${branch}`) {
      await this.#reclaim(branch, commit, tree);
    } else if (changed) {
      await git.run(['update-ref', `refs/heads/${branch}`, commit]);
    }
    for (const command of unfinished) await git.attempt([command, '--quit']);
    if (commit !== this.memo.commit) this.note({ commit });
    return commit;
  }

  /** Saves, and lets go of the branch, so that another worktree or the user can have it. */
  async release(): Promise<void> {
    const commit = await this.save();
    if (!this.memo.branch) return;
    if (this.exists) await this.git.run(['update-ref', '--no-deref', 'HEAD', commit]);
    this.note({ branch: undefined });
  }

  stranded(): Promise<string[]> {
    return strandedSubmodules(this.git, this.#project.root);
  }

  /** `keeping` is false for a worktree in which nobody works. */
  async remove(keeping: boolean): Promise<void> {
    if (keeping && !this.memo.changing && existsSync(this.root)) {
      if (!this.exists) throw new Error(`${this.root} is no longer a git worktree, so its files can't be saved`);
      await this.save();
      const stranded = await this.stranded();
      if (stranded.length > 0) throw new Error(`the submodule ${listed(stranded)} holds work that is on no branch`);
    }
    this.note({ changing: true, products: {}, setupKey: undefined });
    await this.#erase();
  }

  /** The files that somebody has changed. */
  async work(): Promise<string[]> {
    const { copied, products } = this.memo;
    const isProduct = (path: string) =>
      Object.hasOwn(products, path) && products[path] === stampOf(join(this.root, path));
    return (await touchedFiles(this.git)).filter((path) => !copied.includes(path) && !isProduct(path));
  }

  /** The ignored files and folders that have appeared since set-up. */
  async leavings(): Promise<string[]> {
    const { installed = [], copied } = this.memo;
    return (await ignoredPaths(this.git)).filter(
      (path) => ![...installed, ...copied].some((kept) => kept.startsWith(path) || path.startsWith(kept)),
    );
  }

  /** An agent may delete `.git`, or make a repository in its place. Its files are still its work. */
  #relink(): void {
    const { gitDir, changing } = this.memo;
    const link = join(this.root, '.git');
    if (!gitDir || changing || !existsSync(this.root) || !existsSync(gitDir)) return;
    if (statSync(link, { throwIfNoEntry: false })?.isFile()) return;
    if (existsSync(link)) renameSync(link, `${this.root}-git-${Date.now()}`);
    writeFileSync(link, `gitdir: ${gitDir}\n`);
  }

  /** One command in place of a save's three, for the usual case that nothing has happened since the last. */
  async #isUntouched(): Promise<boolean> {
    const { commit, branch = '(detached)' } = this.memo;
    const status = await this.git.ask([
      ...['status', '--porcelain=v2', '--branch', '--no-ahead-behind'],
      ...['--untracked-files=normal', '--ignore-submodules=none'],
    ]);
    return status === `# branch.oid ${commit}\n# branch.head ${branch}` && unfinishedIn(this.gitDir).length === 0;
  }

  async #sweep(): Promise<void> {
    const touched = await this.work();
    if (touched.length === 0) return;
    // A tracked file can differ straight after a checkout, when its line endings break the repository's rules.
    const tracked = new Set(fields(await this.git.run(['ls-files', '-z', '--modified'])));
    for (const path of touched) if (!tracked.has(path)) rmSync(join(this.root, path), { force: true, recursive: true });
  }

  #keep(branch: string, commit: string): Promise<string> {
    return this.git.run(['update-ref', `refs/heads/${branch}-${commit.slice(0, 7)}`, commit]);
  }

  /** The agent has left its branch. The files are its word; whatever else the branch held is kept on another. */
  async #reclaim(branch: string, commit: string, tree: string): Promise<void> {
    const { git } = this;
    const ref = `refs/heads/${branch}`;
    const tip = await git.commitOf(ref);
    const superseded =
      !tip || (await git.contains(commit, tip)) || (await git.run(['rev-parse', `${tip}^{tree}`])) === tree;
    if (!superseded) await this.#keep(`${branch}-earlier`, tip);
    await git.run(['update-ref', ref, commit]);
    await git.run(['symbolic-ref', 'HEAD', ref]);
  }

  async #add(commit: string): Promise<void> {
    if (existsSync(this.root) && !this.memo.changing) renameSync(this.root, `${this.root}-left-${Date.now()}`);
    this.note({ changing: true, commit: '', products: {}, setupKey: undefined });
    rmSync(this.root, { recursive: true, force: true });
    const add = ['worktree', 'add', '--force', '--force', '--no-checkout', '--detach', this.root, commit];
    await registry.run(this.#project.gitDir, () => this.habits.git.run(add));
    this.note({ gitDir: this.gitDir, installed: undefined });
  }

  async #erase(): Promise<void> {
    rmSync(this.root, { recursive: true, force: true });
    // Never `prune`, which would also forget the user's worktrees on a disk that is not mounted.
    await registry.run(this.#project.gitDir, () =>
      this.habits.git.attempt(['worktree', 'remove', '-f', '-f', this.root]),
    );
  }
}
