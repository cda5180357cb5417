import { matchesWildcards } from '../core/base/wildcards.ts';

/** Where an agent stands. */
export interface Ground {
  /** The real path of its worktree. */
  root: string;
  cwd: string;
  home: string;
  /** Follows links and `..` as the OS would, also for paths that don't exist yet. */
  resolve(absolutePath: string): string;
}

/** Stands in a word for a piece whose value is known only once the command runs. No real argument can hold it. */
export const UNKNOWN = '\0';
export const isKnown = (word: string): boolean => !word.includes(UNKNOWN);

export interface Place {
  absolute: string;
  /** From the worktree, which is itself `.`. Absent for what lies outside. */
  relative?: string;
}

export const isAbsolute = (path: string): boolean => /^(?:\/|[a-z]:[\\/]|\\\\)/i.test(path);
export const isDevice = (path: string): boolean => /^\/dev\/(?:null|stdin|stdout|stderr|tty|fd\/\d+)$/.test(path);
export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const slashed = (path: string): string => (/^(?:[a-z]:|\\)\\/i.test(path) ? path.replaceAll('\\', '/') : path);
export const atHome = (path: string, home: string): string => path.replace(/^~(?=\/|$)/, () => home);

/** Leaves `..` in, because where it leads depends on the links before it. */
export const join = (folder: string, path: string): string => (isAbsolute(path) ? path : `${folder}/${path}`);

export function placeOf(absolutePath: string, ground: Ground): Place {
  const [absolute, root] = [slashed(absolutePath), slashed(ground.root)];
  if (absolute === root) return { absolute, relative: '.' };
  return absolute.startsWith(`${root}/`) ? { absolute, relative: absolute.slice(root.length + 1) } : { absolute };
}

/** Where a path really leads, or nothing if that can't be told. */
export function locate(path: string, ground: Ground): Place | undefined {
  return isKnown(path) && path.length <= 4096 ? placeOf(ground.resolve(path), ground) : undefined;
}

/** Like `locate`, but a link at the very end is the thing meant, as it is to `rm`. */
export function locateEntry(path: string, ground: Ground): Place | undefined {
  const name = baseName(path);
  if (['', '.', '..'].includes(name) || !isKnown(name)) return locate(path, ground);
  const folder = locate(path.slice(0, -name.length), ground);
  return folder && placeOf(`${folder.absolute.replace(/\/$/, '')}/${name}`, ground);
}

/** Could the shell expand this one segment of a path to that name? */
export function mayName(glob: string, name: string): boolean {
  if (name.startsWith('.') && !glob.startsWith('.')) return false;
  return glob === name || matchesWildcards(glob.toLowerCase().replace(/\[[^[\]]+\]/g, '?'), name.toLowerCase());
}

export const inGitData = ({ relative = '' }: Place): boolean =>
  relative.split('/').some((name) => mayName(name, '.git'));
