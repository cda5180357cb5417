import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** Set when we are started from a hook or an alias. They would point every command at that one checkout. */
const PINNING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|\w+_PATHSPECS)$/;

/** Our own commands run no hooks and leave nothing in the background. */
const QUIET = [`core.hooksPath=${devNull}`, 'gc.auto=0', 'maintenance.auto=false', 'core.fsmonitor=false'];

const STALE_LOCK_MS = 10_000;
const HELD_LOCK = /Unable to create '(.+\.lock)': File exists/;

export type Env = Record<string, string>;

export const unpinned = (env: NodeJS.ProcessEnv): Env =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value === undefined || PINNING.test(name) ? [] : [[name, value]])),
  );

export interface Ran {
  code: number;
  stdout: string;
  stderr: string;
}

export const fields = (output: string): string[] => output.split('\0').filter(Boolean);

/** Git, in one folder. */
export class Git {
  readonly cwd: string;
  readonly env: Env;
  readonly #privateDir?: string;

  /** A lock in `privateDir`, or on one of our branches, is ours to break once its holder must be dead. */
  constructor(cwd: string, env: Env, privateDir?: string) {
    this.cwd = cwd;
    this.env = env;
    this.#privateDir = privateDir;
  }

  at(cwd: string): Git {
    return new Git(cwd, this.env);
  }

  with(env: Env): Git {
    return new Git(this.cwd, { ...this.env, ...env }, this.#privateDir);
  }

  /** Where the repository's hooks are, which our own commands never see. */
  async hooksDir(): Promise<string> {
    return (await this.#spawn(['rev-parse', '--path-format=absolute', '--git-path', 'hooks'])).stdout.trimEnd();
  }

  /** Gives the output, less its last line break. Throws git's own words if it fails. */
  async run(args: string[], input?: string): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(args, input);
    if (code !== 0) throw new Error(`git ${args.find((arg) => /^[a-z-]{3,}$/.test(arg))} failed: ${stderr.trim()}`);
    return stdout.replace(/\n$/, '');
  }

  /** For questions that git answers with its exit code. */
  async ask(args: string[]): Promise<string | undefined> {
    const { code, stdout } = await this.attempt(args);
    return code === 0 ? stdout.replace(/\n$/, '') : undefined;
  }

  commitOf(name: string): Promise<string | undefined> {
    return this.ask(['rev-parse', '--quiet', '--verify', `${name}^{commit}`]);
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return commit === ancestor || (await this.ask(['merge-base', '--is-ancestor', ancestor, commit])) !== undefined;
  }

  async attempt(args: string[], input?: string): Promise<Ran> {
    for (const end = Date.now() + STALE_LOCK_MS * 2; ; await sleep(50)) {
      const ran = await this.#spawn([...QUIET.flatMap((setting) => ['-c', setting]), ...args], input);
      const lock = ran.code === 0 ? undefined : HELD_LOCK.exec(ran.stderr)?.[1];
      const ours =
        lock?.includes('/refs/heads/flightdeck/') || (this.#privateDir && lock?.startsWith(this.#privateDir));
      if (!lock || !ours || Date.now() > end) return ran;
      const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - since > STALE_LOCK_MS) rmSync(lock, { force: true });
    }
  }

  async #spawn(args: string[], input?: string): Promise<Ran> {
    const child = spawn('git', args, {
      cwd: this.cwd,
      env: { ...this.env, LANGUAGE: 'en', GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' },
      // Out of our process group, so that Ctrl-C does not cut a save short.
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    child.stdin.on('error', () => {}).end(input);
    const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
    return { code: code ?? 128, stdout, stderr };
  }
}
