import type { Ground } from './places.ts';

/** Each name in a path costs a look at the disk. */
const MOST_NAMES = 100_000;
const MOST_NAMES_IN_A_PATH = 256;

/** Judging blocks the whole process, so it is given up on a request that would take too long. */
export class TooIntricate extends Error {}

/** The same ground for one request. It resolves each path once, and throws `TooIntricate` when asked too much. */
export function withPathBudget(ground: Ground): Ground {
  const resolved = new Map<string, string>();
  let total = 0;
  function resolve(path: string): string {
    const known = resolved.get(path);
    if (known !== undefined) return known;
    const names = path.split('/').length;
    total += names;
    if (names > MOST_NAMES_IN_A_PATH || total > MOST_NAMES) throw new TooIntricate();
    const real = ground.resolve(path);
    resolved.set(path, real);
    return real;
  }
  return { ...ground, resolve };
}
