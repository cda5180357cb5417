import type { PathContext } from './paths.ts';

/** Resolving a path reads the disk once for each of its segments, so their number is limited. */
const MAX_SEGMENTS = 100_000;
const MAX_SEGMENTS_PER_PATH = 256;

/** Stops the judging of a request that would take too long, since judging blocks the whole process. */
export class PathBudgetExceeded extends Error {}

/**
 * Wraps a context for one request: each path is resolved only once, and `PathBudgetExceeded` is thrown past the limits.
 */
export function withPathBudget(context: PathContext): PathContext {
  const resolved = new Map<string, string>();
  let total = 0;
  function resolve(path: string): string {
    const known = resolved.get(path);
    if (known !== undefined) return known;
    const segments = path.split('/').filter(Boolean).length;
    total += segments;
    if (segments > MAX_SEGMENTS_PER_PATH || total > MAX_SEGMENTS) throw new PathBudgetExceeded();
    const real = context.resolve(path);
    resolved.set(path, real);
    return real;
  }
  return { ...context, resolve };
}
