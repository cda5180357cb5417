import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../helpers/world.ts';

/** Every way to name a path on the command line, given that path, a valid plan file and a repository. */
const commands = (path, plan, repo) => [
  ['validate', path],
  ['simulate', path],
  ['simulate', plan, path],
  ['simulate', plan, '--project', path],
  ['init', '--project', path],
  ['run', '--task', 'Build.', '--project', path],
  ['run', '--prd', path],
  ['run', '--dry-run', '--plan', path],
  ['run', '--dry-run', '--task', 'Build.', '--project', path],
  ['run', '--dry-run', '--task', 'Build.', '--project', repo, '--context', path],
  ['run', '--task', 'Build.', '--config', path],
];

test.for([
  ['a name that is too long', 'x'.repeat(300), /name too long|255 between slashes/],
  ['a loop of symbolic links', 'loop', /too many symbolic links/],
])('a path with %s exits 2 and says why', async ([, name, reason], { world }) => {
  world.init({ 'plan.md': '- [ ] Build it\n' });
  symlinkSync('loop', join(world.dir, 'loop'));
  for (const args of commands(join(world.dir, name), join(world.repo, 'plan.md'), world.repo)) {
    const { stderr } = await world.cli(2, ...args);
    expect.soft(stderr, args.join(' ')).toMatch(reason);
  }
});
