import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { VERSIONS } from './install.ts';
import { applyAsMerge, inRepository, runTwoTasks, useGit } from './runs.ts';

const FROM_FOLDERS = ['-c', 'protocol.file.allow=always'];

/**
 * The project holds `vendor/lib`, which holds `inner`. Their origins are gone, as if there were no network.
 * Gives a later commit of the library, which the user has fetched but does not use yet.
 */
function nest(world) {
  inRepository(world, 'inner', () => world.init({ 'inner.txt': 'inner\n' }));
  const later = inRepository(world, 'library', () => {
    world.init({ 'version.txt': 'one\n' });
    world.git(...FROM_FOLDERS, 'submodule', 'add', '-q', '../inner', 'inner');
    world.commit();
    world.git('switch', '-qc', 'next');
    world.commit({ 'version.txt': 'two\n' });
    world.git('switch', '-q', 'main');
    return world.git('rev-parse', 'next');
  });
  world.init();
  world.git(...FROM_FOLDERS, 'submodule', 'add', '-q', '../library', 'vendor/lib');
  world.git(...FROM_FOLDERS, 'submodule', 'update', '-q', '--init', '--recursive');
  world.commit();
  for (const origin of ['inner', 'library']) rmSync(join(world.dir, origin), { recursive: true });
  return later;
}

test.for(VERSIONS)('git %s: nested submodules, and a task that moves a pointer', async (version, { world }) => {
  useGit(world, version);
  const later = nest(world);
  const wanted = '"$(test -f a.txt && echo two || echo one)"';
  world.configure({ checks: ['test -f vendor/lib/inner/inner.txt', `grep -q ${wanted} vendor/lib/version.txt`] });

  const branch = await runTwoTasks(world, (turn) => {
    if (turn.taskId === 'a') turn.sh(`git -C vendor/lib checkout -q ${later}`);
    else turn.sh('cat vendor/lib/version.txt vendor/lib/inner/inner.txt > seen.txt');
  });

  expect([world.git('rev-parse', `${branch}:vendor/lib`), world.show(branch, 'seen.txt')]).toEqual([
    later,
    'two\ninner',
  ]);
  expect(world.read('vendor/lib/version.txt')).toBe('one\n');
  await applyAsMerge(world);
});

test.for(VERSIONS)('git %s: a pointer lands unstaged, but not at a new commit', async (version, { world, crew }) => {
  useGit(world, version);
  const later = nest(world);
  crew.play = planning(['a'], (turn) => {
    turn.sh(`git -C vendor/lib ${turn.attempt === 1 ? 'commit -q --allow-empty -m Mine' : `checkout -q ${later}`}`);
    return turn.complete();
  });

  const { report } = await world.run();

  expect(crew.prompts({ attempt: 2 })[0].text).toMatch(/submodule[\s\S]*vendor\/lib/);
  expect(world.git('rev-parse', `${report.branch}:vendor/lib`)).toBe(later);
});

test('submodules that are reftables', async ({ world }) => {
  useGit(world, 'newest');
  appendFileSync(join(world.env.HOME, '.gitconfig'), '[init]\ndefaultRefFormat = reftable\n');
  nest(world);
  world.configure({ checks: ['test -f vendor/lib/inner/inner.txt'] });

  await runTwoTasks(world);

  await applyAsMerge(world);
});
