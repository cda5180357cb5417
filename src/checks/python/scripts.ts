import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { replaceFile } from '../workdir.ts';

/** These manage environments, and have to run in the one that they are installed in. */
const MANAGERS = ['conda', 'conda-env', 'mamba', 'poetry', 'pipx', 'pipenv', 'pdm', 'hatch', 'uv', 'uvx'];

/** Both `sh` and Python can read these lines. Unlike a plain `#!` line, they allow a long path and spaces in it. */
const HEADER = `#!/bin/sh\n'''exec' "\${0%/*}/python" "$0" "$@"\n' '''\n`;

function programFor(target: string): string {
  const [module, attribute = ''] = target.split(':');
  return `import sys
from ${module} import ${attribute.split('.')[0]}
if __name__ == "__main__":
    sys.exit(${attribute}())
`;
}

/** What set-up has installed stays, and so does the first of two scripts with one name. */
const isWanted = (path: string) =>
  !MANAGERS.includes(basename(path)) && !['', '.exe', '.cmd'].some((ending) => existsSync(path + ending));

/** Makes a console script of the user's, such as `pytest`, run in the worktree's environment. */
export function writeConsoleScript(scriptsDir: string, name: string, target: string): void {
  const path = join(scriptsDir, name);
  if (!isWanted(path)) return;
  if (process.platform === 'win32') {
    replaceFile(`${path}-script.py`, programFor(target));
    replaceFile(`${path}.cmd`, `@"%~dp0python.exe" "%~dp0${name}-script.py" %*\r\n`);
  } else replaceFile(path, HEADER + programFor(target), 0o755);
}

function isPythonScript(program: string): boolean {
  const start = Buffer.alloc(512);
  const file = openSync(program, 'r');
  readSync(file, start);
  closeSync(file);
  return /^#!(.*\n'''exec')?.*python/.test(start.toString());
}

/**
 * Does the same for a program that a package ships as a file. Binaries get a wrapper too, because modules such as
 * `ruff` look for theirs beside the running Python. A link would let an installer write through to the user's file.
 */
export function writeWrapper(scriptsDir: string, program: string): void {
  const path = join(scriptsDir, basename(program));
  if (!isWanted(path) || !existsSync(program)) return;
  const interpreter = isPythonScript(program) ? `"\${0%/*}/python" ` : '';
  const quoted = `'${program.replaceAll("'", `'\\''`)}'`;
  replaceFile(path, `#!/bin/sh\nexec ${interpreter}${quoted} "$@"\n`, 0o755);
}
