import { isAbsolute } from './places.ts';

/** What one run of a program does, as far as its arguments tell. Paths are as written. */
export interface Use {
  /** `build` runs the project's code or tools and leaves its sources alone. `other` is not on the allow list. */
  does: 'look' | 'build' | 'change' | 'other';
  writes?: string[];
  /** Deleted or moved away, with all below them. */
  removes?: string[];
  /** Paths that it works on in ways we can't list. They must be in the worktree. */
  reaches?: string[];
  /** It changes something, although it is not on the allow list. */
  changes?: boolean;
}

export const LOOK: Use = { does: 'look' };
export const OTHER: Use = { does: 'other' };

export const writing = (writes: string[]): Use => (writes.length > 0 ? { does: 'change', writes } : LOOK);

/** An argument less its option: the path in `--out=path`, `DESTDIR=path` or `-o/path`. */
export const pathIn = (word: string): string => word.replace(/^(?:[\w.-]+=|-[a-zA-Z])/, '');

/** A tool at work on the project: any argument that could lead out of the worktree must not. */
export function tool(does: 'build' | 'change', args: readonly string[]): Use {
  const mayLeave = (path: string) => isAbsolute(path) || path.includes('/') || path === '..';
  return { does, reaches: args.map(pathIn).filter(mayLeave) };
}
