import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { uptime } from 'node:os';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /**
   * The start time in a form that is only for comparing. With the pid it identifies a process, even if pids are reused.
   */
  start: string;
  /** The approximate start time, in milliseconds since the epoch. */
  startedAt: number;
}

const TICK_MS = 10;
let bootId: string | undefined;

function fromProc(pid: number, bootedAt: number): ProcessInfo[] {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  } catch {
    return [];
  }
  bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim();
  // The program's name is in parentheses and may contain any character, so the fields are read from after it.
  const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const ticks = Number(rest[16]);
  const startedAt = bootedAt + ticks * TICK_MS;
  const row = { pid, parent: Number(parent), group: Number(group), start: `${bootId} ${ticks}`, startedAt };
  return state === 'Z' ? [] : [row];
}

function fromPs(): ProcessInfo[] {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const listing = execFileSync('/bin/ps', ['-axo', 'pid=,ppid=,pgid=,stat=,lstart='], { env, encoding: 'utf8' });
  return listing.split('\n').flatMap((line) => {
    const [pid, parent, group, state, ...date] = line.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    const start = date.join(' ');
    const ids = { pid: Number(pid), parent: Number(parent), group: Number(group) };
    return [{ ...ids, start, startedAt: Date.parse(`${start} UTC`) }];
  });
}

/** Lists the running processes, or only the one with the given pid. Zombies are left out. Does not work on Windows. */
export function processTable(only?: number): ProcessInfo[] {
  if (process.platform !== 'linux') return fromPs().filter(({ pid }) => pid === (only ?? pid));
  const pids = only === undefined ? readdirSync('/proc').map(Number).filter(Number.isInteger) : [only];
  const bootedAt = Date.now() - uptime() * 1000;
  return pids.flatMap((pid) => fromProc(pid, bootedAt));
}
