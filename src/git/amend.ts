import { type Git, splitNul } from './git.ts';

/** The tree with one text file changed, and every other byte as it was. Nothing, if there is no such file or no change to make. */
export async function amendTree(
  git: Git,
  tree: string,
  path: string,
  change: (text: string) => string | undefined,
): Promise<string | undefined> {
  const [name, ...deeper] = path.split('/');
  const entries = splitNul(await git.run(['ls-tree', '-z', '--full-tree', tree]));
  const at = entries.findIndex((entry) => entry.slice(entry.indexOf('\t') + 1) === name);
  const [mode, type, id = ''] = entries[at]?.split(/[ \t]/) ?? [];
  let made: string | undefined;
  if (deeper.length > 0 && type === 'tree') made = await amendTree(git, id, deeper.join('/'), change);
  else if (deeper.length === 0 && mode?.startsWith('100')) {
    const text = change((await git.bytes(['cat-file', 'blob', id])).toString());
    made = text && (await git.run(['hash-object', '-w', '--stdin'], text));
  }
  if (!made) return undefined;
  return git.run(['mktree', '-z'], `${entries.with(at, `${mode} ${type} ${made}\t${name}`).join('\0')}\0`);
}
