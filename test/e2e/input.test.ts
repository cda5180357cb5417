import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, put } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

const CASES = {
  'a missing folder': [() => {}, /does not exist/],
  'a folder that is no repository': [(world) => mkdirSync(world.repo), /not a git repository[\s\S]*git init/],
  'a repository with no commits': [
    (world) => world.write('a', '') && world.git('init', '-q'),
    /no commits[\s\S]*git commit/,
  ],
  'an old git': [
    (world) => {
      rmSync(join(world.env.PATH, 'git'));
      world.script('../bin/git', 'echo git version 2.34.1');
    },
    /2\.34\.1 is too old[\s\S]*2\.38/,
  ],
  'a missing agent command': [
    (world) => world.init() ?? world.configure({ providers: { scripted: { command: 'no-such-agent' } } }),
    /"no-such-agent", was not found[\s\S]*providers\.scripted\.command/,
  ],
  'no agent at all': [
    (world) => world.init() ?? world.configure({ provider: undefined, providers: undefined }),
    /flightdeck demo[\s\S]*npm install -g @google\/gemini-cli/,
  ],
  'a bad config value': [
    (world) => world.init() ?? world.configure({ limits: { parallelTasks: 0 } }),
    /config\.yaml[\s\S]*limits\.parallelTasks/,
  ],
  'an unknown reviewer': [
    (world) => world.init() ?? world.configure({ review: { reviewers: ['wizard'] } }),
    /review\.reviewers[\s\S]*wizard[\s\S]*code-reviewer/,
  ],
  'broken YAML': [
    (world) => world.init({ 'flightdeck.config.yaml': 'checks: [a\n' }),
    /flightdeck\.config\.yaml[\s\S]*line/,
  ],
  'a branch in our way': [(world) => world.init() ?? world.git('branch', 'flightdeck'), /git branch -m/],
};

test.for(Object.keys(CASES))('%s exits 2 with the cause and the cure', async (name, { world, crew }) => {
  const [arrange, message] = CASES[name];
  arrange(world);
  expect((await world.run(2)).stderr).toMatch(message);
  expect(crew.pids).toEqual([]);
});

test('bad usage exits 2', async ({ world }) => {
  world.init();
  for (const args of [
    ['run'],
    ['fly'],
    ['status', 'nope'],
    ['resume'],
    ['run', '--project', world.repo, '--task', ' '],
  ]) {
    expect((await world.cli(2, ...args)).stderr).not.toBe('');
  }
});

test("a project's file, as Windows saves it, sets checks but can't name a provider's command", async ({
  world,
  crew,
}) => {
  const file = '\uFEFFChecks: test -f README.md\r\ncolour: red\r\nproviders:\r\n  scripted: { command: "false" }\r\n';
  world.init({ 'flightdeck.config.yaml': file });
  crew.play = planning(['a']);

  const { report, stderr } = await world.run();

  expect(report.checks.commands).toEqual(['test -f README.md']);
  expect(stderr).toMatch(/colour is unknown[\s\S]*providers is ignored/);
});

test('init writes a file that loads, with the detected checks, and never overwrites one', async ({ world, crew }) => {
  world.init({ Makefile: 'test:\n\ttrue\n' });
  put(world.env.PATH, 'make', '#!/bin/sh\n', { mode: 0o755 });
  crew.play = planning(['a']);

  await world.cli(0, 'init', '--project', world.repo);
  await world.cli(2, 'init', '--project', world.repo);

  const { report, stderr } = await world.run();
  expect(report.checks.commands).toEqual(['make test']);
  expect(stderr).not.toContain('unknown');
});
