import { useState } from 'react';

const SHORTEST_MS = 500;
const STEPS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 10_800, 21_600, 86_400].map((seconds) => seconds * 1000);

/**
 * The time range that is shown. It covers the whole run until the user zooms or pans. While `follows` is true, it moves
 * along with the end of the run.
 */
export function useTimeWindow(from: number, until: number) {
  const to = Math.max(until, from + SHORTEST_MS);
  const [chosen, setChosen] = useState<{ start: number; length: number; follows: boolean }>();
  const length = Math.min(chosen?.length ?? to - from, to - from);
  const start = chosen && !chosen.follows ? Math.min(chosen.start, to - length) : to - length;
  function show(wanted: number, span: number) {
    const length = Math.min(Math.max(span, SHORTEST_MS), to - from);
    const start = Math.min(Math.max(wanted, from), to - length);
    setChosen(length >= to - from ? undefined : { start, length, follows: start + length >= to });
  }
  const step = STEPS.find((each) => length / each <= 6) ?? length / 4;
  const offset = new Date(start).getTimezoneOffset() * 60_000;
  const first = Math.ceil((start - offset) / step) * step + offset;
  return {
    ...{ from, to, start, length, step, show },
    follows: chosen?.follows ?? true,
    ticks: Array.from({ length: Math.max(0, Math.ceil((start + length - first) / step)) }, (_, i) => first + i * step),
    /** A time's position in the range: 0 at its start and 1 at its end. */
    positionOf: (time: number) => (time - start) / length,
    pan: (share: number) => show(start + share * length, length),
    zoom: (factor: number, around = 0.5) => show(start + length * around * (1 - factor), length * factor),
    follow: (follows: boolean) => setChosen({ start, length, follows }),
    fit: () => setChosen(undefined),
  };
}

export type TimeWindow = ReturnType<typeof useTimeWindow>;
