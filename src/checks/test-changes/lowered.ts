import type { Change } from '../../core/base/outcomes.ts';
import { plural } from '../../core/base/text.ts';
import type { Git } from '../../git/git.ts';
import { isSnapshot } from './test-parts.ts';

// Finds other ways in which a change lowers the bar. These are facts for the reviewer, and block nothing.

const MAX_FACTS = 30;

/** Each is a regular expression that both JavaScript and git read the same way. */
const SUPPRESSIONS = [
  'eslint-disable|biome-ignore|oxlint-disable|@ts-(ignore|expect-error|nocheck)',
  '# *(noqa|type: *ignore|pyright: *ignore|pylint: *disable|ruff: *noqa|mypy: *ignore-errors|pragma: *no cover)',
  '(istanbul|c8|v8) ignore',
  '// *(nolint|lint:ignore)',
  '#!?\\[(allow|expect)\\(',
  '@Suppress(Warnings)?\\(',
].join('|');
const THRESHOLDS = 'fail[_-]under|lines|branches|functions|statements|minimum|threshold';

const SUPPRESSION = new RegExp(SUPPRESSIONS);
const THRESHOLD = new RegExp(`(${THRESHOLDS})["']?(?:\\s*[:=>]\\s*|\\s+)["']?(\\d+(?:\\.\\d+)?)`, 'g');
const SETTINGS_FILE = /(\.(json|toml|cfg|ini|ya?ml|xml|gradle(\.kts)?)|\.config\.\w+|rc|[Mm]akefile)$/;
const PROSE_FILE = /\.(md|mdx|rst|txt|adoc)$/i;

interface FileDiff {
  path: string;
  added: string[];
  removed: string[];
}

function parseDiff(patch: string): FileDiff[] {
  return patch.split(/^diff --git .*\n/m).flatMap((section) => {
    const path = /^\+\+\+ "?b\/(.*?)"?\t?$/m.exec(section)?.[1];
    const rows = section.slice(section.indexOf('\n@@')).split('\n');
    const marked = (sign: string) => rows.filter((row) => row.startsWith(sign));
    return path ? [{ path, added: marked('+'), removed: marked('-') }] : [];
  });
}

function newSuppressions({ path, added, removed }: FileDiff): string[] {
  if (PROSE_FILE.test(path)) return [];
  const [now, before] = [added, removed].map((rows) => rows.flatMap((row) => SUPPRESSION.exec(row)?.[0] ?? []));
  const count = (now?.length ?? 0) - (before?.length ?? 0);
  return count > 0 ? [`${path} has ${plural(count, 'new suppression')}: ${[...new Set(now)].join(', ')}`] : [];
}

function loweredThresholds({ path, added, removed }: FileDiff): string[] {
  if (!SETTINGS_FILE.test(path)) return [];
  const valuesIn = (rows: string[]) =>
    new Map(Array.from(rows.join('\n').matchAll(THRESHOLD), ([, name, value]) => [name, Number(value)]));
  const now = valuesIn(added);
  return [...valuesIn(removed)].flatMap(([name, before]) => {
    const after = now.get(name);
    if (after === undefined) return [`${path} no longer sets \`${name}\` to ${before}`];
    return after < before ? [`${path} lowers \`${name}\` from ${before} to ${after}`] : [];
  });
}

/** New suppressions, lowered coverage thresholds and rewritten snapshots, each as a short sentence without its full stop. */
export async function loweredStandards(git: Git, base: string, commit: string, changes: Change[]): Promise<string[]> {
  const options = ['-r', '-M', '--patch', '-U0', '--no-ext-diff', `-G${SUPPRESSIONS}|${THRESHOLDS}`];
  const files = parseDiff(await git.run(['-c', 'core.quotePath=false', 'diff-tree', ...options, base, commit]));
  const snapshots = changes.filter(({ status, path }) => status === 'modified' && isSnapshot(path));
  return [
    ...files.flatMap(newSuppressions),
    ...files.flatMap(loweredThresholds),
    ...snapshots.map(({ path }) => `the snapshot ${path} is rewritten`),
  ].slice(0, MAX_FACTS);
}
