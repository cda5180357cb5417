import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Env } from '../../git/git.ts';
import { foldersUp, textOf, type Workdir } from '../workdir.ts';
import { pyprojectIn } from './pyproject.ts';
import { redirector } from './redirect.ts';

/** Each of these would make Python, pip, uv or Poetry use a folder of the user's. */
const USER_LOCATIONS = [
  ...['VIRTUAL_ENV', 'PYTHONHOME', 'PIP_USER', 'PIP_TARGET', 'PIP_PREFIX', 'PIP_ROOT', 'PIP_PYTHON'],
  ...['UV_PROJECT', 'UV_PROJECT_ENVIRONMENT', 'UV_SYSTEM_PYTHON', 'UV_NO_SYNC'],
];

export const venvOf = ({ toolsDir }: Workdir): string => join(toolsDir, 'venv');
export const scriptsOf = (venv: string): string => join(venv, process.platform === 'win32' ? 'Scripts' : 'bin');
/** Windows spells it `Path`. */
export const pathName = (env: Env): string => Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';

/** Written for every worktree that has a Python environment, even where only uv can find an interpreter. */
export const markerOf = ({ toolsDir }: Workdir): string => join(toolsDir, 'python');

/** Where uv or Poetry keeps the project's environment, if one of them manages it. */
function managedVenv(dir: Workdir): string | undefined {
  const isPoetry =
    existsSync(join(dir.cwd, 'poetry.lock')) || pyprojectIn(textOf(join(dir.cwd, 'pyproject.toml'))).tool.poetry;
  const folder = isPoetry ? dir.cwd : foldersUp(dir).find((each) => existsSync(join(each, 'uv.lock')));
  return folder && join(folder, '.venv');
}

function withRedirectedPythonPath(dir: Workdir, env: Env): Env {
  if (!env.PYTHONPATH) return env;
  const redirect = redirector([[dir.project.root, dir.root]], [dir.root]);
  const entries = env.PYTHONPATH.split(delimiter).map((entry) => (isAbsolute(entry) ? redirect(entry) : entry));
  return { ...env, PYTHONPATH: entries.join(delimiter) };
}

export function pythonVariables(dir: Workdir, user: Env): Env {
  const env = { ...withRedirectedPythonPath(dir, user) };
  if (!existsSync(markerOf(dir))) return env;
  for (const name of USER_LOCATIONS) delete env[name];
  if (/[\\/]/.test(env.UV_PYTHON ?? '')) delete env.UV_PYTHON;

  const venv = venvOf(dir);
  const managed = managedVenv(dir);
  // uv and Poetry make an environment that holds just what is locked, as in a fresh clone, unless one is active.
  if (managed) delete env.CONDA_PREFIX;
  else if (existsSync(venv)) env.VIRTUAL_ENV = venv;
  const scripts = [...(managed ? [managed] : []), venv].map(scriptsOf);
  return {
    ...env,
    [pathName(env)]: [...scripts, env[pathName(env)]].filter(Boolean).join(delimiter),
    // Poetry's usual place is in the home folder, where an environment would outlast the wiping of the worktree.
    POETRY_VIRTUALENVS_CREATE: 'true',
    POETRY_VIRTUALENVS_IN_PROJECT: 'true',
  };
}
