import { type Git, splitNul } from '../git.ts';
import { awaitSides, Doubt, mapSides, type Sides } from './sides.ts';

// Reads the conflicts of a merge, as long as each is between three versions of one regular text file.

const MAX_FILES = 50;
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_LOCKFILE_BYTES = 20 * 1024 * 1024;
/** Git's numbers for the versions of a file in conflict. */
const STAGES = { base: '1', landed: '2', task: '3' };

export interface Conflict {
  path: string;
  blobs: Sides<string>;
}

/** A rename leaves the file at another path on one side. */
async function checkNotRenamed(git: Git, commit: string, paths: string[]): Promise<void> {
  const listed = splitNul(
    await git.run(['--literal-pathspecs', 'ls-tree', '-z', '--full-tree', commit, '--', ...paths]),
  );
  if (listed.length < paths.length) throw new Doubt('a file in conflict was renamed, or its name is not UTF-8');
}

export async function readConflicts(git: Git, landed: string, task: string): Promise<Conflict[]> {
  const { stdout } = await git.tryRun(['merge-tree', '--write-tree', '--messages', '-z', landed, task]);
  const [files = '', ...messages] = stdout.split('\0\0');
  // Each message has a field that names its kind. Some kinds, such as a split folder, list no file above.
  if (/\0CONFLICT ?\((?!contents?\))/.test(messages.join('\0')))
    throw new Doubt('a file is binary, or was added, deleted or renamed');

  const versions = new Map<string, Map<string, string>>();
  for (const [, mode = '', blob = '', stage = '', path = ''] of files.matchAll(/\0(\d+) (\w+) (\d)\t([^\0]+)/g)) {
    if (!mode.startsWith('100')) throw new Doubt(`${path} is a link or a submodule`);
    versions.set(path, (versions.get(path) ?? new Map()).set(stage, blob));
  }
  if (versions.size === 0 || versions.size > MAX_FILES) throw new Doubt(`${versions.size} files are in conflict`);
  const conflicts = Array.from(versions, ([path, stages]) => {
    if (stages.size < 3) throw new Doubt(`both sides added ${path}`);
    return { path, blobs: mapSides(STAGES, (stage) => stages.get(stage) ?? '') };
  });
  await Promise.all([landed, task].map((commit) => checkNotRenamed(git, commit, [...versions.keys()])));
  return conflicts;
}

/** The three versions, with one byte in each character. */
export async function readTexts(git: Git, { path, blobs }: Conflict, isLockfile: boolean): Promise<Sides<string>> {
  const sizes = await git.run(['cat-file', '--batch-check=%(objectsize)'], `${Object.values(blobs).join('\n')}\n`);
  const limit = isLockfile ? MAX_LOCKFILE_BYTES : MAX_FILE_BYTES;
  if (sizes.split('\n').some((size) => Number(size) > limit)) throw new Doubt(`${path} is too large`);
  const contents = await awaitSides(mapSides(blobs, (blob) => git.bytes(['cat-file', 'blob', blob])));
  if (Object.values(contents).some((content) => content.includes(0))) throw new Doubt(`${path} is binary`);
  return mapSides(contents, (content) => content.toString('latin1'));
}
