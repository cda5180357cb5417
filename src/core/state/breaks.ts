/** A period in which a run was not going: it had ended, was stopped, had no process, or only waited for a person. */
export interface Break {
  from: number;
  /** Absent while the break lasts. */
  to?: number;
}

type Timed = { startedAt: number; breaks: readonly Break[] };

/** The parts of a period that lie outside the breaks, in order. */
export function periodsGoing(breaks: readonly Break[], start: number, end: number): { start: number; end: number }[] {
  const periods = [];
  let next = start;
  for (const { from, to = Number.POSITIVE_INFINITY } of breaks) {
    if (from >= end) break;
    if (from > next) periods.push({ start: next, end: from });
    next = Math.max(next, to);
  }
  return next < end ? [...periods, { start: next, end }] : periods;
}

/** The length of a period without its breaks. */
export const timeGoing = (breaks: readonly Break[], start: number, end: number): number =>
  periodsGoing(breaks, start, end).reduce((sum, period) => sum + period.end - period.start, 0);

/** How long the run had been going at that time. Every view shows this as the elapsed time. */
export const elapsedAt = ({ startedAt, breaks }: Timed, time: number): number => timeGoing(breaks, startedAt, time);

/** The last moment at which the run had been going for that long. In a break that still lasts, it is the break's start. */
export function timeAfter({ startedAt, breaks }: Timed, elapsedMs: number): number {
  let time = startedAt + elapsedMs;
  for (const { from, to } of breaks) {
    if (from > time) break;
    if (to === undefined) return from;
    time += to - from;
  }
  return time;
}

/** The break that the run is in now, if any. */
export function currentBreak({ breaks }: Timed): Break | undefined {
  const last = breaks.at(-1);
  return last?.to === undefined ? last : undefined;
}
