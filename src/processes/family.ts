import { setTimeout as sleep } from 'node:timers/promises';
import { processTable, type Row } from './table.ts';

const TERM_MS = 3000;
const KILL_MS = 2000;

/** Ids do not come round again this quickly. */
const REUSE_MS = 10 * 60_000;

/** A process that we started, with all that it is known to have started. */
export interface Family {
  /** The start of each member, by id. */
  members: Record<string, string>;
  /** When that was last known to be true. */
  seenAt: number;
}

/** The members that are alive, with their descendants and their groups. An id that has been reused is left alone. */
export function living({ members, seenAt }: Family, table: Row[]): Row[] {
  const taken = new Set(table.map(({ pid }) => pid));
  const isOrphan = ({ group, startedAt }: Row) =>
    group in members && !taken.has(group) && Math.abs(startedAt - seenAt) < REUSE_MS;
  const found = new Set(table.filter((row) => members[row.pid] === row.start || isOrphan(row)));
  for (const { pid, group } of found) {
    for (const row of table) if (row.parent === pid || row.group === group) found.add(row);
  }
  return [...found];
}

export const familyOf = (rows: Row[]): Family => ({
  members: Object.fromEntries(rows.map(({ pid, start }) => [pid, start])),
  seenAt: Date.now(),
});

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has just ended, or runs as another user.
  }
}

/** SIGTERM, then SIGKILL for what is left after three seconds. */
export async function endFamily(given: Family): Promise<void> {
  const killAt = Date.now() + TERM_MS;
  const asked = new Set<number>();
  let family = given;
  for (let pause = 5; Date.now() < killAt + KILL_MS; pause = Math.min(pause * 2, 100)) {
    const rows = living(family, processTable());
    if (rows.length === 0) return;
    family = { members: { ...family.members, ...familyOf(rows).members }, seenAt: Date.now() };
    for (const { pid } of rows) {
      if (Date.now() >= killAt) signal(pid, 'SIGKILL');
      else if (!asked.has(pid)) signal(pid, 'SIGTERM');
      asked.add(pid);
    }
    await sleep(pause);
  }
}
