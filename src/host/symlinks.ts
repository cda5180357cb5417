import { lstatSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, sep } from 'node:path';

const MOST_LINKS = 40;

function linkAt(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Where a write to this path would go. Unlike `realpath`, it also follows links to what does not exist yet. */
export function resolveSymlinks(path: string): string {
  const namesOf = (text: string) => text.slice(parse(text).root.length).split(sep === '/' ? '/' : /[\\/]/);
  const names = namesOf(path);
  let here = parse(path).root;
  for (let links = 0, name = names.shift(); name !== undefined; name = names.shift()) {
    const next = name === '..' ? dirname(here) : join(here, name);
    const target = links < MOST_LINKS ? linkAt(next) : undefined;
    if (target === undefined) {
      here = next;
      continue;
    }
    links++;
    if (isAbsolute(target)) here = parse(target).root;
    names.unshift(...namesOf(target));
  }
  return here;
}
