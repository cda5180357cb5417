import { expect } from 'vitest';
import { test } from '../../test/helpers/world.ts';
import { Git } from './git.ts';
import { differenceOfChanges } from './own-change.ts';

test('a later version of a change may add a file of very many lines', async ({ world }) => {
  world.init();
  const base = world.git('rev-parse', 'HEAD');
  world.commit({ 'data.csv': '1\n'.repeat(300_000) });
  const git = new Git(world.repo, world.env);
  const difference = await differenceOfChanges(git, { base, commit: base }, { base, commit: 'HEAD' });
  expect(difference.match(/^\+1$/gm)?.length).toBe(300_000);
});
