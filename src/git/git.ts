import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { log, startTimer } from '../log/log.ts';
import type { Spawn } from '../processes/processes.ts';
import { platformSettings } from './platform.ts';

/** Git sets these for hooks and aliases. If we passed them on, every command would act on that one checkout. */
const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|\w+_PATHSPECS)$/;

/** Our own commands run no hooks and leave nothing in the background. */
const NO_HOOKS_OR_DAEMONS = [
  `core.hooksPath=${devNull}`,
  'gc.auto=0',
  'maintenance.auto=false',
  'core.fsmonitor=false',
];

const PLATFORM_SETTINGS = Object.entries(platformSettings(process.platform)).map((entry) => entry.join('='));

/** A lock file of this age was left by a process that died. */
const STALE_LOCK_MS = 10_000;
const HELD_LOCK = /Unable to create '(.+\.lock)': File exists/;

/** Some commands exit with 1 both for an error and for "no". Only such a message tells the two apart. */
const ERROR_MESSAGE = /^(error|fatal|warning: ignoring broken ref)\b/m;

export type Env = Record<string, string>;

export function withoutRepositoryVariables(env: NodeJS.ProcessEnv): Env {
  const kept: Env = {};
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && !REPOSITORY_VARIABLES.test(name)) kept[name] = value;
  }
  return kept;
}

/** The environment that Flightdeck was started with, made safe for running git in any folder. */
export const userEnv = (): Env => withoutRepositoryVariables(process.env);

export interface GitResult<Output = string> {
  code: number;
  stdout: Output;
  stderr: string;
}

export interface GitOptions {
  /** Gives the configuration for each command, as `key=value`. */
  settings?: () => string[];
  /** Stale lock files in this folder are deleted, as are those of our branches. The user's never are. */
  ownDir?: string;
  /** Starts git in a sandbox. */
  sandbox?: Spawn;
  /** For commands that use the network. Git is ended when the signal aborts, or after that many milliseconds. */
  signal?: AbortSignal;
  timeout?: number;
}

type Input = string | Buffer;

/** The entries of a `-z` listing. */
export const splitNul = (output: string): string[] => output.split('\0').filter(Boolean);

/** Paths as input for `-z --stdin`. */
export const nulTerminated = (paths: Buffer[]): Buffer => Buffer.concat(paths.flatMap((path) => [path, Buffer.of(0)]));

const withoutLastLineBreak = (output: string) => output.replace(/\n$/, '');

function gitError(args: string[], stderr: string): Error {
  const subcommand = args.find((arg) => /^[a-z][a-z-]{2,}$/.test(arg));
  return new Error(`git ${subcommand} failed: ${stderr.trim()}`);
}

/** The arguments that give one command these settings, each `key=value`. */
export const configArgs = (settings: string[]): string[] => settings.flatMap((setting) => ['-c', setting]);

