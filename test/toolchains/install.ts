import { execFile, execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import which from 'which';

/** Holds the pinned package managers, and the download caches that the tests share. */
export const TOOLS_DIR = fileURLToPath(new URL('../../node_modules/.cache/flightdeck-toolchains', import.meta.url));

const DEBIAN_PACKAGES = {
  cargo: 'cargo',
  cc: 'gcc',
  go: 'golang-go',
  javac: 'default-jdk-headless',
  make: 'make',
  mvn: 'maven',
  python3: 'python3',
};

const run = promisify(execFile);

function installDebianPackages() {
  const missing = Object.entries(DEBIAN_PACKAGES).flatMap(([tool, name]) =>
    which.sync(tool, { nothrow: true }) ? [] : name,
  );
  try {
    execFileSync('python3', ['-c', 'import ensurepip'], { stdio: 'ignore' });
  } catch {
    missing.push('python3-venv');
  }
  if (missing.length === 0) return;
  const script = `apt-get update -qq && apt-get install -y -qq ${missing.join(' ')}`;
  const [program, ...args] = [...(process.getuid() === 0 ? [] : ['sudo']), 'sh', '-c', script];
  execFileSync(program, args, { stdio: 'inherit' });
}

/** Fills a folder once for each list of packages. */
async function installOnce(name, packages, install) {
  const dir = join(TOOLS_DIR, name);
  const stamp = join(dir, encodeURIComponent(packages.join(' ')));
  if (existsSync(stamp)) return;
  rmSync(dir, { recursive: true, force: true });
  await install(dir, packages);
  writeFileSync(stamp, '');
}

const withNpm = (dir, packages) =>
  run('npm', ['install', '--prefix', dir, '--no-audit', '--no-fund', '--ignore-scripts', ...packages]);

async function withNpmAndBun(dir, packages) {
  await withNpm(dir, packages);
  await run(process.execPath, ['install.js'], { cwd: join(dir, 'node_modules/bun') });
}

/** pip installs only uv, which fetches the many packages of the others in parallel. */
async function withUv(dir, [uv, ...others]) {
  await run('python3', ['-m', 'venv', dir]);
  await run(join(dir, 'bin/pip'), ['install', '--quiet', uv]);
  await run(join(dir, 'bin/uv'), ['pip', 'install', '--quiet', '--python', dir, ...others]);
}

/** Vitest's global set-up. A tool that cannot be installed fails the suite. */
export default async function install() {
  installDebianPackages();
  await Promise.all([
    installOnce('node', ['pnpm@10.34.10', 'yarn@1.22.22', 'bun@1.5.0'], withNpmAndBun),
    installOnce('berry', ['@yarnpkg/cli-dist@4.19.0'], withNpm),
    installOnce('python', ['uv==0.13.15', 'poetry==2.5.3'], withUv),
  ]);
}
