import { type ChildProcess, execFile, type SpawnOptions } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import spawn from 'cross-spawn';
import { log } from '../log/log.ts';
import { endTree, type ProcessTree, runningMembers, treeOf } from './process-tree.ts';
import { processTable } from './table.ts';

const WINDOWS = process.platform === 'win32';
const SCAN_MS = 2000;
const REWRITE_MS = 60_000;

/** Starts a process as Node's `spawn` does. A sandbox gives such a function. */
export type Spawn = (command: string, args: string[], options: SpawnOptions) => ChildProcess;

/** Starts processes in a sandbox. `prefix` gives the words with which another program can start one there. */
export type ConfinedSpawn = Spawn & { prefix(): string[] };

export interface ProcessOptions {
  cwd: string;
  env: Record<string, string>;
  /** Starts the process in a sandbox. */
  sandbox?: Spawn;
  windowsVerbatimArguments?: boolean;
  /** Sends the output to this open file. The child's `stdout` is then empty. */
  stdio?: ['pipe', number, 'pipe'];
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why the process could not be started. */
  error?: Error;
}

export interface Child {
  /** Absent if the process could not be started. */
  pid?: number;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Never rejects. When the process exits, its remaining descendants are ended too, which closes its output. */
  exited: Promise<Exit>;
  /** Ends the process and its descendants, within five seconds. */
  stop(): Promise<void>;
}

interface Tracked {
  file: string;
  tree: ProcessTree;
  writtenAt: number;
}

/**
 * Starts each process in a process group of its own and records it on disk, so that after a crash the next owner of the
 * state folder can end the processes that were left running.
 */
export class Processes {
  readonly #dir: string;
  readonly #children = new Map<Child, Tracked | undefined>();
  #scanTimer?: NodeJS.Timeout;

  constructor(recordDir: string) {
    this.#dir = recordDir;
  }

  spawn(command: string, args: string[], { sandbox, ...options }: ProcessOptions): Child {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    // A detached process has no terminal, so it can't block by asking for a passphrase.
    const started = (sandbox ?? spawn)(command, args, { ...options, detached: !WINDOWS, windowsHide: true });
    const { pid, stdin, stdout, stderr } = started;
    const exited = new Promise<Exit>((resolve) => {
      started.on('exit', (code, signal) => resolve(sandbox ? exitInSandbox(code, signal) : { code, signal }));
      started.on('error', (error) => resolve({ code: null, signal: null, error }));
    });
    const end = async () => {
      const tracked = this.#children.get(child);
      if (tracked) {
        await endTree(tracked.tree);
        rmSync(tracked.file, { force: true });
      } else if (pid !== undefined && started.exitCode === null && started.signalCode === null) {
        await new Promise((resolve) => execFile('taskkill', ['/pid', String(pid), '/t', '/f'], resolve));
      }
      this.#children.delete(child);
    };
    let ending: Promise<void> | undefined;
    const child: Child = {
      pid,
      // If we have run out of file descriptors, the process has no pipes.
      stdin: (stdin ?? new PassThrough()).on('error', () => {}),
      stdout: stdout ?? new PassThrough().end(),
      stderr: stderr ?? new PassThrough().end(),
      exited,
      stop: () => (ending ??= end()),
    };
    void exited.then(child.stop).catch((error) => log.error('ending a process failed', error));
    this.#children.set(child, undefined);
    if (pid !== undefined && !WINDOWS) this.#track(child, pid);
    return child;
  }

  /** Ends the processes that an earlier owner of the state folder left running. */
  async reap(): Promise<void> {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    const ours = new Set(Array.from(this.#children.values(), (tracked) => tracked?.file));
    const files = readdirSync(this.#dir).map((name) => join(this.#dir, name));
    const reapOne = async (file: string) => {
      const tree = readRecord(file);
      if (tree) await endTree(tree);
      rmSync(file, { force: true });
    };
    await Promise.all(files.filter((file) => !ours.has(file)).map(reapOne));
  }

  async stopAll(): Promise<void> {
    await Promise.all(Array.from(this.#children.keys(), (child) => child.stop()));
  }

  #track(child: Child, pid: number): void {
    const { members, seenAt } = treeOf(processTable(pid));
    // The pid is recorded even if the process has ended already, since it may have left others in its group.
    const tree = { members: { [pid]: '', ...members }, seenAt };
    const tracked = { file: join(this.#dir, `${pid}.json`), tree, writtenAt: 0 };
    this.#children.set(child, tracked);
    try {
      writeRecord(tracked);
    } catch (error) {
      void child.stop();
      throw error;
    }
    this.#scanTimer ??= setInterval(() => this.#scan(), SCAN_MS).unref();
  }

  /**
   * Records new descendants while their parents still run. Agents start commands in new process groups, which could not
   * be traced to us after the parent has ended.
   */
  #scan(): void {
    if (this.#children.size === 0) return;
    const table = processTable();
    for (const tracked of this.#children.values()) {
      if (!tracked) continue;
      const current = treeOf(runningMembers(tracked.tree, table));
      const grown = Object.keys(current.members).some((pid) => !(pid in tracked.tree.members));
      tracked.tree = current;
      try {
        if (grown || current.seenAt - tracked.writtenAt > REWRITE_MS) writeRecord(tracked);
      } catch (error) {
        // The earlier record remains valid. If the disk is full, the journal's next write reports it.
        log.error('recording a process failed', error);
      }
    }
  }
}

/** bubblewrap reports a signal as a shell does: by exiting with 128 and the signal's number. */
function exitInSandbox(code: number | null, signal: NodeJS.Signals | null): Exit {
  const names = Object.keys(constants.signals) as NodeJS.Signals[];
  const reported = names.find((name) => code === 128 + constants.signals[name]);
  return reported ? { code: null, signal: reported } : { code, signal };
}

function writeRecord(tracked: Tracked): void {
  writeFileSync(`${tracked.file}.new`, JSON.stringify(tracked.tree), { mode: 0o600 });
  renameSync(`${tracked.file}.new`, tracked.file);
  tracked.writtenAt = Date.now();
}

/** Returns undefined for a record that is missing or was only partly written. */
function readRecord(file: string): ProcessTree | undefined {
  try {
    const tree: ProcessTree = JSON.parse(readFileSync(file, 'utf8'));
    return tree.members ? tree : undefined;
  } catch {
    return undefined;
  }
}
