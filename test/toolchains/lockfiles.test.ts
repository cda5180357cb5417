import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { configure, equip, initLocked, sh } from './tools.ts';

// Two tasks each add a dependency, and the real package manager settles the lockfile. Each is pinned below the newest
// version that its range allows, so a lockfile that was only written afresh would lose it.

const NODE = (world) => ({
  '.gitignore': 'node_modules/\n.yarn/\n.pnp.*\n',
  'package.json': `${JSON.stringify({ private: true, scripts: { preinstall: `sh note.sh` } }, null, 4)}\n`,
  'note.sh': `case "$PWD" in */lockfiles/*) touch ${world.dir}/script-ran;; esac\n`,
});
const node = (tool, lockfile, add, check) => ({
  tools: [tool],
  files: NODE,
  lockfile,
  lock: `${tool === 'berry' ? 'yarn' : tool} install`,
  add: ['isarray@2.0.1', 'ms@2.0.0'].map(
    (name) => `${add} ${name} && sed -i 's/: "2/: "^2/' package.json && ${add.split(' ')[0]} install`,
  ),
  check,
});
const python = (tool, more, lock, check) => ({
  tools: ['python', tool],
  files: () => ({
    '.gitignore': '.venv/\n',
    'pyproject.toml': `[project]\nname = "till"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = [\n]\n${more}`,
  }),
  lockfile: `${tool}.lock`,
  lock,
  add: ['idna==3.4', 'six==1.15.0'].map(
    (name) =>
      `sed -i '/^dependencies/a\\    "${name}",' pyproject.toml && ${lock} && sed -i s/==/\\>=/ pyproject.toml && ${lock}`,
  ),
  check,
});

/** A line of a lockfile that gives a package's version. */
const PIN = /^\s*"?version\W+\d+\.| h1:/;

const PROJECTS = {
  npm: node('npm', 'package-lock.json', 'npm install', 'npm ci'),
  pnpm: node('pnpm', 'pnpm-lock.yaml', 'pnpm add', 'pnpm install --frozen-lockfile'),
  yarn: node('yarn', 'yarn.lock', 'yarn add', 'yarn install --frozen-lockfile'),
  berry: node('berry', 'yarn.lock', 'yarn add', 'yarn install --immutable'),
  uv: python('uv', '', 'uv lock', 'uv lock --check'),
  poetry: python('poetry', '\n[tool.poetry]\npackage-mode = false\n', 'poetry lock', 'poetry check --lock'),
  cargo: {
    tools: ['cargo'],
    files: () => ({
      'Cargo.toml': '[package]\nname = "till"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]\n',
      'src/lib.rs': '',
    }),
    lockfile: 'Cargo.lock',
    lock: 'cargo generate-lockfile',
    add: ['itoa', 'ryu'].map((name) => `cargo add ${name}@1 && cargo update ${name} --precise 1.0.5`),
    check: 'cargo fetch --locked',
  },
  go: {
    tools: ['go'],
    files: () => ({
      'go.mod':
        'module till\n\ngo 1.19\n\nrequire (\n\tgithub.com/google/go-cmp v0.5.9\n\tgolang.org/x/sync v0.1.0\n)\n',
      'till.go': 'package till\n\nimport _ "github.com/google/go-cmp/cmp"\nimport _ "golang.org/x/sync/errgroup"\n',
    }),
    lockfile: 'go.sum',
    lock: 'go mod tidy',
    add: [
      ['github.com/pkg/errors', 'v0.8.1'],
      ['github.com/google/uuid', 'v1.3.0'],
    ].map(([name, version]) => `echo 'import _ "${name}"' >> till.go && go get ${name}@${version} && go mod tidy`),
    check: 'go mod tidy && git diff --exit-code',
  },
};

test.for(Object.keys(PROJECTS))('two new dependencies with %s', async (name, { world, crew }) => {
  const { tools, files, lockfile, lock, add, check } = PROJECTS[name];
  equip(world, ...tools);
  configure(world, { checks: [check], workspace: { setup: '' }, limits: { attempts: 1 } });
  initLocked(world, files(world), lock);
  const ids = ['a', 'b'];
  const added = [];
  crew.play = planning(ids, async (turn) => {
    await until(() => crew.prompts({ attempt: 1 }).length === 2);
    sh(world, add[ids.indexOf(turn.taskId)], turn.cwd);
    added.push(
      ...turn
        .read(lockfile)
        .split('\n')
        .filter((line) => PIN.test(line)),
    );
    return turn.complete();
  });

  const { report } = await world.run();

  expect(added.length).toBeGreaterThan(1);
  expect(world.show(report.branch, lockfile).split('\n')).toEqual(expect.arrayContaining(added));
  expect(sh(world, `ls ${world.env.FLIGHTDECK_STATE_DIR}/runs/${report.runId}/logs`)).toContain('lockfile-');
  expect(existsSync(join(world.dir, 'script-ran'))).toBe(false);
  expect(world.git('status', '--porcelain')).toBe('');
});
