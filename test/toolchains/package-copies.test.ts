import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { configure, equip, initLocked } from './tools.ts';

const INDEX = 'node_modules/is-number/index.js';

/** A project whose install notes the folder that it ran in, and then runs `more`. */
function init(world, tool, more = 'true') {
  equip(world, tool);
  const scripts = {
    postinstall: `pwd > node_modules/installed-in && ${more}`,
    test: `node -e "require('node:assert')(require('is-number')(1))"`,
  };
  const manifest = { name: 'till', version: '1.0.0', private: true, scripts, dependencies: { 'is-number': '7.0.0' } };
  const files = { '.gitignore': 'node_modules/\ndist/\n', 'package.json': JSON.stringify(manifest) };
  initLocked(world, files, `${tool} install --ignore-scripts`);
}

const installedIn = (turn) => basename(turn.read('node_modules/installed-in').trim());

test.for([
  ['npm', { setupInputs: ['package*.json'] }],
  ['yarn', {}],
])(
  "agents get a copy of the checks' install by %s, and what they do to it reaches nobody",
  async ([tool, workspace], { world, crew }) => {
    init(world, tool);
    configure(world, { workspace, limits: { parallelTasks: 2 } });
    const seen = [];
    // Another role gets another worktree. With `setupInputs`, both take the same copy.
    crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'], role: 'qa-tester' }], (turn) => {
      seen.push([installedIn(turn), turn.read(INDEX).includes('spoiled')]);
      turn.write(INDEX, "throw new Error('spoiled');\n");
      return turn.deliver();
    });
    const { report } = await world.run();
    expect(seen.at(-1)).toEqual(['checks', false]);
    expect(world.files(report.branch)).toEqual(expect.arrayContaining(['a.txt', 'b.txt']));
    const copies = join(world.env.FLIGHTDECK_STATE_DIR, 'worktree-data', report.runId, 'checks', 'packages');
    expect(readdirSync(copies)).toHaveLength(1);
  },
);

test('an agent whose worktree has other packages too installs for itself', async ({ world, crew }) => {
  init(world, 'npm');
  const seen = [];
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => {
    seen.push(installedIn(turn));
    turn.write('member/node_modules/old/index.js', '');
    return turn.deliver();
  });
  await world.run();
  expect(seen.at(-1)).toBe('developer-1');
});

test.for([
  ['makes other files', { more: 'mkdir -p dist && touch dist/built' }],
  ['installs a git hook', { more: 'cp /bin/true "$(git rev-parse --git-path hooks)/pre-commit"' }],
  ['links to its own folder', { more: 'node -e "fs.symlinkSync(process.cwd(), \'node_modules/app\')"' }],
  ['is more than an install', { setup: 'npm ci && true' }],
])('a set-up that %s runs in each worktree', async ([_, { more, setup }], { world, crew }) => {
  init(world, 'npm', more);
  configure(world, { workspace: { setup } });
  const seen = [];
  crew.play = planning(['a'], (turn) => {
    seen.push(installedIn(turn));
    return turn.deliver();
  });
  await world.run();
  expect(seen).toEqual(['developer-1']);
});
