import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import spawn from 'cross-spawn';
import { endFamily, type Family, familyOf, living } from './family.ts';
import { processTable } from './table.ts';

const WINDOWS = process.platform === 'win32';
const SWEEP_MS = 2000;
const REWRITE_MS = 60_000;

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why it could not be started. */
  error?: Error;
}

export interface Child {
  /** Absent when it could not be started. */
  pid?: number;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Never rejects. Whatever the process leaves behind is ended too, which closes its output. */
  exited: Promise<Exit>;
  /** Ends it and all that it started, within five seconds. */
  stop(): Promise<void>;
}

interface Tracked {
  file: string;
  family: Family;
  writtenAt: number;
}

/** Starts processes in groups of their own, and keeps a record of each, so that the next owner can end what we leave. */
export class Processes {
  readonly #dir: string;
  readonly #children = new Map<Child, Tracked | undefined>();
  #sweeper?: NodeJS.Timeout;

  constructor(recordDir: string) {
    this.#dir = recordDir;
  }

  spawn(command: string, args: string[], options: { cwd: string; env: Record<string, string> }): Child {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    // A session of its own has no terminal, so nothing can stop to ask for a passphrase.
    const started = spawn(command, args, { ...options, detached: !WINDOWS, windowsHide: true });
    const { pid, stdin, stdout, stderr } = started;
    const exited = new Promise<Exit>((resolve) => {
      started.on('exit', (code, signal) => resolve({ code, signal }));
      started.on('error', (error) => resolve({ code: null, signal: null, error }));
    });
    const end = async () => {
      const tracked = this.#children.get(child);
      if (tracked) {
        await endFamily(tracked.family);
        rmSync(tracked.file, { force: true });
      } else if (pid !== undefined && started.exitCode === null && started.signalCode === null) {
        await new Promise((resolve) => execFile('taskkill', ['/pid', String(pid), '/t', '/f'], resolve));
      }
      this.#children.delete(child);
    };
    let ending: Promise<void> | undefined;
    const child: Child = {
      pid,
      // Out of file descriptors, a process has no pipes.
      stdin: (stdin ?? new PassThrough()).on('error', () => {}),
      stdout: stdout ?? new PassThrough().end(),
      stderr: stderr ?? new PassThrough().end(),
      exited,
      stop: () => (ending ??= end()),
    };
    void exited.then(child.stop).catch(() => {});
    this.#children.set(child, undefined);
    if (pid !== undefined && !WINDOWS) this.#track(child, pid);
    return child;
  }

  /** Ends what an earlier owner left running. */
  async reap(): Promise<void> {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    const ours = new Set(Array.from(this.#children.values(), (tracked) => tracked?.file));
    const files = readdirSync(this.#dir).map((name) => join(this.#dir, name));
    const reapOne = async (file: string) => {
      const family = readRecord(file);
      if (family) await endFamily(family);
      rmSync(file, { force: true });
    };
    await Promise.all(files.filter((file) => !ours.has(file)).map(reapOne));
  }

  async stopAll(): Promise<void> {
    await Promise.all(Array.from(this.#children.keys(), (child) => child.stop()));
  }

  #track(child: Child, pid: number): void {
    const { members, seenAt } = familyOf(processTable(pid));
    // One that has ended already may have left others in its group.
    const family = { members: { [pid]: '', ...members }, seenAt };
    const tracked = { file: join(this.#dir, `${pid}.json`), family, writtenAt: 0 };
    this.#children.set(child, tracked);
    try {
      writeRecord(tracked);
    } catch (error) {
      void child.stop();
      throw error;
    }
    this.#sweeper ??= setInterval(() => this.#sweep(), SWEEP_MS).unref();
  }

  /** Notes descendants while their parents can still vouch for them: agents run commands in new groups. */
  #sweep(): void {
    if (this.#children.size === 0) return;
    const table = processTable();
    for (const tracked of this.#children.values()) {
      if (!tracked) continue;
      const now = familyOf(living(tracked.family, table));
      const grown = Object.keys(now.members).some((pid) => !(pid in tracked.family.members));
      tracked.family = now;
      try {
        if (grown || now.seenAt - tracked.writtenAt > REWRITE_MS) writeRecord(tracked);
      } catch {
        // The earlier record stands, and the journal will report the disk.
      }
    }
  }
}

function writeRecord(tracked: Tracked): void {
  writeFileSync(`${tracked.file}.new`, JSON.stringify(tracked.family), { mode: 0o600 });
  renameSync(`${tracked.file}.new`, tracked.file);
  tracked.writtenAt = Date.now();
}

/** A record that was cut off half written names nothing. */
function readRecord(file: string): Family | undefined {
  try {
    const family: Family = JSON.parse(readFileSync(file, 'utf8'));
    return family.members ? family : undefined;
  } catch {
    return undefined;
  }
}
