import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, relative, sep } from 'node:path';
import type { Failure } from '../core/base/outcomes.ts';
import type { Project } from '../core/base/project.ts';
import { cleanText } from './folder.ts';

/** A worktree, and the folders outside it that belong to it. */
export interface Workdir {
  project: Project;
  /** The top of the worktree. */
  root: string;
  /** The project's folder in the worktree. */
  cwd: string;
  /** Emptied before each set-up from scratch. */
  toolsDir: string;
  /** Lasts as long as the worktree. */
  cacheDir: string;
}

/** Runs a program in the project's folder, as a part of the set-up, with the user's own environment. */
export type RunProgram = (argv: string[]) => Promise<Failure | undefined>;

export function isInside(dir: string, path: string): boolean {
  const way = relative(dir, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** The project's folder and those above it, up to the top of the worktree. */
export function foldersUp({ root, cwd }: Workdir): string[] {
  const folders = [cwd];
  for (let dir = cwd; dir !== root && isInside(root, dir); dir = dirname(dir)) folders.push(dirname(dir));
  return folders;
}

/** Empty if there is no such file. */
export const textOf = (file: string): string => (existsSync(file) ? cleanText(readFileSync(file, 'utf8')) : '');

/** Writes a file in place of whatever is there. It never writes through a link, which an agent may have put there. */
export function replaceFile(path: string, text: string, mode?: number): void {
  rmSync(path, { force: true });
  writeFileSync(path, text, { mode, flag: 'wx' });
}
