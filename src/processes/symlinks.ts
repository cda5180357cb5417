import { lstatSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, sep } from 'node:path';

/** Links can form a loop, so only this many are followed. Linux has the same limit. */
const MAX_LINKS = 40;

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}

const SEPARATOR = sep === '/' ? '/' : /[\\/]/;

const segmentsOf = (path: string) => path.slice(parse(path).root.length).split(SEPARATOR);

/** Where a write to this path would go. Unlike `realpath`, it also follows links to what does not exist yet. */
export function resolveSymlinks(path: string): string {
  const remaining = segmentsOf(path);
  let resolved = parse(path).root;
  let linksFollowed = 0;
  for (let name = remaining.shift(); name !== undefined; name = remaining.shift()) {
    const next = name === '..' ? dirname(resolved) : join(resolved, name);
    const target = linksFollowed < MAX_LINKS ? linkTarget(next) : undefined;
    if (target === undefined) {
      resolved = next;
      continue;
    }
    linksFollowed++;
    if (isAbsolute(target)) resolved = parse(target).root;
    remaining.unshift(...segmentsOf(target));
  }
  return resolved;
}

/**
 * True if a write to this path would stay in that folder. An agent can put links into its own folders, and what we write
 * there is not confined by its sandbox.
 */
export const staysInside = (dir: string, path: string): boolean =>
  (resolveSymlinks(path) + sep).startsWith(resolveSymlinks(dir) + sep);
