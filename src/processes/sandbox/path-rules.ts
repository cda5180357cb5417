import { existsSync, realpathSync } from 'node:fs';
import { dirname, sep } from 'node:path';

export type Access = 'write' | 'read' | 'none';

/** What a sandboxed process may do with a file, or with a folder and all that is in it. */
export interface PathRule {
  path: string;
  access: Access;
}

export const rulesFor = (access: Access, paths: string[]): PathRule[] => paths.map((path) => ({ path, access }));

const depthOf = (path: string) => path.split(sep).filter(Boolean).length;
const covers = (dir: string, path: string) => path === dir || path.startsWith(dir.endsWith(sep) ? dir : dir + sep);

/** The access that resolved rules give to a path. Where none covers it, it can be written. */
export const accessTo = (rules: PathRule[], path: string): Access =>
  rules.findLast((rule) => covers(rule.path, path))?.access ?? 'write';

/**
 * Follows links, and puts the rules in the order in which they apply: a rule for a deeper path overrides the others, and
 * so does a later rule for the same path. Rules that change nothing, or whose path does not exist, are left out.
 */
export function resolveRules(given: PathRule[]): PathRule[] {
  const existing = given.filter(({ path }) => existsSync(path));
  const accessByPath = new Map(existing.map(({ path, access }) => [realpathSync.native(path), access]));
  const rules: PathRule[] = [];
  for (const [path, access] of [...accessByPath].sort(([a], [b]) => depthOf(a) - depthOf(b))) {
    if (accessTo(rules, path) !== access) rules.push({ path, access });
  }
  return rules;
}

/**
 * The writable folders above protected paths, deepest first. They must not be renamed, since another folder could then
 * take the place of a protected one.
 */
export function foldersToPin(rules: PathRule[]): string[] {
  const folders = new Set<string>();
  for (const { path } of rules.filter(({ access }) => access !== 'write')) {
    for (let dir = dirname(path); depthOf(dir) > 0; dir = dirname(dir)) {
      if (accessTo(rules, dir) === 'write' && accessTo(rules, dirname(dir)) === 'write') folders.add(dir);
    }
  }
  return [...folders].sort((a, b) => depthOf(b) - depthOf(a));
}
