import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { z } from 'zod';

/**
 * An absolute path, or one that begins with `~`. It must be within the operating system's size limits, past which that
 * gives errors that are hard to read.
 */
export const absolutePath = z
  .string()
  .overwrite((path) => path.replace(/^~(?=\/|$)/, homedir))
  .refine((path) => isAbsolute(path) && !path.includes('\0'), 'Give an absolute path')
  .refine(
    (path) => Buffer.byteLength(path) < 4096 && path.split(/[/\\]/).every((name) => Buffer.byteLength(name) < 256),
    'A path holds 4,095 bytes at most, and 255 between slashes',
  );
