import { join } from 'node:path';
import type { Env } from '../../git/git.ts';
import { textOf } from '../workdir.ts';

/** Where `go env -w` keeps the user's settings. */
function goSettingsFile({ GOENV, APPDATA = '', HOME = '', XDG_CONFIG_HOME }: Env): string {
  if (GOENV) return GOENV;
  if (process.platform === 'win32') return join(APPDATA, 'go/env');
  if (process.platform === 'darwin') return join(HOME, 'Library/Application Support/go/env');
  return join(XDG_CONFIG_HOME || join(HOME, '.config'), 'go/env');
}

/**
 * Variables that make pytest and `go test` name their tests. The user's own flags come after ours, so they win.
 * GOFLAGS in the environment hides the one in Go's settings file, so that one is carried over.
 */
export function reportVariables(env: Env): Env {
  const goFlags = env.GOFLAGS || /^GOFLAGS=(.*)$/m.exec(textOf(goSettingsFile(env)))?.[1];
  return {
    // Unlike `-v`, this spelling means nothing to `go build` and `go vet`.
    GOFLAGS: `-test.v ${goFlags ?? ''}`.trim(),
    PYTEST_ADDOPTS: `-rfEsxXp ${env.PYTEST_ADDOPTS ?? ''}`.trim(),
  };
}
