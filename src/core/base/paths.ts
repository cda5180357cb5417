import picomatch from 'picomatch';
import { matchesWildcards } from './wildcards.ts';

/** Brackets alone make no glob: `[id]` and `(shop)` are folders in many web frameworks. */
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
 * Picomatch makes a regular expression, which can backtrack for hours on a glob from an agent. So only a short glob
 * with few choices goes to it. In any other, all from the first bracket or brace to the last stands for anything.
 */
function matchesName(glob: string, name: string): boolean {
  const isSimple = name.length <= 255 && !/[(+]/.test(glob) && glob.split(/[*{]/).length <= 4;
  return isSimple
    ? picomatch.isMatch(name, glob, { dot: true })
    : matchesWildcards(glob.replace(/[{[(].*[}\])]\+?/, '*'), name);
}

function namesMeet(a: string, b: string): boolean {
  if (a === b) return true;
  if (isGlob(a) && isGlob(b)) {
    const [headA = '', headB = ''] = [a, b].map((glob) => glob.replace(/[*?{[].*/, ''));
    const [tailA = '', tailB = ''] = [a, b].map((glob) => glob.replace(/.*[*?}\]]/, ''));
    return (headA.startsWith(headB) || headB.startsWith(headA)) && (tailA.endsWith(tailB) || tailB.endsWith(tailA));
  }
  const [glob, name] = isGlob(a) ? [a, b] : [b, a];
  return isGlob(glob) && matchesName(glob, name);
}

/** Could these two paths, folders or globs name the same file? In doubt, yes. */
export function overlaps(first: string, second: string): boolean {
  const [a, b] = [segments(first), segments(second)];
  const seen = new Set<number>();
  // A name with an extension is taken for a file, unless the other pattern goes on below that very name.
  const mayBeFolder = (names: string[], other: string[], at: number) =>
    !/.\.\w+$/.test(names.at(-1) ?? '') || other[at - 1] === names.at(-1);
  function meet(i: number, j: number): boolean {
    const key = i * (b.length + 1) + j;
    if (seen.has(key)) return false;
    seen.add(key);
    const [x, y] = [a[i], b[j]];
    if (x === undefined) return y === undefined || mayBeFolder(a, b, j);
    if (y === undefined) return mayBeFolder(b, a, i);
    if (x === '**' || y === '**') return meet(i + 1, j) || meet(i, j + 1);
    return namesMeet(x, y) && meet(i + 1, j + 1);
  }
  return meet(0, 0);
}

/** Does a path, folder or glob take in this very file? */
export function covers(pattern: string, file: string): boolean {
  const names = file.toLowerCase().split('/');
  // How many of the file's names the pattern so far may have used up, in rising order.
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
