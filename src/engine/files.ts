import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { InputError, messageOf, NotFound } from '../core/base/errors.ts';
import { Git, splitNul, userEnv } from '../git/git.ts';

const MAX_FILE_BYTES = 1_000_000;
const MAX_ENTRIES = 2000;

/** The folder at this path or, if it is half typed or names a file, the nearest one above it. */
export const nearestFolder = (path: string): string =>
  dirname(path) === path || (existsSync(path) && statSync(path).isDirectory()) ? path : nearestFolder(dirname(path));

/** The folders in a folder, for choosing a project. Files and hidden folders are left out. */
export function foldersIn(path: string) {
  try {
    const dir = realpathSync(path);
    const names = readdirSync(dir, { withFileTypes: true }).filter(
      (entry) => entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name),
    );
    const folders = names
      .slice(0, MAX_ENTRIES)
      .map(({ name }) => ({ name, path: join(dir, name), repository: existsSync(join(dir, name, '.git')) }));
    return { path: dir, parent: dirname(dir), folders, omitted: names.length - folders.length };
  } catch (error) {
    throw new InputError(`Could not read that folder: ${messageOf(error)}`);
  }
}

export type Browsed =
  | { kind: 'folder'; entries: { name: string; folder: boolean }[]; omitted: number }
  | { kind: 'file'; text: string }
  | { kind: 'other'; why: string };

/** The files at or below `path` that git does not ignore. A workflow's project may be no repository, and has none. */
async function listFiles(dir: string, path: string): Promise<string[]> {
  const options = ['-z', '--cached', '--others', '--exclude-standard'];
  const args = ['--literal-pathspecs', 'ls-files', ...options, '--', path || '.'];
  const { code, stdout, stderr } = await new Git(dir, userEnv()).tryRun(args);
  if (code !== 0 && !stderr.includes('not a git repository')) throw new Error(`git ls-files failed: ${stderr.trim()}`);
  return splitNul(stdout);
}

const NOT_LISTED = 'This is a submodule, another repository or a link to a folder. What is in it is not shown.';

function showFile(dir: string, path: string): Browsed {
  const file = realpathSync(join(dir, path));
  if (!file.startsWith(join(realpathSync(dir), sep)))
    return { kind: 'other', why: 'This link leads outside the project.' };
  const stat = statSync(file);
  if (stat.isDirectory()) return { kind: 'other', why: NOT_LISTED };
  if (!stat.isFile() || stat.size > MAX_FILE_BYTES)
    return { kind: 'other', why: 'Only files of up to 1 MB are shown.' };
  const text = new TextDecoder().decode(readFileSync(file));
  return text.includes('\0') ? { kind: 'other', why: 'This is not a text file.' } : { kind: 'file', text };
}

/** What is directly in the folder `path`, with folders first. */
function showFolder(files: string[], path: string): Browsed {
  const prefix = path && `${path}/`;
  const inside = files.filter((file) => file.startsWith(prefix) && !file.startsWith('../'));
  const names = new Set(inside.map((file) => file.slice(prefix.length).replace(/\/.*/s, '/')));
  if (names.size === 0)
    throw new NotFound(
      path ? 'The project has no such file or folder.' : 'Git lists no files here, and only those are shown.',
    );
  const entries = Array.from(names, (name) => ({ name: name.replace(/\/$/, ''), folder: name.endsWith('/') }));
  entries.sort((a, b) => Number(b.folder) - Number(a.folder) || a.name.localeCompare(b.name));
  return { kind: 'folder', entries: entries.slice(0, MAX_ENTRIES), omitted: Math.max(0, entries.length - MAX_ENTRIES) };
}

/** Shows a folder or file of the project that git does not ignore. It reads nothing outside, even through a link. */
export async function browse(dir: string, path: string): Promise<Browsed> {
  if (!existsSync(dir)) throw new NotFound(`The folder ${dir} is gone.`);
  const isInside = !path.includes('\0') && !isAbsolute(path) && !path.split(/[\\/]/).includes('..');
  const files = isInside ? await listFiles(dir, path) : [];
  if (files.includes(`${path}/`)) return { kind: 'other', why: NOT_LISTED };
  return files.includes(path) && existsSync(join(dir, path)) ? showFile(dir, path) : showFolder(files, path);
}
