import { execFileSync, execSync } from 'node:child_process';
import { existsSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import which from 'which';
import { planning } from '../helpers/crew.ts';
import { TOOLS_DIR } from './install.ts';

const ask = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' }).trim();
const onPath = (...names) => Object.fromEntries(names.map((name) => [name, which.sync(name)]));
const pinned = (path) => join(TOOLS_DIR, path);
const cache = (name) => join(TOOLS_DIR, 'caches', name);

/** How this machine reaches its package registries. Nothing else of its environment is passed on. */
const REGISTRY_SETTINGS =
  /^(https?_proxy|no_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|PIP_(CERT|INDEX_URL)|UV_DEFAULT_INDEX)$/i;

let npmRegistry;
function nodeVariables() {
  npmRegistry ??= ask('npm', 'config', 'get', 'registry');
  return { npm_config_registry: npmRegistry, npm_config_cache: cache('npm'), npm_config_update_notifier: 'false' };
}

// Version managers such as pyenv and rustup need the real home folder, so these name the programs behind them.
const TOOLS = {
  npm: () => ({ programs: onPath('npm'), env: nodeVariables() }),
  pnpm: () => ({ programs: { pnpm: pinned('node/node_modules/.bin/pnpm') }, env: nodeVariables() }),
  yarn: () => ({
    programs: { yarn: pinned('node/node_modules/.bin/yarn') },
    env: { ...nodeVariables(), YARN_REGISTRY: npmRegistry },
  }),
  berry: () => ({
    programs: { yarn: pinned('berry/node_modules/.bin/yarn') },
    env: { ...nodeVariables(), YARN_NPM_REGISTRY_SERVER: npmRegistry, YARN_ENABLE_TELEMETRY: '0' },
  }),
  bun: () => ({ programs: { bun: pinned('node/node_modules/.bin/bun') }, env: nodeVariables() }),
  python: () => ({
    programs: { python3: realpathSync(pinned('python/bin/python')) },
    env: { PIP_CACHE_DIR: cache('pip'), PIP_DISABLE_PIP_VERSION_CHECK: '1', PIP_COMPILE: 'false' },
  }),
  uv: () => ({
    programs: { uv: pinned('python/bin/uv') },
    env: { UV_CACHE_DIR: cache('uv'), UV_PYTHON_DOWNLOADS: 'never' },
  }),
  poetry: () => ({
    programs: { poetry: pinned('python/bin/poetry') },
    env: { POETRY_CACHE_DIR: cache('poetry'), POETRY_KEYRING_ENABLED: 'false' },
  }),
  cargo() {
    const bin = join(ask('rustc', '--print', 'sysroot'), 'bin');
    const rust = ['cargo', 'rustc', 'rustdoc'].map((name) => [name, join(bin, name)]);
    return {
      programs: { ...Object.fromEntries(rust), ...onPath('cc', 'as', 'ld') },
      env: { CARGO_HOME: cache('cargo') },
    };
  },
  go: () => ({
    programs: onPath('go'),
    env: { GOCACHE: cache('go'), GOPROXY: ask('go', 'env', 'GOPROXY'), GOTOOLCHAIN: 'local', CGO_ENABLED: '0' },
  }),
  mvn: () => ({
    programs: onPath('mvn', 'java', 'javac', 'which', 'readlink', 'expr', 'tr'),
    env: { MAVEN_OPTS: `-Dmaven.repo.local=${cache('maven')} -XX:TieredStopAtLevel=1` },
  }),
  make: () => ({ programs: onPath('make'), env: {} }),
};

/** Puts real toolchains on the world's PATH, and leaves the checks and the set-up to detection. */
export function equip(world, ...names) {
  Object.assign(
    world.env,
    Object.fromEntries(Object.entries(process.env).filter(([name]) => REGISTRY_SETTINGS.test(name))),
  );
  for (const name of names) {
    const { programs, env } = TOOLS[name]();
    for (const [program, path] of Object.entries(programs)) symlinkSync(path, join(world.dir, 'bin', program));
    Object.assign(world.env, env);
  }
  configure(world);
}

export function configure(world, settings = {}) {
  world.configure({ checks: undefined, limits: { attempts: 1, parallelTasks: 1 }, ...settings });
}

/** Runs a command as the user does in their checkout. */
export const sh = (world, command, cwd = world.repo) =>
  execSync(command, { cwd, env: world.env, encoding: 'utf8', stdio: 'pipe' }).trim();

/** Commits the files, and then the lockfile that the command writes. */
export function initLocked(world, files, command) {
  world.init(files);
  sh(world, command);
  world.commit();
}

const byWriting = (files) => (turn) => {
  for (const [file, text] of Object.entries(files)) turn.write(file, text);
};

/**
 * A crew makes a good change and then a bad one, each given as files or as a function of the agent's turn.
 * The good one must land, and the checks must refuse the bad one with output that matches `because`.
 */
export async function landsGoodAndRefusesBad(world, { good, bad, because, stage = 'check' }) {
  const changes = { good, bad };
  world.crew.play = planning(['good', { taskId: 'bad', dependsOn: ['good'] }], async (turn) => {
    const change = changes[turn.taskId];
    await (typeof change === 'function' ? change : byWriting(change))(turn);
    return turn.complete();
  });
  const { report, task, stderr } = await world.launch().ended;
  const failures = [...world.events('head.checked'), ...world.events('batch.failed')].flatMap(
    ({ failure }) => failure ?? [],
  );
  const context = `${stderr}\n${failures.map(({ excerpt }) => excerpt).join('\n')}`;
  expect(world.crew.errors).toEqual([]);
  expect(report.sandbox.active, context).toBe(true);
  expect([task('good').status, task('bad').status], context).toEqual(['done', 'failed']);
  const failure = { stage, excerpt: expect.stringMatching(because) };
  // A red check is run again before its author is blamed.
  expect(failures, context).toMatchObject([failure, failure]);
  expect(world.git('rev-list', '--count', `HEAD..${report.branch}`)).toBe('1');
  expect(world.git('status', '--porcelain')).toBe('');
  return { report, landed: world.git('diff', '--name-only', 'HEAD', report.branch).split('\n') };
}

export const isInMavenRepository = (path) => existsSync(join(cache('maven'), path));
