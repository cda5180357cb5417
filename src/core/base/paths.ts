import picomatch from 'picomatch';
import { matchesWildcards } from './wildcards.ts';

/** Brackets alone do not make a glob, because `[id]` and `(shop)` are folder names in many web frameworks. */
const isGlob = (segment: string) => /[*?{]/.test(segment);

function segments(pattern: string): string[] {
  // Braces that span folders can't be compared name by name, so they stand for anything.
  const plain = pattern.replaceAll('\\', '/').replace(/[^/]*\{[^}]*\/.*/, '**');
  const names: string[] = [];
  for (const name of plain.toLowerCase().split('/')) {
    if (name === '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
  }
  return names;
}

/**
 * Matches one path segment against a glob. Picomatch builds a regular expression, which can backtrack for hours on a
 * glob from an agent, so it only gets simple globs. In a complex glob, everything from the first bracket or brace to
 * the last is treated as `*`.
 */
function matchesName(glob: string, name: string): boolean {
  const isSimple = name.length <= 255 && !/[(+]/.test(glob) && glob.split(/[*{]/).length <= 4;
  return isSimple
    ? picomatch.isMatch(name, glob, { dot: true })
    : matchesWildcards(glob.replace(/[{[(].*[}\])]\+?/, '*'), name);
}

/** True if two path segments could match the same name. Two globs are compared by their literal starts and ends. */
function namesOverlap(a: string, b: string): boolean {
  if (a === b) return true;
  if (isGlob(a) && isGlob(b)) {
    const [headA = '', headB = ''] = [a, b].map((glob) => glob.replace(/[*?{[].*/, ''));
    const [tailA = '', tailB = ''] = [a, b].map((glob) => glob.replace(/.*[*?}\]]/, ''));
    return (headA.startsWith(headB) || headB.startsWith(headA)) && (tailA.endsWith(tailB) || tailB.endsWith(tailA));
  }
  const [glob, name] = isGlob(a) ? [a, b] : [b, a];
  return isGlob(glob) && matchesName(glob, name);
}

/** True if the paths part ways before either has a glob. This quick test settles most pairs. */
function partWays(a: string[], b: string[]): boolean {
  for (let at = 0; ; at++) {
    const [x, y] = [a[at], b[at]];
    if (x === undefined || y === undefined || isGlob(x) || isGlob(y)) return false;
    if (x !== y) return true;
  }
}

function segmentsOverlap(a: string[], b: string[]): boolean {
  const seen = new Set<number>();
  // A name with an extension is taken for a file, unless the other pattern goes on below that very name.
  const mayBeFolder = (names: string[], other: string[], at: number) =>
    !/.\.\w+$/.test(names.at(-1) ?? '') || other[at - 1] === names.at(-1);
  function overlapsFrom(i: number, j: number): boolean {
    const key = i * (b.length + 1) + j;
    if (seen.has(key)) return false;
    seen.add(key);
    const [x, y] = [a[i], b[j]];
    if (x === undefined) return y === undefined || mayBeFolder(a, b, j);
    if (y === undefined) return mayBeFolder(b, a, i);
    if (x === '**' || y === '**') return overlapsFrom(i + 1, j) || overlapsFrom(i, j + 1);
    return namesOverlap(x, y) && overlapsFrom(i + 1, j + 1);
  }
  return overlapsFrom(0, 0);
}

/** True if a path, folder or glob of each list could name the same file. It is also true when that can't be decided. */
export function anyOverlap(first: readonly string[], second: readonly string[]): boolean {
  const others = second.map(segments);
  return first.map(segments).some((a) => others.some((b) => !partWays(a, b) && segmentsOverlap(a, b)));
}

export const overlaps = (first: string, second: string): boolean => anyOverlap([first], [second]);

/** True if a path, folder or glob includes this file. */
export function covers(pattern: string, file: string): boolean {
  const names = file.toLowerCase().split('/');
  // Each number of path segments that the pattern so far can have matched, in rising order.
  let used = [0];
  // A final `**` stands for at least one name.
  const parts = segments(pattern);
  for (const part of parts.at(-1) === '**' ? [...parts.slice(0, -1), '*'] : parts) {
    const [least] = used;
    if (least === undefined) return false;
    const matches = (name?: string) => name === part || (name !== undefined && isGlob(part) && matchesName(part, name));
    used =
      part === '**'
        ? Array.from({ length: names.length - least + 1 }, (_, more) => least + more)
        : used.filter((at) => matches(names[at])).map((at) => at + 1);
  }
  return used.length > 0;
}

/** Tests paths against globs. As in `.gitignore`, a folder covers all below it, and a bare name matches at any depth. */
export function matcher(patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns.flatMap((pattern) => {
    const plain = pattern.replaceAll('\\', '/').replace(/\/+$/, '');
    const glob = plain.includes('/') ? plain.replace(/^\.?\//, '') : `**/${plain}`;
    return [glob, `${glob}/**`];
  });
  return picomatch(globs, { dot: true, nocase: true, nonegate: true });
}
