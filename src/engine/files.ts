import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { InputError, messageOf, NotFound } from '../core/base/errors.ts';
import { Git, splitNul, userEnv } from '../git/git.ts';

const FILE_BYTES = 1_000_000;
const MOST_ENTRIES = 2000;

/** The folders in a folder, for choosing a project. It shows no file. */
export function foldersIn(path: string) {
  try {
    const dir = realpathSync(path);
    const names = readdirSync(dir, { withFileTypes: true }).filter(
      (entry) => entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name),
    );
    const folders = names
      .slice(0, MOST_ENTRIES)
      .map(({ name }) => ({ name, path: join(dir, name), repository: existsSync(join(dir, name, '.git')) }));
    return { path: dir, parent: dirname(dir), folders };
  } catch (error) {
    throw new InputError(`Could not read that folder: ${messageOf(error)}`);
  }
}

export type Browsed =
  | { kind: 'folder'; entries: { name: string; folder: boolean }[] }
  | { kind: 'file'; text: string }
  | { kind: 'other'; why: string };

/** A workflow's project need not be a repository, and then has no files to show. */
async function listFiles(dir: string, listing: string[]): Promise<string[]> {
  const { code, stdout, stderr } = await new Git(dir, userEnv()).tryRun(listing);
  if (code !== 0 && !stderr.includes('not a git repository')) throw new Error(`git ls-files failed: ${stderr.trim()}`);
  return splitNul(stdout);
}

/** A folder or file of the project that git does not ignore. Nothing outside the project is reached, by a link either. */
export async function browse(dir: string, path: string): Promise<Browsed> {
  const listing = [
    '--literal-pathspecs',
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
    '--',
    path || '.',
  ];
  const isInside = !path.includes('\0') && !isAbsolute(path) && !path.split(/[\\/]/).includes('..');
  const known = existsSync(dir) && isInside ? await listFiles(dir, listing) : [];
  if (known.includes(path) && existsSync(join(dir, path))) {
    const file = realpathSync(join(dir, path));
    if (!file.startsWith(join(realpathSync(dir), sep)))
      return { kind: 'other', why: 'This link leads outside the project.' };
    const stat = statSync(file);
    if (!stat.isFile() || stat.size > FILE_BYTES) return { kind: 'other', why: 'Only files of up to 1 MB are shown.' };
    const text = new TextDecoder().decode(readFileSync(file));
    return text.includes('\0') ? { kind: 'other', why: 'This is not a text file.' } : { kind: 'file', text };
  }
  const prefix = path && `${path}/`;
  const names = new Set(
    known.flatMap((file) =>
      file.startsWith(prefix) && !file.startsWith('../') ? file.slice(prefix.length).replace(/\/.*/s, '/') : [],
    ),
  );
  if (names.size === 0)
    throw new NotFound(
      path ? 'The project has no such file or folder.' : 'Git lists no files here, and only those are shown.',
    );
  const entries = Array.from(names, (name) => ({ name: name.replace(/\/$/, ''), folder: name.endsWith('/') }));
  return {
    kind: 'folder',
    entries: entries
      .sort((a, b) => Number(b.folder) - Number(a.folder) || a.name.localeCompare(b.name))
      .slice(0, MOST_ENTRIES),
  };
}
