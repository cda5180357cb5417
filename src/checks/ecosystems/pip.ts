import { type Finding, setup } from '../finding.ts';
import type { Folder } from '../folder.ts';
import { OFFLINE_MODULE } from '../python/offline.ts';
import {
  extrasOf,
  groupsOf,
  namesPytest,
  type Pyproject,
  testListOf,
  testRequirementsOf,
} from '../python/pyproject.ts';

/** How one Python package manager sets a project up and runs its tests. */
export interface Installer {
  setups: Finding[];
  pytest: string;
}

/** Arguments of `pip install`, and where they come from. */
interface Part {
  args: string;
  reason: string;
}

const PYTHON = process.platform === 'win32' ? 'python' : 'python3';
const INSTALL = `${PYTHON} -m pip install`;

const filesFor = (names: string[]) =>
  names.flatMap((name) => [
    `requirements-${name}.txt`,
    `requirements_${name}.txt`,
    `${name}-requirements.txt`,
    `${name}_requirements.txt`,
    `requirements/${name}.txt`,
  ]);

/** One file for the project, and one for its tests. */
export function requirementsFiles(has: (path: string) => boolean): string[] {
  const forTests = [...filesFor(['test', 'tests', 'testing']), 'tests/requirements.txt', ...filesFor(['dev'])];
  return [['requirements.txt', 'requirements/base.txt'], forTests].flatMap((paths) => paths.find(has) ?? []);
}

/** The name of the extra for tests in setup.cfg or setup.py, as far as their text shows it. */
async function setuptoolsExtra({ read }: Folder): Promise<string | undefined> {
  const section = /^\[options\.extras_require\]\n((?:(?!\[).*\n?)*)/m.exec(await read('setup.cfg'))?.[1] ?? '';
  const argument = /extras_require\s*=\s*\{([^}]*)\}/.exec(await read('setup.py'))?.[1] ?? '';
  const keys = [...section.matchAll(/^(\w+) *[=:]/gm), ...argument.matchAll(/['"](\w+)['"]\s*:/g)];
  return testListOf(Object.fromEntries(keys.map(([, name]) => [name, []])));
}

/** The project itself, if it is a package that pip can build. */
async function packagePart(folder: Folder, pyproject: Pyproject): Promise<Part | undefined> {
  const { has, files } = folder;
  // Without a build system pip uses setuptools, which finds the packages by itself only in some layouts.
  const isLaidOut = pyproject.tool.setuptools || files.some((path) => path.startsWith('src/'));
  const hasRequirements = testRequirementsOf(pyproject).length > 0;
  const isDeclared = pyproject['build-system'] && (pyproject.project || has('setup.cfg') || pyproject.tool.flit);
  if (!has('setup.py') && !isDeclared && !(pyproject.project && isLaidOut && hasRequirements)) return undefined;
  const manifest = pyproject.project || !has('setup.py') ? 'pyproject.toml' : 'setup.py';
  const extra = testListOf(extrasOf(pyproject)) ?? (await setuptoolsExtra(folder));
  if (!extra) return { args: '-e .', reason: `the package in ${manifest}` };
  return { args: `-e ".[${extra}]"`, reason: `the package in ${manifest}, with its extra \`${extra}\`` };
}

/** pip cannot read the dependencies of a project that is no package, so they are named one by one. */
function dependenciesPart(pyproject: Pyproject): Part | undefined {
  const quoted = testRequirementsOf({ ...pyproject, 'dependency-groups': {} })
    .map((requirement) => requirement.replaceAll('"', "'"))
    .filter((requirement) => /^\w[^$`\\%\p{Cc}]*$/u.test(requirement))
    .map((requirement) => `"${requirement}"`);
  return quoted.length > 0 ? { args: quoted.join(' '), reason: 'the dependencies in pyproject.toml' } : undefined;
}

export async function pip(folder: Folder, pyproject: Pyproject): Promise<Installer> {
  // Run as a module, pytest also finds the modules at the top of the project.
  const pytest = `${PYTHON} -m pytest`;
  const files = requirementsFiles(folder.has);
  const group = testListOf(groupsOf(pyproject));
  const ownPackage = await packagePart(folder, pyproject);
  const parts = [
    ...files.map((file) => ({ args: `-r ${file}`, reason: file })),
    ownPackage ?? dependenciesPart(pyproject),
    group && { args: `--group ${group}`, reason: `the dependency group \`${group}\`` },
  ].filter((part) => typeof part === 'object');
  if (parts.length === 0) return { setups: [], pytest };

  const declared = [...testRequirementsOf(pyproject), ...(await Promise.all(files.map(folder.read)))];
  const args = [...parts.map((part) => part.args), ...(declared.some(namesPytest) ? [] : ['pytest'])].join(' ');
  // pip has known --group since 25.1.
  const install = group ? `${INSTALL} "pip>=25.1" && ${INSTALL} ${args}` : `${INSTALL} ${args}`;
  const needsIndex = ownPackage || group;
  const command = needsIndex ? `(${PYTHON} -m ${OFFLINE_MODULE} || ${group ? `(${install})` : install})` : install;
  return { setups: [setup(command, parts.map((part) => part.reason).join('; '))], pytest };
}
