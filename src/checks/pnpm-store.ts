import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Env } from '../git/git.ts';
import type { ToolchainFiles } from './toolchain-files.ts';
import { foldersUp, textOf, type Workdir } from './workdir.ts';

// In Linux's sandbox a worktree is a mount of its own, into which nothing can be hard-linked. For a package below its
// top, pnpm would then start an empty store in the worktree. Told where the usual one is, it copies from there.

/** pnpm 11 reads only the second. npm warns of the first, so they are set only where pnpm is used. */
const STORE_VARIABLES = ['npm_config_store_dir', 'pnpm_config_store_dir'];
const NAMES_STORE = /^\s*(store-dir\s*=|storeDir\s*:)/m;

const markerOf = ({ toolsDir }: Workdir) => join(toolsDir, 'pnpm-store');
const homeOf = (env: Env) => env.HOME ?? homedir();

function isStoreConfigured(folders: string[], env: Env): boolean {
  const configDir = join(env.XDG_CONFIG_HOME ?? join(homeOf(env), '.config'), 'pnpm');
  const files = [
    ...[join(homeOf(env), '.npmrc'), join(configDir, 'rc'), join(configDir, 'config.yaml')],
    ...folders.flatMap((folder) => [join(folder, '.npmrc'), join(folder, 'pnpm-workspace.yaml')]),
  ];
  return (
    Object.keys(env).some((name) => STORE_VARIABLES.includes(name.toLowerCase())) ||
    files.some((file) => NAMES_STORE.test(textOf(file)))
  );
}

/** Records that pnpm must be told where its store is, if the worktree uses pnpm and nobody has chosen a store. */
export function keepPnpmStore(dir: Workdir, files: ToolchainFiles, env: Env): void {
  if (process.platform !== 'linux') return;
  const packages = files.pnpm.map((file) => join(dir.root, dirname(file)));
  if (packages.length === 0 || isStoreConfigured([...foldersUp(dir), ...packages], env)) return;
  mkdirSync(dir.toolsDir, { recursive: true });
  writeFileSync(markerOf(dir), '');
}

export function pnpmVariables(dir: Workdir, env: Env): Env {
  if (!existsSync(markerOf(dir))) return env;
  const pnpmHome = env.PNPM_HOME ?? join(env.XDG_DATA_HOME ?? join(homeOf(env), '.local/share'), 'pnpm');
  return { ...env, ...Object.fromEntries(STORE_VARIABLES.map((name) => [name, join(pnpmHome, 'store')])) };
}
