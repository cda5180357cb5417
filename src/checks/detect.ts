import { z } from 'zod';
import type { Detected } from '../core/outcomes.ts';
import type { Project } from '../core/project.ts';
import { fields } from '../git/git.ts';
import { habitsOf } from '../git/habits.ts';

/** The project's folder as it is in one commit. */
interface Folder {
  has(name: string): boolean;
  /** In the folder, or at the top of the repository. */
  near(name: string): boolean;
  read(name: string): Promise<string>;
  /** From the top of the repository, where that is another folder. */
  readAbove(name: string): Promise<string>;
  list(name: string): Promise<string[]>;
}

const names = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  scripts: names,
  dependencies: names,
  devDependencies: names,
  workspaces: z.unknown().optional(),
  packageManager: z.string().catch(''),
});

function manifestIn(text: string) {
  try {
    return manifestSchema.parse(JSON.parse(text.trim()));
  } catch {
    return undefined;
  }
}

async function node({ has, near, read, readAbove }: Folder): Promise<Detected> {
  const manifest = manifestIn(await read('package.json'));
  if (!manifest) return { checks: [] };
  const { scripts, dependencies, devDependencies, workspaces, packageManager } = manifest;
  const npmLock = has('package-lock.json') || has('npm-shrinkwrap.json');
  const byLock = npmLock ? 'npm' : near('pnpm-lock.yaml') ? 'pnpm' : near('yarn.lock') ? 'yarn' : 'npm';
  const tool = /^(npm|pnpm|yarn)@/.exec(packageManager)?.[1] ?? byLock;
  const member = !npmLock && manifestIn(await readAbove('package.json'))?.workspaces !== undefined;
  const npm = npmLock || (member && near('package-lock.json')) ? 'npm ci' : 'npm install --no-package-lock';
  const install = {
    npm: member ? `${npm} --include-workspace-root` : npm,
    pnpm: near('pnpm-lock.yaml') ? 'pnpm install --frozen-lockfile' : 'pnpm install',
    yarn: near('yarn.lock') ? 'yarn install --frozen-lockfile' : 'yarn install',
  }[tool];
  const needsInstall =
    workspaces || member || near('pnpm-workspace.yaml') || Object.keys({ ...dependencies, ...devDependencies })[0];
  const tested = typeof scripts.test === 'string' && !/no test specified|^\s*$/.test(scripts.test);
  const others = ['typecheck', 'lint', ...(tested ? [] : ['build'])].filter((name) => scripts[name]);
  return {
    checks: [...others.map((name) => `${tool} run ${name}`), ...(tested ? [`${tool} test`] : [])],
    setup: needsInstall ? install : undefined,
  };
}

async function python({ has, read, list }: Folder): Promise<Detected> {
  const files = (await Promise.all(['', 'tests', 'test'].map(list))).flat();
  const settings = await Promise.all(['pyproject.toml', 'setup.cfg', 'tox.ini'].map(read));
  const tested =
    has('pytest.ini') ||
    files.some((name) => /^(test_.*|.*_test|conftest)\.py$/.test(name)) ||
    settings.some((text) => /^\[(tool[.:])?pytest/m.test(text));
  if (!tested) return { checks: [] };
  if (has('uv.lock')) return { checks: ['uv run pytest'], setup: 'uv sync' };
  if (has('poetry.lock')) return { checks: ['poetry run pytest'], setup: 'poetry install' };
  // As a module, it imports the worktree's code before any copy that is installed.
  return { checks: [`${process.platform === 'win32' ? 'python' : 'python3'} -m pytest`] };
}

async function make({ read }: Folder): Promise<string[]> {
  const text = (await Promise.all(['GNUmakefile', 'Makefile', 'makefile'].map(read))).join('\n');
  const target = ['test', 'check'].find((name) => new RegExp(`^${name}\\s*:(?!=)`, 'm').test(text));
  return target ? [`make ${target}`] : [];
}

/** The checks and set-up that a commit's files suggest. */
export async function detectCommands(project: Project, commit: string): Promise<Detected> {
  const { git } = await habitsOf(project);
  const inProject = (name: string) => [project.subdir, name].filter(Boolean).join('/');
  const entries = async (tree: string) =>
    fields(await git.run(['ls-tree', '-z', '--name-only', commit, '--', `./${tree && `${tree}/`}`])).map((path) =>
      path.slice(path.lastIndexOf('/') + 1),
    );
  const here = await entries(inProject(''));
  const top = project.subdir ? await entries('') : here;
  const has = (name: string) => here.includes(name);
  const folder: Folder = {
    has,
    near: (name) => has(name) || top.includes(name),
    read: async (name) => (has(name) && (await git.run(['cat-file', 'blob', `${commit}:${inProject(name)}`]))) || '',
    readAbove: async (name) =>
      (project.subdir && top.includes(name) && (await git.run(['cat-file', 'blob', `${commit}:${name}`]))) || '',
    list: async (name) => (name === '' ? here : has(name) ? entries(inProject(name)) : []),
  };
  const found = await Promise.all([node(folder), python(folder)]);
  const checks = [
    ...found.flatMap((each) => each.checks),
    ...(has('Cargo.toml') ? ['cargo test'] : []),
    ...(has('go.mod') ? ['go test ./...'] : []),
  ];
  const setup = found.flatMap((each) => each.setup ?? []).join(' && ') || undefined;
  return { checks: checks.length > 0 ? checks : await make(folder), setup };
}
