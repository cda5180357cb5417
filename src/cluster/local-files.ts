import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import type { Project } from '../core/base/project.ts';
import { dotenvValues, untrackedFiles } from '../git/copies.ts';
import type { Git } from '../git/git.ts';
import { gitSettings } from '../git/settings.ts';
import type { Secrets } from '../secrets/secrets.ts';

const MAX_TOTAL_BYTES = 8 * 2 ** 20;

/**
 * The files that a worktree needs from the user's checkout but that no commit holds: those of `workspace.copy`, the git
 * hooks and the exclude file.
 */
export interface LocalFiles {
  /** Set where the hooks are in a folder of the working tree, as Husky's are. */
  hooksPath?: string;
  /** Each path is relative to the top of the repository. */
  files: { path: string; mode: number; base64: string }[];
}

/** Reads the files from the user's checkout. The values in dotenv files are added to `secrets`. */
export async function readLocalFiles(project: Project, copy: string[], secrets: Secrets): Promise<LocalFiles> {
  const { git } = await gitSettings(project);
  const [hooksDir, copied] = await Promise.all([git.hooksDir(), untrackedFiles(git, project.subdir, copy)]);
  const inside = relative(project.root, hooksDir).replaceAll('\\', '/');
  const hooksPath = /^(\.\.|\.git)(\/|$)/.test(inside) || isAbsolute(inside) ? undefined : inside;
  const hooks = existsSync(hooksDir) ? readdirSync(hooksDir).filter((name) => !name.endsWith('.sample')) : [];
  const sources = [
    ...copied.map((path) => ({ path, file: join(project.root, path) })),
    ...hooks.map((name) => ({ path: `${hooksPath ?? '.git/hooks'}/${name}`, file: join(hooksDir, name) })),
    { path: '.git/info/exclude', file: join(project.gitDir, 'info', 'exclude') },
  ];
  let bytes = 0;
  const files = sources.flatMap(({ path, file }) => {
    const stat = statSync(file, { throwIfNoEntry: false });
    if (!stat?.isFile()) return [];
    bytes += stat.size;
    if (bytes > MAX_TOTAL_BYTES)
      throw new Error('workspace.copy and the git hooks are over the 8 MB that a worker is sent');
    secrets.learn(dotenvValues(file));
    return { path, mode: stat.mode & 0o777, base64: readFileSync(file, 'base64') };
  });
  return { hooksPath, files };
}

/** Writes the files into a worker's repository, and deletes those from earlier that are no longer among them. */
export async function installLocalFiles(git: Git, { hooksPath, files }: LocalFiles): Promise<void> {
  const hooks = join(git.cwd, '.git', 'hooks');
  await git.run(['config', 'core.hooksPath', hooksPath ?? hooks]);
  const present = [
    ...(await untrackedFiles(git, '', ['**'])),
    ...(existsSync(hooks) ? readdirSync(hooks).map((name) => `.git/hooks/${name}`) : []),
  ];
  const kept = new Set(files.map(({ path }) => path));
  for (const path of present) if (!kept.has(path)) rmSync(join(git.cwd, path), { force: true, recursive: true });
  for (const { path, mode, base64 } of files) {
    const file = join(git.cwd, path);
    mkdirSync(dirname(file), { recursive: true });
    rmSync(file, { force: true });
    writeFileSync(file, base64, { encoding: 'base64', mode });
  }
}
