import { isTest } from '../../core/base/test-files.ts';
import { withRustTestsFrom } from './rust.ts';
import { withPackageTestsFrom, withSectionsFrom, wordsOf } from './settings.ts';

// Says which files hold tests or say how tests run, and which part of each file that is.

/** Gives the text of `target` with its tests replaced by those of `donor`, another version of the same file. */
export type ReplaceTests = (target: string, donor: string) => string;

const SNAPSHOT = /(^|\/)__snapshots__\/|\.(snap|snapshot|ambr|golden)$|\.approved\.\w+$/;
const TEST_DATA = /(^|\/)(testdata|__mocks__|__fixtures__)\//;
const RUNNER_SETTINGS = [
  /^(jest|vitest|vite|ava|playwright|cypress|karma)[.-](config|conf|setup|workspace)\./,
  /^(\.mocharc|\.nycrc|\.c8rc|\.taprc|setupTests)(\.\w+)?$/,
  /^(\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|nextest\.toml|phpunit\.xml(\.dist)?|\.rspec)$/,
];
const TASK_FILES = { make: /^(GNUm|[Mm])akefile$/, just: /^\.?justfile$/i };

export const isSnapshot = (path: string): boolean => SNAPSHOT.test(path);

/** True for a shell script, Makefile or justfile that a check runs. */
function isRunByChecks(path: string, checks: string[]): boolean {
  const words = checks.flatMap(wordsOf);
  if (Object.entries(TASK_FILES).some(([program, file]) => words.includes(program) && file.test(path))) return true;
  const isScript = /\.(ba|z)?sh$/.test(path);
  const isRunDirectly = checks.some((check) => check.split(/\s/)[0] === `./${path}`);
  return isRunDirectly || (isScript && words.some((word) => word === path || word === `./${path}`));
}

/**
 * `whole` for a file that is all tests or their settings. For a file that also holds other things, such as a manifest
 * with its dependencies, the function that replaces only its tests. `path` starts at the project's folder.
 */
export function testPartOf(path: string, checks: string[]): 'whole' | ReplaceTests | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (isTest(path) || isSnapshot(path) || TEST_DATA.test(path)) return 'whole';
  if (RUNNER_SETTINGS.some((pattern) => pattern.test(name)) || isRunByChecks(path, checks)) return 'whole';
  if (name === 'package.json') return (target, donor) => withPackageTestsFrom(target, donor, checks);
  if (name === 'pyproject.toml' || name === 'setup.cfg') return withSectionsFrom;
  return name.endsWith('.rs') ? withRustTestsFrom : undefined;
}