/** Runs git commands in one folder, with one environment. */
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

  /** The repository's hooks folder. This is asked without our usual settings, which turn hooks off. */
  async hooksDir(): Promise<string> {
    const args = ['rev-parse', '--path-format=absolute', '--git-path', 'hooks'];
    const { code, stdout, stderr } = await this.#spawn(args);
    if (code !== 0) throw gitError(args, stderr);
    return withoutLastLineBreak(stdout.toString());
  }

  /** Returns the output without its last line break. Throws git's message if the command fails. */
  async run(args: string[], input?: Input): Promise<string> {
    return withoutLastLineBreak((await this.bytes(args, input)).toString());
  }

  /** Returns the exact output. Throws git's message if the command fails. */
  async bytes(args: string[], input?: Input): Promise<Buffer> {
    const { code, stdout, stderr } = await this.#spawnRetryingLocks(args, input);
    if (code !== 0) throw gitError(args, stderr);
    return stdout;
  }

  /** The entries of a `-z` listing as bytes, since a file's name need not be UTF-8. */
  async paths(args: string[]): Promise<Buffer[]> {
    return splitNul((await this.bytes(args)).toString('latin1')).map((path) => Buffer.from(path, 'latin1'));
  }

  /** For commands whose exit code 1 means "no". Returns undefined for "no", and throws for an error. */
  async query(args: string[]): Promise<string | undefined> {
    const { code, stdout, stderr } = await this.tryRun(args);
    if (code === 0) return withoutLastLineBreak(stdout);
    if (code === 1 && !ERROR_MESSAGE.test(stderr)) return undefined;
    throw gitError(args, stderr);
  }

  /** The commit that a ref points to, or undefined if there is none. Throws if the ref or its commit is damaged. */
  async commitOf(ref: string): Promise<string | undefined> {
    const commit = await this.#peel(ref);
    if (commit) return commit;
    const target = await this.query(['rev-parse', '--quiet', '--verify', ref]);
    if (!target) return undefined;
    // The ref may have been created between the two commands.
    const created = await this.#peel(target);
    if (created) return created;
    throw new Error(`the repository is damaged: ${ref} points to ${target}, which git can't read`);
  }

  /** The id of a commit's tree. */
  treeOf(commit: string): Promise<string> {
    return this.run(['rev-parse', `${commit}^{tree}`]);
  }

  async hasCommit(id: string): Promise<boolean> {
    return (await this.#peel(id)) !== undefined;
  }

  /** Whether a commit has a file or folder at this path, which starts at the top of the repository. */
  async hasPath(commit: string, path: string): Promise<boolean> {
    return (await this.run(['--literal-pathspecs', 'ls-tree', '--full-tree', commit, '--', path])) !== '';
  }

  /** Whether `ancestor` is `commit` or is in its history. */
  async contains(commit: string, ancestor: string): Promise<boolean> {
    return commit === ancestor || (await this.query(['merge-base', '--is-ancestor', ancestor, commit])) !== undefined;
  }

  /** For callers that read the exit code themselves. */
  async tryRun(args: string[], input?: Input): Promise<GitResult> {
    const result = await this.#spawnRetryingLocks(args, input);
    return { ...result, stdout: result.stdout.toString() };
  }

  /** The commit that a ref or an id leads to, if git can read one. */
  #peel(name: string): Promise<string | undefined> {
    return this.query(['rev-parse', '--quiet', '--verify', `${name}^{commit}`]);
  }

  async #spawnRetryingLocks(args: string[], input?: Input): Promise<GitResult<Buffer>> {
    const settings = configArgs([...NO_HOOKS_OR_DAEMONS, ...PLATFORM_SETTINGS, ...(this.#options.settings?.() ?? [])]);
    const deadline = Date.now() + STALE_LOCK_MS * 2;
    while (true) {
      const result = await this.#spawn(args, input, settings);
      const lock = result.code === 0 ? undefined : HELD_LOCK.exec(result.stderr)?.[1];
      if (!lock || !this.#ownsLock(lock) || Date.now() > deadline) return result;
      const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - since > STALE_LOCK_MS) rmSync(lock, { force: true });
      await sleep(50);
    }
  }

  #ownsLock(lock: string): boolean {
    const { ownDir } = this.#options;
    return lock.includes('/refs/heads/flightdeck/') || (ownDir !== undefined && lock.startsWith(ownDir));
  }

  /** `settings` are the `-c` arguments that every command gets. They are left out of the log. */
  async #spawn(args: string[], input?: Input, settings: string[] = []): Promise<GitResult<Buffer>> {
    const elapsed = startTimer();
    const start: Spawn = this.#options.sandbox ?? spawn;
    const child = start('git', [...settings, ...args], {
      cwd: this.cwd,
      env: { ...this.env, LANGUAGE: 'en', GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' },
      // In a process group of its own, git is not interrupted by Ctrl-C in the middle of a save.
      detached: process.platform !== 'win32',
      windowsHide: true,
      signal: this.#options.signal,
      timeout: this.#options.timeout,
    }) as ChildProcessWithoutNullStreams;
    // Git may exit before it has read its input. Its exit code then says why.
    child.stdin.on('error', () => {}).end(input);
    const [[code], stdout, stderr] = await Promise.all([
      once(child, 'close'),
      buffer(child.stdout),
      text(child.stderr),
    ]).catch((error) => {
      // Node reports a missing folder as if git itself were missing.
      if (error.code === 'ENOENT' && !existsSync(this.cwd)) error.message = `The folder ${this.cwd} is gone.`;
      throw error;
    });
    log.info('git', { args, cwd: this.cwd, code, ms: elapsed() });
    return { code: code ?? 128, stdout, stderr };
  }
}
