import { type Git, splitNul } from './git.ts';

type Edit = (text: string) => string | undefined;

async function amendBlob(git: Git, id: string, edit: Edit): Promise<string | undefined> {
  const text = edit((await git.bytes(['cat-file', 'blob', id])).toString());
  return text && git.run(['hash-object', '-w', '--stdin'], text);
}

/**
 * Writes a copy of a tree in which one text file is edited, and returns its id.
 * Returns undefined if the tree has no such file, or if `edit` returns undefined.
 */
export async function amendTree(git: Git, tree: string, path: string, edit: Edit): Promise<string | undefined> {
  const [name, ...rest] = path.split('/');
  const entries = splitNul(await git.run(['ls-tree', '-z', '--full-tree', tree]));
  const index = entries.findIndex((entry) => entry.slice(entry.indexOf('\t') + 1) === name);
  const [mode, type, id = ''] = entries[index]?.split(/[ \t]/) ?? [];
  const isRegularFile = mode?.startsWith('100');

  let newId: string | undefined;
  if (rest.length > 0 && type === 'tree') newId = await amendTree(git, id, rest.join('/'), edit);
  else if (rest.length === 0 && isRegularFile) newId = await amendBlob(git, id, edit);
  if (!newId) return undefined;

  const newEntries = entries.with(index, `${mode} ${type} ${newId}\t${name}`);
  return git.run(['mktree', '-z'], `${newEntries.join('\0')}\0`);
}
