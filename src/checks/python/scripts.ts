import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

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

/** Makes a console script of the user's, such as `pytest`, run in the worktree's environment. The first of a name wins. */
export function writeConsoleScript(scriptsDir: string, name: string, target: string): void {
  const path = join(scriptsDir, name);
  if (MANAGERS.includes(name) || ['', '.exe', '.cmd'].some((ending) => existsSync(path + ending))) return;
  if (process.platform === 'win32') {
    writeFileSync(`${path}-script.py`, programFor(target));
    writeFileSync(`${path}.cmd`, `@"%~dp0python.exe" "%~dp0${name}-script.py" %*\r\n`);
  } else writeFileSync(path, HEADER + programFor(target), { mode: 0o755 });
}
