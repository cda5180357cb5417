import picomatch from 'picomatch';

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

function namesMeet(a: string, b: string): boolean {
  if (a === b) return true;
  if (isGlob(a) && isGlob(b)) {
    const [headA = '', headB = ''] = [a, b].map((glob) => glob.replace(/[*?{[].*/, ''));
    const [tailA = '', tailB = ''] = [a, b].map((glob) => glob.replace(/.*[*?}\]]/, ''));
    return (headA.startsWith(headB) || headB.startsWith(headA)) && (tailA.endsWith(tailB) || tailB.endsWith(tailA));
  }
  const [glob, name] = isGlob(a) ? [a, b] : [b, a];
  return isGlob(glob) && picomatch.isMatch(name, glob, { dot: true });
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
  const [names, name] = [segments(pattern), file.toLowerCase()];
  const plain = names.join('/');
  const glob = names.map((part) => (isGlob(part) ? part : part.replace(/[[\]()+@!|]/g, '\\$&'))).join('/');
  if (plain === '' || `${name}/`.startsWith(`${plain}/`)) return true;
  return isGlob(glob) && picomatch.isMatch(name, [glob, `${glob}/**`], { dot: true });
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
