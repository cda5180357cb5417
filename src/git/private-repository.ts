import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Project } from '../core/base/project.ts';
import { formatConfig } from './config.ts';
import { fileStamp, PNPM_STORE } from './files.ts';
import { configArgs, Git } from './git.ts';
import { copyInheritedFiles, privateConfig } from './inherited.ts';
import { copyLfsObjects } from './lfs.ts';
import type { GitSettings } from './settings.ts';
import type { Location } from './worktree-record.ts';

/** What git leaves in its folder while a merge, rebase, cherry-pick or revert is unfinished, or after it was killed. */
const LEFT_BY_COMMANDS = [
  ...['MERGE_HEAD', 'MERGE_MSG', 'MERGE_MODE', 'AUTO_MERGE', 'SQUASH_MSG', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'],
  ...['REBASE_HEAD', 'rebase-merge', 'rebase-apply', 'sequencer', 'index.lock', 'HEAD.lock'],
];

/**
 * The sending side of a fetch reads the agent's configuration. Older versions of git would get a missing object with a
 * command that is named there, so no protocol is allowed.
 */
const UPLOAD_PACK = 'GIT_ALLOW_PROTOCOL=none git -c core.fsmonitor=false -c core.hooksPath=/dev/null upload-pack';

/** Where an agent has left HEAD. */
export interface HeadState {
  /** Absent on a branch that has no commit yet. */
  head?: string;
  /** The other side of an unfinished merge. */
  merging?: string;
}

/**
 * The git folder of one worktree. It reads the user's objects, but its refs, configuration, hooks and stash are its
 * own, so nothing that an agent, a set-up or a check does with git reaches the user's repository.
 *
 * We write its refs as plain files. That is safe because we make the folder, and always in git's `files` format.
 */
export class PrivateRepository {
  readonly dir: string;
  /** Git as the worktree's agent sees it. */
  readonly git: Git;
  readonly #hasFileModes: boolean;
  readonly #project: Project;
  readonly #settings: GitSettings;

  constructor({ root, dataDir, hasFileModes, sandbox }: Location, project: Project, settings: GitSettings) {
    this.dir = join(dataDir, 'git');
    this.#hasFileModes = hasFileModes;
    this.git = new Git(root, settings.git.env, { ownDir: this.dir, sandbox });
    this.#project = project;
    this.#settings = settings;
  }

  get exists(): boolean {
    return ['HEAD', 'config', 'refs', 'objects/info/alternates'].every((name) => existsSync(join(this.dir, name)));
  }

  /** Changes whenever git writes the index. */
  get indexStamp(): string {
    return fileStamp(join(this.dir, 'index'));
  }

  /** Whether git has stored any object here. If not, the user's repository has every commit that this one has. */
  get hasObjects(): boolean {
    const objects = join(this.dir, 'objects');
    return readdirSync(objects).some((name) => name !== 'info' && readdirSync(join(objects, name)).length > 0);
  }

  /** Makes the folder, or what is missing of it. It has no HEAD until `setHead` is called. */
  async create(): Promise<void> {
    for (const name of ['refs/heads', 'refs/tags', 'hooks', 'info'])
      mkdirSync(join(this.dir, name), { recursive: true, mode: 0o700 });
    this.#write('objects/info/alternates', `${join(this.#project.gitDir, 'objects')}\n`);
    await copyInheritedFiles(this.#project.gitDir, this.#settings.gitDir, this.dir);
    this.#write('info/exclude', `${this.#read('info/exclude')}\n${PNPM_STORE}/\n`);
    this.resetConfig();
  }

  /** Replaces its configuration with what it inherits from the user's. With `hooksDir`, git runs the hooks there. */
  resetConfig(hooksDir?: string): void {
    const folder = { dir: this.dir, hasFileModes: this.#hasFileModes };
    const hooks = hooksDir === undefined ? [] : [{ key: 'core.hookspath', value: hooksDir }];
    // `commondir` would make git read another folder's configuration.
    this.#remove('commondir', 'config.worktree');
    this.#write('config', formatConfig([...privateConfig(this.#project, this.#settings, folder), ...hooks]));
  }

  /** Copies the user's branches and tags as they are now, and clears the reflog of HEAD. */
  async copyRefs(): Promise<void> {
    const listing = ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags'];
    this.#write('packed-refs', await this.#settings.git.bytes(listing));
    this.#remove('refs/heads/flightdeck', 'logs/refs/heads/flightdeck', 'logs/HEAD');
  }

  /** Puts HEAD on a commit, and ends any unfinished command. With `index`, that file becomes its index. */
  setHead(commit: string, branch: string | undefined, index?: string): void {
    this.#remove(...LEFT_BY_COMMANDS);
    if (branch) {
      this.#remove(`refs/heads/${branch}.lock`);
      this.#write(`refs/heads/${branch}`, `${commit}\n`);
    }
    this.#write('HEAD', branch ? `ref: refs/heads/${branch}\n` : `${commit}\n`);
    if (!index) return;
    // Git compares the index's time with its files' to know which of them it must read again.
    this.#remove('index.new');
    cpSync(index, join(this.dir, 'index.new'), { preserveTimestamps: true });
    renameSync(join(this.dir, 'index.new'), join(this.dir, 'index'));
  }

  /** Restores the files that a sparse checkout has left out, which would otherwise look deleted. */
  async endSparseCheckout(): Promise<void> {
    if (!existsSync(join(this.dir, 'info/sparse-checkout'))) return;
    await this.git.run(['sparse-checkout', 'disable']);
    this.#remove('info/sparse-checkout');
  }

  /** Whether HEAD is as `setHead` left it. */
  isAt(commit: string, branch: string | undefined): boolean {
    if (LEFT_BY_COMMANDS.some((name) => existsSync(join(this.dir, name)))) return false;
    if (!branch) return this.#read('HEAD') === commit;
    return this.#read('HEAD') === `ref: refs/heads/${branch}` && this.#read(`refs/heads/${branch}`) === commit;
  }

  async headState(): Promise<HeadState> {
    const isMerging = existsSync(join(this.dir, 'MERGE_HEAD'));
    const head = await this.git.commitOf('HEAD');
    return { head, merging: isMerging ? await this.git.commitOf('MERGE_HEAD') : undefined };
  }

  /** The commits at which the agent may have left work: its branches, its stashes, and detached HEADs that it left. */
  async tips(): Promise<string[]> {
    const listing = await this.git.run(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads']);
    const packed = this.#read('packed-refs');
    // A file written by `git pack-refs` starts with a comment, and holds the agent's branches as well as our copies.
    const copied = new Set(packed.startsWith('#') ? [] : packed.split('\n'));
    const branches = listing
      .split('\n')
      .filter((row) => row && !copied.has(row))
      .map((row) => row.replace(/ .*/, ''));
    const stashes = this.#reflog('refs/stash').map(({ to }) => to);
    const detachedHeads = this.#reflog('HEAD')
      .filter(({ message }) => /^checkout: moving from [\da-f]{40,} /.test(message))
      .map(({ from }) => from);
    return [...new Set([...branches, ...stashes, ...detachedHeads])];
  }

  /** The last commit that the agent made since it was given this folder. */
  lastCommit(): string | undefined {
    return this.#reflog('HEAD').findLast(({ message }) => /^commit\b/.test(message))?.to;
  }

  /** Copies commits into the user's repository, and moves no ref there. Git verifies each object as it arrives. */
  async exportCommits(commits: string[]): Promise<void> {
    if (commits.length === 0 || !this.hasObjects) return;
    await copyLfsObjects(this.dir, this.#project.gitDir);
    const settings = ['protocol.version=2', 'protocol.file.allow=always', 'fetch.writeCommitGraph=false'];
    const objectsOnly = ['--no-tags', '--no-prune', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
    const fetch = [
      ...configArgs(settings),
      'fetch',
      '--quiet',
      ...objectsOnly,
      `--upload-pack=${UPLOAD_PACK}`,
      '--stdin',
      this.dir,
    ];
    await this.#settings.git.run(fetch, `${commits.join('\n')}\n`);
  }

  #reflog(ref: string): { from: string; to: string; message: string }[] {
    const rows = this.#read(`logs/${ref}`).matchAll(/^([\da-f]+) ([\da-f]+) [^\t\n]*\t?(.*)$/gm);
    return Array.from(rows, ([, from = '', to = '', message = '']) => ({ from, to, message }));
  }

  #read(name: string): string {
    const file = join(this.dir, name);
    return existsSync(file) ? readFileSync(file, 'utf8').trimEnd() : '';
  }

  #write(name: string, content: string | Buffer): void {
    const [file, draft] = [this.#ownPath(name), join(this.dir, 'draft')];
    mkdirSync(dirname(file), { recursive: true });
    this.#remove('draft');
    writeFileSync(draft, content, { flag: 'wx' });
    renameSync(draft, file);
  }

  #remove(...names: string[]): void {
    for (const name of names) rmSync(this.#ownPath(name), { recursive: true, force: true });
  }

  /** Removes any link on the way to that file. We write outside the sandbox, so an agent's link could lead us anywhere. */
  #ownPath(name: string): string {
    let dir = this.dir;
    for (const part of name.split('/').slice(0, -1)) {
      dir = join(dir, part);
      if (lstatSync(dir, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(dir);
    }
    return join(this.dir, name);
  }
}
