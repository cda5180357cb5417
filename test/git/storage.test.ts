import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { VERSIONS } from './install.ts';
import { applyAsMerge, inRepository, runTwoTasks, useGit } from './runs.ts';

/** Clones a repository of three commits, each with another `story.txt`. */
function clone(world, ...options) {
  inRepository(world, 'origin', () => {
    world.init({ 'story.txt': 'first\n', 'deep/page.txt': 'page\n' });
    for (const text of ['second\n', 'third\n']) world.commit({ 'story.txt': text });
    world.git('config', 'uploadpack.allowFilter', 'true');
    world.git('clone', '-q', ...options, `file://${world.repo}`, '../repo');
  });
}

test.for(VERSIONS)('git %s: an ordinary repository', async (version, { world }) => {
  useGit(world, version);
  world.init();
  const minor = Number(/^git version 2\.(\d+)/.exec(world.git('--version'))?.[1] ?? Number.POSITIVE_INFINITY);
  expect(minor === 38).toBe(version === '2.38');
  world.script('.git/hooks/commit-msg', 'echo "Change-Id: I123" >> "$1"');

  const branch = await runTwoTasks(world);

  expect(world.git('log', '-1', '--format=%B', branch)).toContain('Change-Id: I123');
  await applyAsMerge(world);
});

test.for(['by choice', 'by default'])('a repository that is a reftable %s', async (how, { world }) => {
  useGit(world, 'newest');
  if (how === 'by default') appendFileSync(join(world.env.HOME, '.gitconfig'), '[init]\ndefaultRefFormat = reftable\n');
  else world.env.GIT_DEFAULT_REF_FORMAT = 'reftable';
  world.init();
  delete world.env.GIT_DEFAULT_REF_FORMAT;
  expect(world.git('rev-parse', '--show-ref-format')).toBe('reftable');

  await runTwoTasks(world);

  await applyAsMerge(world);
});

test.for(VERSIONS)('git %s: a SHA-256 repository', async (version, { world }) => {
  useGit(world, version);
  world.env.GIT_DEFAULT_HASH = 'sha256';
  world.init();
  delete world.env.GIT_DEFAULT_HASH;

  const branch = await runTwoTasks(world);

  expect(world.git('rev-parse', branch)).toHaveLength(64);
  await applyAsMerge(world);
});

test.for(VERSIONS)('git %s: a shallow clone', async (version, { world }) => {
  useGit(world, version);
  clone(world, '--depth=1');

  const branch = await runTwoTasks(world);

  expect(world.git('rev-list', '--count', branch)).toBe('3');
  await applyAsMerge(world);
});

test.for(VERSIONS)('git %s: a partial clone, whose agents read old files', async (version, { world }) => {
  useGit(world, version);
  clone(world, '--filter=blob:none', '--sparse');
  expect(world.git('rev-list', '--objects', '--missing=print', 'HEAD').match(/^\?/gm)).toHaveLength(3);
  world.configure({ checks: ['grep -q page deep/page.txt'] });

  const branch = await runTwoTasks(world, (turn) => {
    if (turn.taskId === 'a') turn.sh('git show main~2:story.txt > story.txt');
  });

  expect(world.show(branch, 'story.txt')).toBe('first');
  await applyAsMerge(world);
});

const SPARSE = { 'a sparse index': ['--cone', '--sparse-index', 'app'], patterns: ['--no-cone', '/*', '!/lib/'] };

test.for(VERSIONS.flatMap((version) => Object.keys(SPARSE).map((kind) => [version, kind])))(
  'git %s: a sparse checkout with %s is checked whole',
  async ([version, kind], { world }) => {
    useGit(world, version);
    world.init({ 'app/index.txt': 'app\n', 'lib/deep/index.txt': 'lib\n', 'lib/other.txt': 'lib\n' });
    world.git('sparse-checkout', 'set', ...SPARSE[kind]);
    world.configure({ checks: ['grep -q lib lib/deep/index.txt && grep -q lib lib/other.txt'] });

    const branch = await runTwoTasks(world, (turn) => turn.sh(`echo ${turn.taskId} >> lib/deep/index.txt`));

    expect(world.show(branch, 'lib/deep/index.txt')).toBe('lib\na\nb');
    await applyAsMerge(world);
    expect(() => world.read('lib/other.txt')).toThrow('ENOENT');
  },
);

test.for(VERSIONS)(
  'git %s: an agent that makes its checkout sparse deletes nothing',
  async (version, { world, crew }) => {
    useGit(world, version);
    world.init({ 'app/index.txt': 'app\n', 'lib/index.txt': 'lib\n' });
    crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], async (turn) => {
      if (turn.taskId === 'b') return turn.deliver(turn.sh('git status --short; cat lib/index.txt'));
      turn.sh('git sparse-checkout set --cone --sparse-index app && echo more >> app/index.txt');
      await turn.must('commit', { message: 'A checkpoint' });
      return turn.deliver();
    });

    const { report } = await world.run();

    expect(world.git('diff', '--name-status', 'main', report.branch)).toBe('A\ta.txt\nM\tapp/index.txt\nA\tb.txt');
    expect(world.show(report.branch, 'b.txt')).toBe('lib');
  },
);
