import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** Set when we are started from a hook or an alias. They would point every command at that one checkout. */
const PINNING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|\w+_PATHSPECS)$/;

/** Our own commands run no hooks and leave nothing in the background. */
const QUIET = [`core.hooksPath=${devNull}`, 'gc.auto=0', 'maintenance.auto=false', 'core.fsmonitor=false'];

const STALE_LOCK_MS = 10_000;
const HELD_LOCK = /Unable to create '(.+\.lock)': File exists/;

/** Some commands exit with 1 for damage as well as for "no", and only these words tell the two apart. */
const COMPLAINT = /^(error|fatal|warning: ignoring broken ref)\b/m;

export type Env = Record<string, string>;

export const withoutRepositoryVariables = (env: NodeJS.ProcessEnv): Env =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value === undefined || PINNING.test(name) ? [] : [[name, value]])),
  );

/** Our own environment, fit for running git in any folder. */
export const userEnv = (): Env => withoutRepositoryVariables(process.env);

export interface Ran<Output = string> {
  code: number;
  stdout: Output;
  stderr: string;
}

export interface GitOptions {
  /** Configuration for every command, as `key=value`. */
  settings?: string[];
  /** A lock in this folder, or on one of our branches, is ours to break once its holder must be dead. */
  ownDir?: string;
}

type Input = string | Buffer;

/** The entries of a `-z` listing. */
export const splitNul = (output: string): string[] => output.split('\0').filter(Boolean);

/** Paths as input for `-z --stdin`. */
export const nulTerminated = (paths: Buffer[]): Buffer => Buffer.concat(paths.flatMap((path) => [path, Buffer.of(0)]));

const withoutLastLineBreak = (output: string) => output.replace(/\n$/, '');

const failure = (args: string[], stderr: string) =>
  new Error(`git ${args.find((arg) => /^[a-z][a-z-]{2,}$/.test(arg))} failed: ${stderr.trim()}`);

/** Git, in one folder. */
export class Git {
  readonly cwd: string;
  readonly env: Env;
  readonly #options: GitOptions;

  constructor(cwd: string, env: Env, options: GitOptions = {}) {
    this.cwd = cwd;
    this.env = env;
    this.#options = options;
  }

  at(cwd: string): Git {
    return new Git(cwd, this.env, this.#options);
  }

  with(env: Env): Git {
    return new Git(this.cwd, { ...this.env, ...env }, this.#options);
  }

  /** Where the repository's hooks are, which our own commands never see. */
  async hooksDir(): Promise<string> {
    const args = ['rev-parse', '--path-format=absolute', '--git-path', 'hooks'];
    const { code, stdout, stderr } = await this.#spawn(args);
    if (code !== 0) throw failure(args, stderr);
    return withoutLastLineBreak(stdout.toString());
  }

  /** Gives the output, less its last line break. Throws git's own words if it fails. */
  async run(args: string[], input?: Input): Promise<string> {
    return withoutLastLineBreak((await this.bytes(args, input)).toString());
  }

  /** Gives the output exactly. Throws git's own words if it fails. */
  async bytes(args: string[], input?: Input): Promise<Buffer> {
    const { code, stdout, stderr } = await this.#waitOutLocks(args, input);
    if (code !== 0) throw failure(args, stderr);
    return stdout;
  }

  /** The entries of a `-z` listing as bytes, since a file's name need not be UTF-8. */
  async paths(args: string[]): Promise<Buffer[]> {
    return splitNul((await this.bytes(args)).toString('latin1')).map((path) => Buffer.from(path, 'latin1'));
  }

  /** For commands whose exit code 1 means "no". Gives nothing for that answer, and throws for an error. */
  async ask(args: string[]): Promise<string | undefined> {
    const { code, stdout, stderr } = await this.tryRun(args);
    if (code === 0) return withoutLastLineBreak(stdout);
    if (code === 1 && !COMPLAINT.test(stderr)) return undefined;
    throw failure(args, stderr);
  }

  /** The commit that a ref points to, or nothing if there is no such ref. Throws if the ref or its commit is damaged. */
  async commitOf(ref: string): Promise<string | undefined> {
    const commit = await this.ask(['rev-parse', '--quiet', '--verify', `${ref}^{commit}`]);
    if (commit) return commit;
    const target = await this.ask(['rev-parse', '--quiet', '--verify', ref]);
    if (target) throw new Error(`the repository is damaged: ${ref} points to ${target}, which git can't read`);
    return undefined;
  }

  async hasCommit(id: string): Promise<boolean> {
    return (await this.ask(['rev-parse', '--quiet', '--verify', `${id}^{commit}`])) !== undefined;
  }

  /** Whether a commit has a file or folder at this path, which starts at the top of the repository. */
  async hasPath(commit: string, path: string): Promise<boolean> {
    return (await this.run(['--literal-pathspecs', 'ls-tree', '--full-tree', commit, '--', path])) !== '';
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return commit === ancestor || (await this.ask(['merge-base', '--is-ancestor', ancestor, commit])) !== undefined;
  }

  /** For callers that read the exit code themselves. */
  async tryRun(args: string[], input?: Input): Promise<Ran> {
    const ran = await this.#waitOutLocks(args, input);
    return { ...ran, stdout: ran.stdout.toString() };
  }

  async #waitOutLocks(args: string[], input?: Input): Promise<Ran<Buffer>> {
    const settings = [...QUIET, ...(this.#options.settings ?? [])].flatMap((setting) => ['-c', setting]);
    for (const end = Date.now() + STALE_LOCK_MS * 2; ; await sleep(50)) {
      const ran = await this.#spawn([...settings, ...args], input);
      const lock = ran.code === 0 ? undefined : HELD_LOCK.exec(ran.stderr)?.[1];
      if (!lock || !this.#owns(lock) || Date.now() > end) return ran;
      const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - since > STALE_LOCK_MS) rmSync(lock, { force: true });
    }
  }

  #owns(lock: string): boolean {
    const { ownDir } = this.#options;
    return lock.includes('/refs/heads/flightdeck/') || (ownDir !== undefined && lock.startsWith(ownDir));
  }

  async #spawn(args: string[], input?: Input): Promise<Ran<Buffer>> {
    const child = spawn('git', args, {
      cwd: this.cwd,
      env: { ...this.env, LANGUAGE: 'en', GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' },
      // Out of our process group, so that Ctrl-C does not cut a save short.
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    child.stdin.on('error', () => {}).end(input);
    const [[code], stdout, stderr] = await Promise.all([
      once(child, 'close'),
      buffer(child.stdout),
      text(child.stderr),
    ]);
    return { code: code ?? 128, stdout, stderr };
  }
}
