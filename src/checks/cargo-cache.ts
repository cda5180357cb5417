import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { z } from 'zod';
import type { Env } from '../git/git.ts';
import { staysInside } from '../processes/symlinks.ts';
import { tomlIn } from './toml.ts';
import { foldersUp, isInside, textOf, type Workdir } from './workdir.ts';

// `target/debug` is a link to a folder that outlasts the wiping of the worktree. Cargo judges the project's own crates
// by modification times, so before each set-up all is deleted there but what it compiled from downloaded sources.

const PROFILES = ['debug', 'release'];
/** The folders of a profile in which each entry carries the hash of the unit that made it. */
const UNIT_FOLDERS = ['.fingerprint', 'build', 'deps'];
const SHARING_VARIABLES = ['CARGO_TARGET_DIR', 'CARGO_BUILD_TARGET_DIR', 'CARGO_BUILD_BUILD_DIR'];

const buildSettingsSchema = z.record(z.string(), z.unknown()).catch({});
const cargoHome = (env: Env) => env.CARGO_HOME ?? join(env.HOME ?? homedir(), '.cargo');
const namesIn = (dir: string) => (existsSync(dir) ? readdirSync(dir) : []);
const hashOf = (name: string) => /-([0-9a-f]{16})(\.|$)/.exec(name)?.[1] ?? '';
const packageOf = (unit: string) => unit.slice(0, unit.lastIndexOf('-'));

/** A target folder of the worktree's own, if the user has told Cargo to build all projects in one place. */
function privateTarget({ toolsDir }: Workdir, env: Env): string | undefined {
  const isShared =
    SHARING_VARIABLES.some((name) => env[name]) ||
    ['config.toml', 'config'].some((file) => {
      const build = buildSettingsSchema.parse(tomlIn(textOf(join(cargoHome(env), file))).build);
      return 'target-dir' in build || 'build-dir' in build;
    });
  return isShared ? join(toolsDir, 'cargo-target') : undefined;
}

export function cargoVariables(dir: Workdir, env: Env): Env {
  const target = privateTarget(dir, env);
  return target ? { ...env, ...Object.fromEntries(SHARING_VARIABLES.map((name) => [name, target])) } : env;
}

/** The first source file in one of rustc's dependency files, which is the root of the crate. */
const crateRootIn = (file: string) => /: ((?:\\ |\S)+)/.exec(textOf(file))?.[1]?.replaceAll('\\ ', ' ') ?? '';

/** The hashes of the units of those packages whose every crate was compiled from a download. */
function downloadedUnits(profile: string, home: string): Set<string> {
  const units = namesIn(join(profile, '.fingerprint'));
  const packageByHash = new Map(units.map((unit) => [hashOf(unit), packageOf(unit)]));
  const folders = [join(profile, 'deps'), ...units.map((unit) => join(profile, 'build', unit))];
  const downloads = [join(home, 'registry', 'src'), join(home, 'git', 'checkouts')];
  const isDownloaded = new Map<string | undefined, boolean>();
  for (const folder of folders) {
    for (const name of namesIn(folder).filter((each) => each.endsWith('.d'))) {
      const source = crateRootIn(join(folder, name));
      const owner = packageByHash.get(hashOf(name));
      const fromDownload = isAbsolute(source) && downloads.some((dir) => isInside(dir, source));
      isDownloaded.set(owner, fromDownload && isDownloaded.get(owner) !== false);
    }
  }
  return new Set(units.filter((unit) => isDownloaded.get(packageOf(unit))).map(hashOf));
}

async function keepOnlyDownloaded(profile: string, home: string): Promise<void> {
  const kept = downloadedUnits(profile, home);
  const stale = namesIn(profile).flatMap((name) => {
    if (!UNIT_FOLDERS.includes(name) || !staysInside(profile, join(profile, name))) return [name];
    return namesIn(join(profile, name))
      .filter((entry) => !kept.has(hashOf(entry)))
      .map((entry) => join(name, entry));
  });
  await Promise.all(stale.map((path) => rm(join(profile, path), { recursive: true, force: true })));
}

export async function linkCargoCache(dir: Workdir, env: Env): Promise<void> {
  const crates = foldersUp(dir).filter((folder) => existsSync(join(folder, 'Cargo.toml')));
  const top = crates.find((folder) => tomlIn(textOf(join(folder, 'Cargo.toml'))).workspace) ?? crates[0];
  if (!top) return;
  const target = privateTarget(dir, env) ?? join(top, 'target');
  // It is there in an agent's worktree, which is not wiped.
  if (existsSync(target) || ![dir.root, dir.toolsDir].some((own) => staysInside(own, target))) return;
  mkdirSync(target, { recursive: true });
  writeFileSync(join(target, '.gitignore'), '*\n');
  // Cargo writes this only to a target folder that it makes itself.
  writeFileSync(join(target, 'CACHEDIR.TAG'), 'Signature: 8a477f597d28d172789f06886806bc55\n');
  for (const name of PROFILES) {
    const profile = join(dir.cacheDir, 'cargo', name);
    if (!staysInside(dir.cacheDir, profile)) await rm(join(dir.cacheDir, 'cargo'), { recursive: true, force: true });
    mkdirSync(profile, { recursive: true });
    await keepOnlyDownloaded(profile, cargoHome(env));
    symlinkSync(profile, join(target, name), 'junction');
  }
}
