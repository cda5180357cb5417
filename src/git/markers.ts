import { changesBetween, type FileChange, readBlob } from './changes.ts';
import type { Git } from './git.ts';

/** A marker from one of our own merges, which are labelled with a task's branch and a commit. Attributes set its length. */
const OUR_MARKER = /^(?:<+ flightdeck\/\S+\/\S|>+ [0-9a-f]{40,}\b).*/gm;
/** Where a file and a folder have one name, our merges put the file aside under that name and a label. */
const RENAMED_BY_MERGE = /~(flightdeck_\w+_[\w-]+|[0-9a-f]{40,})$/;
/** The line between the two sides, unless it underlines a heading of its own length. */
const SEPARATOR = /(?<!^.{7}\r?\n)^={7}\r?$/gm;

const SAMPLES = /(^|\/)(_*fixtures?_*|testdata|__snapshots__)\/|\.(patch|diff|snap)$/i;
const FENCED = /^ *(`{3,}|~{3,})[\s\S]*?^ *\1/gm;

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

function conflictsIn(path: string, text: string): number {
  const outsideExamples = /\.(mdx?|markdown)$/i.test(path) ? text.replace(FENCED, '') : text;
  return Math.min(count(outsideExamples, /^<{7}( |\r?$)/gm), count(outsideExamples, /^>{7}( |\r?$)/gm));
}

async function gainedMarkers(git: Git, { path, blob, oldBlob }: FileChange, conflicted: string[]): Promise<boolean> {
  const read = async (id: string) => (await readBlob(git, id)).toString('latin1');
  const [before, after] = await Promise.all([read(oldBlob), read(blob)]);
  const known = new Set(before.match(OUR_MARKER));
  if (after.match(OUR_MARKER)?.some((line) => !known.has(line))) return true;
  if (SAMPLES.test(path)) return false;
  if (conflicted.includes(path) && count(after, SEPARATOR) > count(before, SEPARATOR)) return true;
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
  // `--text` searches the files too that attributes call binary.
  const search = ['--text', '--diff-filter=d', '-G^(<+ flightdeck/|>+ [0-9a-f]{40}|<{7}|>{7}|={7})'];
  for (const change of await changesBetween(git, base, commit, ...search)) {
    if (!change.isSubmodule && (await gainedMarkers(git, change, conflicted))) found.push(change);
  }
  return [...new Set(found.map(({ path }) => path))];
}
