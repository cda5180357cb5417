import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Git, splitNul } from './git.ts';

export async function submodulesOf(git: Git): Promise<{ name: string; path: string }[]> {
  if (!existsSync(join(git.cwd, '.gitmodules'))) return [];
  const listing = await git.ask([
    'config',
    '-z',
    '--file',
    '.gitmodules',
    '--get-regexp',
    String.raw`^submodule\..*\.path$`,
  ]);
  return splitNul(listing ?? '').map((entry) => {
    const [key = '', path = ''] = entry.split('\n');
    return { name: key.slice('submodule.'.length, -'.path'.length), path };
  });
}

export const isCheckedOut = (dir: string) => existsSync(join(dir, '.git'));

/** Fills the submodules that the user has checked out, from their copies: no network, and no change to their config. */
export async function fillSubmodules(git: Git, original: string): Promise<void> {
  for (const { name, path } of await submodulesOf(git)) {
    const source = join(original, path);
    if (!isCheckedOut(source) || !existsSync(join(git.cwd, path))) continue;
    const settings = ['protocol.file.allow=always', `submodule.${name}.url=${source}`, `submodule.${name}.active=true`];
    await git.run([...settings.flatMap((setting) => ['-c', setting]), 'submodule', 'update', '--checkout', '--', path]);
    await fillSubmodules(git.at(join(git.cwd, path)), source);
  }
}

/** Submodules with edits or commits that exist only here, and so can be put on no branch of the project. */
export async function strandedSubmodules(git: Git, original: string): Promise<string[]> {
  const stranded: string[] = [];
  for (const { path } of await submodulesOf(git)) {
    const [inner, source] = [git.at(join(git.cwd, path)), git.at(join(original, path))];
    if (!isCheckedOut(inner.cwd)) continue;
    const own = await inner.run(['rev-list', '-1', 'HEAD', '--not', '--remotes']);
    const shared = !own || (isCheckedOut(source.cwd) && (await source.hasCommit(own)));
    if (!shared || (await inner.run(['status', '--porcelain']))) stranded.push(path);
  }
  return stranded;
}
