export interface FileRow {
  kind: 'file';
  path: string;
  /** Such as "new" or "renamed". */
  note?: string;
  added: number;
  removed: number;
}

export interface LineRow {
  kind: '+' | '-' | ' ';
  path: string;
  text: string;
  before?: number;
  after?: number;
}

export type PatchRow = FileRow | LineRow | { kind: 'hunk'; path: string; text: string };

const ESCAPES: Record<string, string> = { t: '\t', n: '\n' };
const unquoted = (name: string) =>
  name.startsWith('"') ? name.slice(1, -1).replace(/\\(.)/g, (_, sign: string) => ESCAPES[sign] ?? sign) : name;

/** The rows of a patch from `git diff`, in order. */
export function readPatch(patch: string): PatchRow[] {
  const rows: PatchRow[] = [];
  let file: FileRow = { kind: 'file', path: '', added: 0, removed: 0 };
  let at: { before: number; after: number } | undefined;
  for (const line of patch.split('\n')) {
    const [kind] = line;
    const { path } = file;
    if (line.startsWith('diff --git ')) {
      // Both names are the same unless the file was renamed, which a later line says.
      const names = line.slice('diff --git '.length);
      file = { kind: 'file', path: unquoted(names.slice((names.length + 1) / 2)).slice(2), added: 0, removed: 0 };
      at = undefined;
      rows.push(file);
    } else if (kind === '@') {
      const [, before, after] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
      at = { before: Number(before), after: Number(after) };
      rows.push({ kind: 'hunk', path, text: line });
    } else if (at && (kind === '+' || kind === '-' || kind === ' ')) {
      if (kind !== ' ') file[kind === '+' ? 'added' : 'removed']++;
      rows.push({
        kind,
        path,
        text: line.slice(1),
        before: kind === '+' ? undefined : at.before++,
        after: kind === '-' ? undefined : at.after++,
      });
    } else if (line.startsWith('rename to '))
      Object.assign(file, { path: unquoted(line.slice('rename to '.length)), note: 'renamed' });
    else file.note = /^(new|deleted) file|^(Binary) files/.exec(line)?.[0].split(' ')[0]?.toLowerCase() ?? file.note;
  }
  return rows;
}
