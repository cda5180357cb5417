import { lstat, readFile, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { splitLines } from './lines.ts';
import type { LockFormat } from './lock-formats.ts';
import { Doubt, mapSides, type Sides } from './sides.ts';

/** Runs a package manager, and returns whether it succeeded. `env` is added to its environment. */
export type RunManager = (job: { argv: string[]; cwd: string; env: Record<string, string> }) => Promise<boolean>;

export interface LockConflict {
  path: string;
  format: LockFormat;
  texts: Sides<string>;
}

/**
 * Whether the result pins all that either side newly pinned, and nothing that neither did. So an upgrade that is only
 * in the lockfile can't get lost, and the result does not depend on what has been published since.
 */
function keepsPins({ format, texts }: LockConflict, result: string): boolean {
  const { base, landed, task } = mapSides(texts, (text) => new Set(format.pins(text)));
  const pinned = new Set(format.pins(result));
  const isKept = (pin: string) => base.has(pin) || pinned.has(pin);
  return [...landed, ...task].every(isKept) && [...pinned].every((pin) => landed.has(pin) || task.has(pin));
}

/** A package manager that is newer than the project's converts the whole file to its own format. */
const formatVersionOf = (text: string) =>
  /^(?: *"?lockfileVersion"?:|lock-version =|version =(?= \d)|__metadata:\s+version:) ['"]?([\d.]+)/m.exec(
    text.replaceAll('\t', ' '),
  )?.[1];

async function readText(file: string): Promise<string> {
  const stats = await lstat(file).catch(() => undefined);
  if (!stats?.isFile()) throw new Doubt(`${file} is not a regular file`);
  return readFile(file, 'latin1');
}

const sortedLines = (text: string) => splitLines(text).sort().join('');

/** Has the package manager write the lockfile in a checkout of the merged tree. Returns the new texts by path. */
export async function regenerate(conflict: LockConflict, root: string, run: RunManager): Promise<Map<string, string>> {
  const { path, format, texts } = conflict;
  const { argv, env = {}, sorts } = format;
  const folder = posix.dirname(path);
  const manifest = sorts && posix.join(folder, sorts);
  const manifestBefore = manifest && (await readText(join(root, manifest)));

  await writeFile(join(root, path), format.combine(texts), 'latin1');
  if (!(await run({ argv, cwd: join(root, folder), env }))) throw new Doubt(`${argv.join(' ')} failed`);
  const text = await readText(join(root, path));
  if (/^<{7} /m.test(text) || !keepsPins(conflict, text)) throw new Doubt(`${argv[0]} chose other versions`);
  if (![texts.landed, texts.task].map(formatVersionOf).includes(formatVersionOf(text)))
    throw new Doubt(`${argv[0]} wrote another format`);

  const files = new Map([[path, text]]);
  if (!manifest || !manifestBefore) return files;
  const manifestAfter = await readText(join(root, manifest));
  if (sortedLines(manifestAfter) !== sortedLines(manifestBefore)) throw new Doubt(`${argv[0]} changed ${manifest}`);
  return manifestAfter === manifestBefore ? files : files.set(manifest, manifestAfter);
}
