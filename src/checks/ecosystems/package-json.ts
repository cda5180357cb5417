import { z } from 'zod';
import { hazardIn } from '../hazards.ts';

const table = z.record(z.string(), z.unknown()).catch({});
const globs = z.array(z.string());
const manifestSchema = z.object({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  workspaces: z
    .union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)])
    .optional()
    .catch(undefined),
  packageManager: z.string().catch(''),
});
export type Manifest = z.infer<typeof manifestSchema>;

export function manifestIn(text: string): Manifest | undefined {
  try {
    return manifestSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** The placeholder that `npm init` writes does not count. */
export const hasScript = ({ scripts }: Manifest, name: string): boolean =>
  !/no test specified|^\s*$/.test(scripts[name] ?? '');

const CALL = /\b(?:npm|pnpm|yarn|bun) +(?:(?:run|run-script|-s|--silent) +)*([\w:.-]+)/g;
const CALL_OF_MANY = /\b(?:npm-run-all|run-s|run-p|concurrently) ([^&|;]*)/g;

/** The names of the scripts that a script's line calls. */
function callsIn(line: string, names: string[]): string[] {
  const direct = [...line.matchAll(CALL)].map(([, name]) => name);
  const patterns = [...line.matchAll(CALL_OF_MANY)].flatMap(
    ([, args = '']) => args.replace(/\b(npm|pnpm|yarn|bun):/g, '').match(/[\w:.*-]+/g) ?? [],
  );
  const matches = (name: string, pattern: string) =>
    pattern.endsWith('*') ? name.startsWith(pattern.replace(/\*+$/, '')) : name === pattern;
  return names.filter((name) => direct.includes(name) || patterns.some((pattern) => matches(name, pattern)));
}

/** Why a script cannot be a check. It looks at the script's `pre` and `post` scripts, and at all that they call. */
export function hazardOfScript({ scripts }: Manifest, name: string): string | undefined {
  const names = Object.keys(scripts);
  const reached = new Set([name]);
  for (const each of reached) {
    const around = [`pre${each}`, `post${each}`].filter((other) => names.includes(other));
    for (const other of [...around, ...callsIn(scripts[each] ?? '', names)]) reached.add(other);
  }
  return hazardIn([...reached].map((each) => scripts[each]).join('\n'));
}

/** The script's one command without `--watch` or `--fix`, if that is all that keeps it from being a check. */
export function withoutHazard({ scripts }: Manifest, name: string): string | undefined {
  const line = (scripts[name] ?? '').trim();
  const isSimple = /^(?!npm|pnpm|yarn|bun )[\w-]+( [\w ./:=,@-]*)?$/.test(line);
  if (!isSimple || scripts[`pre${name}`]) return undefined;
  const bare = line.replace(/ --(watch|watchAll|fix)(=true)?(?= |$)/g, '');
  const once = bare.replace(/^ng test\b/, 'ng test --watch=false');
  return once === line || hazardIn(once) ? undefined : once;
}
