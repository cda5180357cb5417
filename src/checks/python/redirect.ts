import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isInside } from '../workdir.ts';

/** Gives the worktree's counterpart of an absolute path in the user's checkout. Any other path stays as it is. */
export type Redirect = (path: string) => string;

/** Follows the links in as much of the path as exists. */
export function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
}

/** `kept` are folders that are left alone although they may lie in the checkout, such as the user's `.venv`. */
export function redirector(moves: [from: string, to: string][], kept: string[]): Redirect {
  return (path) => {
    const real = realPathOf(path);
    const move = moves.find(([from]) => isInside(from, real));
    if (!move) return path;
    const [from, to] = move;
    const isKept = kept.some((dir) => isInside(dir, real) && !isInside(dir, from));
    return isKept ? path : join(to, relative(from, real));
  };
}

const PATH_LITERAL = /(['"])((?:\/|[A-Za-z]:\\\\)(?:(?!\1).)*)\1/g;

/** Redirects each absolute path that stands as a string in Python source. */
export const redirectSource = (source: string, redirect: Redirect): string =>
  source.replace(PATH_LITERAL, (literal, _quote, text: string) => {
    const path = text.replaceAll('\\\\', '\\');
    const moved = redirect(path);
    return moved === path ? literal : JSON.stringify(moved);
  });
