import { isDeepStrictEqual } from 'node:util';
import { applyEdits, findNodeAtLocation, getNodeValue, type JSONPath, modify, parseTree } from 'jsonc-parser';

// Manifests hold the settings of test runners beside dependencies, which the new code needs. Only the settings are replaced.

const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'vitest'];

const nodeAt = (text: string, path: JSONPath) => {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
};

function valueAt(text: string, path: JSONPath): unknown {
  const node = nodeAt(text, path);
  return node && getNodeValue(node);
}

/** The words of a shell command, without its quotes and operators. */
export const wordsOf = (command: unknown): string[] => String(command ?? '').split(/[\s;&|()'"]+/);

/** The names of the scripts that the checks run, directly or through other scripts, with their `pre` and `post` scripts. */
function scriptsRunBy(checks: string[], manifest: string): string[] {
  const scripts = new Map(Object.entries(valueAt(manifest, ['scripts']) ?? {}));
  const reached = new Set(['test', ...checks.flatMap(wordsOf)].filter((word) => scripts.has(word)));
  // A set's iterator also visits what is added on the way.
  for (const name of reached) {
    for (const next of [`pre${name}`, `post${name}`, ...wordsOf(scripts.get(name))]) {
      if (scripts.has(next)) reached.add(next);
    }
  }
  return [...reached];
}

/** Keeps the layout of the rest of the file, so that a check of the formatting still passes. */
function withValueFrom(target: string, donor: string, path: JSONPath): string {
  const value = valueAt(donor, path);
  if (isDeepStrictEqual(valueAt(target, path), value)) return target;
  const [own, wanted] = [nodeAt(target, path), nodeAt(donor, path)];
  if (own && wanted) {
    const content = donor.slice(wanted.offset, wanted.offset + wanted.length);
    return applyEdits(target, [{ offset: own.offset, length: own.length, content }]);
  }
  const indent = /^[ \t]+/m.exec(target)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  return applyEdits(target, modify(target, path, value, { formattingOptions }));
}

const hasObjects = (manifest: string) =>
  nodeAt(manifest, [])?.type === 'object' && (nodeAt(manifest, ['scripts'])?.type ?? 'object') === 'object';

/** Gives the package.json `target` with the test scripts and the runners' settings of `donor`. */
export function withPackageTestsFrom(target: string, donor: string, checks: string[]): string {
  if (!hasObjects(target) || !hasObjects(donor)) return target;
  const scripts = new Set([...scriptsRunBy(checks, donor), ...scriptsRunBy(checks, target)]);
  const paths = [...RUNNER_KEYS.map((key) => [key]), ...Array.from(scripts, (name) => ['scripts', name])];
  return paths.reduce((text, path) => withValueFrom(text, donor, path), target);
}

const RUNNER_SECTION = /^\[\s*(tool[.:](pytest|coverage|tox)|coverage:)/;

const sectionsOf = (text: string) => text.split(/^(?=\[)/m);

/** Gives the pyproject.toml or setup.cfg `target` with the sections of pytest, coverage and tox of `donor`. */
export function withSectionsFrom(target: string, donor: string): string {
  const isForTests = (section: string) => RUNNER_SECTION.test(section);
  const testSections = (text: string) =>
    sectionsOf(text)
      .filter(isForTests)
      .map((section) => section.trimEnd());
  const wanted = testSections(donor);
  if (isDeepStrictEqual(testSections(target), wanted)) return target;
  const rest = sectionsOf(target).filter((section) => !isForTests(section));
  return `${[rest.join('').trimEnd(), ...wanted].join('\n\n')}\n`;
}
