import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** The bytes in a folder. Links are not followed, and what can't be read counts as nothing. */
export async function bytesIn(path: string): Promise<number> {
  const stat = await lstat(path).catch(() => undefined);
  if (!stat?.isDirectory()) return stat?.size ?? 0;
  const names = await readdir(path).catch(() => []);
  const sizes = await Promise.all(names.map((name) => bytesIn(join(path, name))));
  return sizes.reduce((sum, size) => sum + size, 0);
}
