import { isAbsolute } from 'node:path';
import { z } from 'zod';

/** A path that the system will take: past these sizes it answers with a fault of its own. */
export const absolutePath = z
  .string()
  .refine((path) => isAbsolute(path) && !path.includes('\0'), 'Give an absolute path')
  .refine(
    (path) => Buffer.byteLength(path) < 4096 && path.split(/[/\\]/).every((name) => Buffer.byteLength(name) < 256),
    'A path holds 4,095 bytes at most, and 255 between slashes',
  );
