// Installs the pinned agent CLIs if need be, and runs their tests where loopback is the only network.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import which from 'which';

const here = import.meta.dirname;
const root = join(here, '../..');
/** `--mod` runs the tests of test/mod in place of these. They look at panes under tmux. */
const mod = process.argv[2] === '--mod';

/** All that the agents find on their PATH besides themselves, so that no agent of this computer's can be started. */
const TOOLS =
  `basename bash bwrap cat cp dirname env false git grep head id ls mkdir npm ps rm sed sh sleep tail tar test
  tmux touch tr true uname wc which yes`.split(/\s+/);

function fail(message) {
  console.error(message);
  process.exit(1);
}

const find = (name, debian = name) =>
  which.sync(name, { path: `${process.env.PATH}:/usr/sbin:/sbin`, nothrow: true }) ??
  fail(`The provider tests need \`${name}\`. On Debian it is in the package ${debian}.`);

function install() {
  const lock = readFileSync(join(here, 'package-lock.json'), 'utf8');
  const stamp = join(here, 'node_modules/.installed');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === lock) return;
  console.error('Installing the agent CLIs, about 1.5 GB.');
  execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: here, stdio: 'inherit' });
  writeFileSync(stamp, lock);
}

if (process.platform !== 'linux') fail('The provider tests need Linux, for a network namespace. Use a container.');
const [unshare, ip] = [find('unshare', 'util-linux'), find('ip', 'iproute2')];
const tools = [['node', process.execPath], ...TOOLS.map((name) => [name, find(name, name === 'ps' ? 'procps' : name)])];
const namespace = ['--net', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
const trial = spawnSync(unshare, [...namespace, ip, 'link', 'set', 'lo', 'up'], { encoding: 'utf8' });
if (trial.status !== 0) {
  fail(
    `No network namespace could be made: ${trial.stderr.trim()}\nRun as root, or allow unprivileged user namespaces.`,
  );
}
install();

const scratch = mkdtempSync(join(tmpdir(), 'fd-'));
const env = { PATH: join(scratch, 'bin'), HOME: join(scratch, 'home'), TMPDIR: scratch };
if (!process.stdout.isTTY) env.NO_COLOR = '1';
mkdirSync(env.PATH);
mkdirSync(env.HOME);
for (const [name, path] of tools) symlinkSync(path, join(env.PATH, name));

const config = join(here, mod ? '../mod' : '.', 'vitest.config.mjs');
const vitest = [join(root, 'node_modules/vitest/vitest.mjs'), 'run', '--config', config];
const inside = ['sh', '-c', '"$0" link set lo up && exec node "$@"', ip, ...vitest, ...process.argv.slice(mod ? 3 : 2)];
// The interrupt reaches the tests too; we stay to clean up after them.
process.on('SIGINT', () => {});
const { status } = spawnSync(unshare, [...namespace, ...inside], { cwd: root, env, stdio: 'inherit' });
rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
process.exit(status ?? 1);
