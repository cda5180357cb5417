import { isAbsolute } from './paths.ts';

/** What one run of a program does, as far as its arguments tell. Paths are as they were written in the command. */
export interface Classification {
  /**
   * `read` changes nothing. `build` runs the project's code or tools and leaves its sources alone. `change` edits
   * files. `other` is not on the allow list.
   */
  category: 'read' | 'build' | 'change' | 'other';
  writes?: string[];
  /** Paths that are deleted or moved away, with everything below them. */
  removes?: string[];
  /** Paths that the program works on in ways that we can't list. They must be in the worktree. */
  worksOn?: string[];
  /** Set when a command of the category `other` is known to change something, which a read-only role may not do. */
  changes?: boolean;
  /** It leaves, moves or deletes a branch, by which work can be mislaid in a sandbox too. */
  movesBranches?: boolean;
}

export const READ_ONLY: Classification = { category: 'read' };
export const NOT_LISTED: Classification = { category: 'other' };

/** A command that writes these files and does nothing else. With no files, it is read-only. */
export const writing = (writes: string[]): Classification =>
  writes.length > 0 ? { category: 'change', writes } : READ_ONLY;

/** Strips the option from an argument, which leaves the path of `--out=path`, `DESTDIR=path` or `-o/path`. */
export const pathIn = (word: string): string => word.replace(/^(?:[\w.-]+=|-[a-zA-Z])/, '');

/** A tool that works on the project. Every argument that could be a path out of the worktree is listed for checking. */
export function projectTool(category: 'build' | 'change', args: readonly string[]): Classification {
  const mayLeadOutside = (path: string) => isAbsolute(path) || path.includes('/') || path === '..';
  return { category, worksOn: args.map(pathIn).filter(mayLeadOutside) };
}
