import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { uptime } from 'node:os';

export interface Row {
  pid: number;
  parent: number;
  group: number;
  /** When it started, in a form that is only compared: with the id, it names one process for ever. */
  start: string;
  /** The same by the clock, roughly. */
  startedAt: number;
}

const TICK_MS = 10;
let boot: string | undefined;

function fromProc(pid: number, bootedAt: number): Row[] {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  } catch {
    return [];
  }
  boot ??= readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim();
  // The name, in parentheses, may hold anything.
  const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const ticks = Number(rest[16]);
  const startedAt = bootedAt + ticks * TICK_MS;
  const row = { pid, parent: Number(parent), group: Number(group), start: `${boot} ${ticks}`, startedAt };
  return state === 'Z' ? [] : [row];
}

function fromPs(): Row[] {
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

/** The living processes, or just one. Not for Windows. */
export function processTable(only?: number): Row[] {
  if (process.platform !== 'linux') return fromPs().filter(({ pid }) => pid === (only ?? pid));
  const pids = only === undefined ? readdirSync('/proc').map(Number).filter(Number.isInteger) : [only];
  const bootedAt = Date.now() - uptime() * 1000;
  return pids.flatMap((pid) => fromProc(pid, bootedAt));
}
