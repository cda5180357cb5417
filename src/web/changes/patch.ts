export interface FileRow {
  kind: 'file';
  path: string;
  /** What happened to the file, if it was not simply edited: "new", "deleted", "renamed" or "binary". */
  note?: string;
  added: number;
  removed: number;
}

export interface LineRow {
  kind: '+' | '-' | ' ';
  path: string;
  text: string;
  /** The line's numbers in the old and the new version of the file. */
  before?: number;
  after?: number;
}

export type PatchRow = FileRow | LineRow | { kind: 'hunk'; path: string; text: string };

const ESCAPES: Record<string, string> = { t: '\t', n: '\n' };
const unquote = (name: string) =>
  name.startsWith('"') ? name.slice(1, -1).replace(/\\(.)/g, (_, sign: string) => ESCAPES[sign] ?? sign) : name;

/** The numbers that the next line of a hunk has in the old and the new version of the file. */
interface LineNumbers {
  before: number;
  after: number;
}

function readFileHeader(line: string): FileRow {
  // The header holds the path twice, so its second half is the path. For a renamed file, a later line corrects it.
  const paths = line.slice('diff --git '.length);
  return { kind: 'file', path: unquote(paths.slice((paths.length + 1) / 2)).slice(2), added: 0, removed: 0 };
}

/** Updates the file from a header line that says it was renamed, added or deleted, or is binary. */
function readExtendedHeader(line: string, file: FileRow): void {
  if (line.startsWith('rename to ')) {
    file.path = unquote(line.slice('rename to '.length));
    file.note = 'renamed';
  } else if (line.startsWith('new file')) file.note = 'new';
  else if (line.startsWith('deleted file')) file.note = 'deleted';
  else if (line.startsWith('Binary files')) file.note = 'binary';
}

function readHunkHeader(line: string): LineNumbers {
  const [, before, after] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
  return { before: Number(before), after: Number(after) };
}

/** Makes the row for a line of a hunk, adds it to the file's counts and advances the line numbers. */
function readHunkLine(kind: LineRow['kind'], text: string, file: FileRow, next: LineNumbers): LineRow {
  if (kind === '+') file.added++;
  if (kind === '-') file.removed++;
  const before = kind === '+' ? undefined : next.before++;
  const after = kind === '-' ? undefined : next.after++;
  return { kind, path: file.path, text, before, after };
}

/** Parses the output of `git diff` into rows, in order. The patch may have been cut off at any point. */
export function readPatch(patch: string): PatchRow[] {
  const rows: PatchRow[] = [];
  let file: FileRow = { kind: 'file', path: '', added: 0, removed: 0 };
  let next: LineNumbers | undefined;
  for (const line of patch.split('\n')) {
    const [kind] = line;
    if (line.startsWith('diff --git ')) {
      file = readFileHeader(line);
      next = undefined;
      rows.push(file);
    } else if (kind === '@') {
      next = readHunkHeader(line);
      rows.push({ kind: 'hunk', path: file.path, text: line });
    } else if (next && (kind === '+' || kind === '-' || kind === ' ')) {
      rows.push(readHunkLine(kind, line.slice(1), file, next));
    } else readExtendedHeader(line, file);
  }
  return rows;
}
