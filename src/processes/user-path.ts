import { type Stats, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { InputError } from '../core/base/errors.ts';
import { oneLine } from '../core/base/text.ts';

/**
 * Runs a file operation on a path that the user gave. If the operating system refuses the path (it is too long, its
 * links form a loop, permission is denied and so on), this throws an `InputError` with the system's reason.
 */
export function withUserPath<T>(path: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const [, reason] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
    if (!reason) throw error;
    throw new InputError(`The path ${oneLine(path, 200)} can't be used: ${reason}. Check it, or name another.`);
  }
}

/** Returns undefined if nothing is at the path. */
export const statUserPath = (path: string): Stats | undefined =>
  withUserPath(path, () => statSync(path, { throwIfNoEntry: false }));

/** Says why a path that the user gave names no folder, if it does not. */
export function whyNoFolder(path: string): string | undefined {
  const stats = statUserPath(path);
  if (!stats) return `The folder ${path} does not exist.`;
  return stats.isDirectory() ? undefined : `${path} is not a folder.`;
}
