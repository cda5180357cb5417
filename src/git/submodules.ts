import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { pathInside } from './files.ts';
import { configArgs, type Git, splitNul } from './git.ts';

/** An agent can write any path into `.gitmodules`, and we delete and enter the folders that it names. */
function liesInside(dir: string, path: string): boolean {
  const folder = join(dir, path);
  return Boolean(existsSync(folder) ? pathInside(realpathSync(dir), realpathSync(folder)) : pathInside(dir, folder));
}

export async function submodulesOf(git: Git): Promise<{ name: string; path: string }[]> {
  if (!existsSync(join(git.cwd, '.gitmodules'))) return [];
  const listing = await git.query([
    'config',
    '-z',
    '--file',
    '.gitmodules',
    '--get-regexp',
    String.raw`^submodule\..*\.path$`,
  ]);
  const submodules = splitNul(listing ?? '').map((entry) => {
    const [key = '', path = ''] = entry.split('\n');
    return { name: key.slice('submodule.'.length, -'.path'.length), path };
  });
  return submodules.filter(({ path }) => liesInside(git.cwd, path));
}

export const isCheckedOut = (dir: string) => existsSync(join(dir, '.git'));

/**
 * Checks out the submodules that the user has, from the user's copies. It needs no network and changes no
 * configuration.
 */
export async function fillSubmodules(git: Git, original: string): Promise<void> {
  for (const { name, path } of await submodulesOf(git)) {
    const source = join(original, path);
    if (!isCheckedOut(source) || !existsSync(join(git.cwd, path))) continue;
    const settings = ['protocol.file.allow=always', `submodule.${name}.url=${source}`, `submodule.${name}.active=true`];
    await git.run([...configArgs(settings), 'submodule', 'update', '--checkout', '--', path]);
    await fillSubmodules(git.at(join(git.cwd, path)), source);
  }
}

/** Submodules with edits or commits that exist only here, which can't be saved on a branch of the project. */
export async function submodulesWithLocalWork(git: Git, original: string): Promise<string[]> {
  const submodules: string[] = [];
  for (const { path } of await submodulesOf(git)) {
    const [inner, source] = [git.at(join(git.cwd, path)), git.at(join(original, path))];
    if (!isCheckedOut(inner.cwd)) continue;
    const localCommit = await inner.run(['rev-list', '-1', 'HEAD', '--not', '--remotes']);
    const existsElsewhere = !localCommit || (isCheckedOut(source.cwd) && (await source.hasCommit(localCommit)));
    if (!existsElsewhere || (await inner.run(['status', '--porcelain']))) submodules.push(path);
  }
  return submodules;
}
