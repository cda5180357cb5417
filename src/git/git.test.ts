import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import which from 'which';
import { test } from '../../test/helpers/world.ts';
import { Git } from './git.ts';

test('a branch that is created while it is looked up is not taken for damage', async ({ world }) => {
  world.init();
  const head = world.git('rev-parse', 'HEAD');
  const git = which.sync('git');
  rmSync(join(world.env.PATH, 'git'));
  world.script('../bin/git', `${git} "$@"; code=$?; ${git} update-ref refs/heads/late ${head}; exit $code`);
  expect(await new Git(world.repo, world.env).commitOf('refs/heads/late')).toBe(head);
});
