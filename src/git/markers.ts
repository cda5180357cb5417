import { changesBetween, type FileChange, readBlob } from './changes.ts';
import type { Git } from './git.ts';

/** Our own merges label one side with a task's branch and the other with a commit. Attributes can change the length. */
const OPENING = /<+ flightdeck\/\S+\/\S/;
/** A Markdown formatter takes this line for a quotation, and puts spaces between its signs. */
const CLOSING = /(?:> ?){3,} [0-9a-f]{40,}\b/;
/** A formatter may have indented a marker, or an agent may have commented it out. */
const INDENT = /[ \t#/*-]{0,200}/;
const OUR_MARKER = new RegExp(`^${INDENT.source}((?:${OPENING.source}|${CLOSING.source}).*)`, 'gm');
/** What git searches the changed lines for, so that only files which may hold a marker are read. */
const MARKER_SEARCH = '< flightdeck/|> [0-9a-f]{40}|^(<{7}|>{7})|={7}';
/** Where a file and a folder have the same name, a merge renames the file by adding `~` and the label of its side. */
const RENAMED_BY_MERGE = /~(flightdeck_\w+_[\w-]+|[0-9a-f]{40,})$/;
/** The line between the two sides. */
const SEPARATOR = /^[ \t]*={7}\r?$/gm;
/** In prose, the same line may underline a heading of its own length. */
const SEPARATOR_IN_PROSE = /(?<!^.{7}\r?\n)^[ \t]*={7}\r?$/gm;
/** Documents, files such as README, and Python with its docstrings. */
const PROSE = /(\.(mdx?|markdown|rst|txt|adoc|py)|(^|\/)[A-Z]+)$/;

/** Files that may hold markers as examples. */
const SAMPLES = /(^|\/)(_*fixtures?_*|testdata|__snapshots__)\/|\.(patch|diff|snap)$/i;
const FENCED = /^ *(`{3,}|~{3,})[\s\S]*?^ *\1/gm;

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

const ourMarkersIn = (text: string) => Array.from(text.matchAll(OUR_MARKER), ([, marker]) => marker);

function conflictsIn(path: string, text: string): number {
  const outsideExamples = /\.(mdx?|markdown)$/i.test(path) ? text.replace(FENCED, '') : text;
  return Math.min(count(outsideExamples, /^<{7}( |\r?$)/gm), count(outsideExamples, /^>{7}( |\r?$)/gm));
}

async function gainedMarkers(git: Git, { path, blob, oldBlob }: FileChange, conflicted: string[]): Promise<boolean> {
  const read = async (id: string) => (await readBlob(git, id)).toString('latin1');
  const [before, after] = await Promise.all([read(oldBlob), read(blob)]);
  const known = new Set(ourMarkersIn(before));
  if (ourMarkersIn(after).some((marker) => !known.has(marker))) return true;
  if (SAMPLES.test(path)) return false;
  const separator = PROSE.test(path) ? SEPARATOR_IN_PROSE : SEPARATOR;
  if (conflicted.includes(path) && count(after, separator) > count(before, separator)) return true;
  return conflictsIn(path, after) > conflictsIn(path, before);
}

/**
 * The changed files that have gained conflict markers. Those of our own merges count in any file. Others may be an
 * example, in a fixture or a fenced block. `conflicted` names the files in which our last merge left markers.
 */
export async function leftoverMarkers(
  git: Git,
  { base, commit, changes }: { base: string; commit: string; changes: FileChange[] },
  conflicted: string[] = [],
): Promise<string[]> {
  if (changes.length === 0) return [];
  const found = changes.filter(({ status, path }) => status !== 'deleted' && RENAMED_BY_MERGE.test(path));
  // `--text` also searches files that attributes mark as binary.
  const search = ['--text', '--diff-filter=d', `-G${MARKER_SEARCH}`];
  for (const change of await changesBetween(git, base, commit, ...search)) {
    if (!change.isSubmodule && (await gainedMarkers(git, change, conflicted))) found.push(change);
  }
  return [...new Set(found.map(({ path }) => path))];
}
