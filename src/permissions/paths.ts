import type { Coverage } from '../core/base/sandbox.ts';
import { matchesWildcards } from '../core/base/wildcards.ts';

/** What the policy knows of the sandbox that an agent runs in. */
export interface SandboxView {
  coverageOf(realPath: string): Coverage;
  exists(absolutePath: string): boolean;
  /** The Python environment that is active when the agent's shell starts. */
  pythonEnvironment?: string;
}

/** What is needed to tell where the paths in an agent's request lead. */
export interface PathContext {
  /** The real path of the agent's worktree. */
  root: string;
  cwd: string;
  home: string;
  /** Follows links and `..` as the OS would, also for paths that don't exist yet. */
  resolve(absolutePath: string): string;
  /** Absent unless the agent is really confined on its machine. */
  sandbox?: SandboxView;
}

/**
 * A placeholder for a part of a word whose value is known only once the command runs. No real argument can contain this
 * character.
 */
export const UNKNOWN = '\0';
export const isKnown = (word: string): boolean => !word.includes(UNKNOWN);

export interface ResolvedPath {
  absolute: string;
  /** The path relative to the worktree, which is itself `.`. Absent if the path is outside the worktree. */
  relative?: string;
}

export const isAbsolute = (path: string): boolean => /^(?:\/|[a-z]:[\\/]|\\\\)/i.test(path);
export const isDevice = (path: string): boolean => /^\/dev\/(?:null|stdin|stdout|stderr|tty|fd\/\d+)$/.test(path);
export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
/** Converts the backslashes of an absolute Windows path. Other paths are unchanged. */
export const withForwardSlashes = (path: string): string =>
  /^(?:[a-z]:|\\)\\/i.test(path) ? path.replaceAll('\\', '/') : path;
export const expandTilde = (path: string, home: string): string => path.replace(/^~(?=\/|$)/, () => home);

/** Joins two paths and keeps any `..`, because where that leads depends on the symbolic links before it. */
export const join = (folder: string, path: string): string => (isAbsolute(path) ? path : `${folder}/${path}`);

export function relativeToWorktree(absolutePath: string, context: PathContext): ResolvedPath {
  const [absolute, root] = [withForwardSlashes(absolutePath), withForwardSlashes(context.root)];
  if (absolute === root) return { absolute, relative: '.' };
  return absolute.startsWith(`${root}/`) ? { absolute, relative: absolute.slice(root.length + 1) } : { absolute };
}

/** Resolves a path through symbolic links. Returns undefined if it is too long or has an unknown part. */
export function resolvePath(path: string, context: PathContext): ResolvedPath | undefined {
  return isKnown(path) && path.length <= 4096 ? relativeToWorktree(context.resolve(path), context) : undefined;
}

/** Like `resolvePath`, but does not follow a symbolic link in the last segment, just as `rm` does not. */
export function resolveParentOnly(path: string, context: PathContext): ResolvedPath | undefined {
  const name = baseName(path);
  if (['', '.', '..'].includes(name) || !isKnown(name)) return resolvePath(path, context);
  const folder = resolvePath(path.slice(0, -name.length), context);
  return folder && relativeToWorktree(`${folder.absolute.replace(/\/$/, '')}/${name}`, context);
}

/** Whether the shell could expand this one segment of a path to that name. */
export function segmentMayMatch(glob: string, name: string): boolean {
  if (name.startsWith('.') && !glob.startsWith('.')) return false;
  return glob === name || matchesWildcards(glob.toLowerCase().replace(/\[[^[\]]+\]/g, '?'), name.toLowerCase());
}

export const isInGitFolder = ({ relative = '' }: ResolvedPath): boolean =>
  relative.split('/').some((name) => segmentMayMatch(name, '.git'));
