import { setTimeout as sleep } from 'node:timers/promises';
import { type ProcessInfo, processTable } from './table.ts';

const TERM_MS = 3000;
const KILL_MS = 2000;

/** We assume that the system does not reuse a process id within this time. */
const REUSE_MS = 10 * 60_000;

/** A process that we started and its known descendants. This is also the format of the record on disk. */
export interface ProcessTree {
  /** The `start` of each process, by pid. */
  members: Record<string, string>;
  /** When `members` was last compared with the process table. */
  seenAt: number;
}

/**
 * The members that are still running, with their descendants and the rest of their process groups. A process that
 * merely reuses a member's pid is not included.
 */
export function runningMembers({ members, seenAt }: ProcessTree, table: ProcessInfo[]): ProcessInfo[] {
  const pidsInUse = new Set(table.map(({ pid }) => pid));
  // A process group outlives its leader, so a recent process in the group of a member that has ended is also ours.
  const isOrphan = ({ group, startedAt }: ProcessInfo) =>
    group in members && !pidsInUse.has(group) && Math.abs(startedAt - seenAt) < REUSE_MS;
  const found = new Set(table.filter((row) => members[row.pid] === row.start || isOrphan(row)));
  // A process on our terminal shares our own group, whose other members we did not start.
  const ownGroup = table.find(({ pid }) => pid === process.pid)?.group;
  for (const { pid, group } of found) {
    for (const row of table) if (row.parent === pid || (row.group === group && group !== ownGroup)) found.add(row);
  }
  return [...found];
}

export const treeOf = (rows: ProcessInfo[]): ProcessTree => ({
  members: Object.fromEntries(rows.map(({ pid, start }) => [pid, start])),
  seenAt: Date.now(),
});

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // The process has just ended, or it runs as another user.
  }
}

/** Sends SIGTERM to every process of the tree, and SIGKILL to those that still run after three seconds. */
export async function endTree(given: ProcessTree): Promise<void> {
  const killAt = Date.now() + TERM_MS;
  const signalled = new Set<number>();
  let tree = given;
  for (let pause = 5; Date.now() < killAt + KILL_MS; pause = Math.min(pause * 2, 100)) {
    const rows = runningMembers(tree, processTable());
    if (rows.length === 0) return;
    tree = { members: { ...tree.members, ...treeOf(rows).members }, seenAt: Date.now() };
    for (const { pid } of rows) {
      if (Date.now() >= killAt) signal(pid, 'SIGKILL');
      else if (!signalled.has(pid)) signal(pid, 'SIGTERM');
      signalled.add(pid);
    }
    await sleep(pause);
  }
}
