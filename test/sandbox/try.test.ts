import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { becomeUser, providerOf, USERS } from './users.ts';

/** Prints the error numbers of two requests. The input is no terminal, so one that is let through gives 25. */
const IOCTLS =
  'for my $request (0x5412, 0x5401) { my $text = "x"; ioctl(STDIN, $request, $text); print $! + 0, "\\n" }';

for (const user of USERS) {
  test(`as ${user}, \`try\` can neither write the checkout nor type into the terminal`, async ({ world, crew }) => {
    world.provide('perl');
    world.configure({ providers: { scripted: providerOf(world) }, sandbox: { mode: 'protect' } });
    world.init();
    crew.play = planning(['a'], (turn) => turn.complete({ status: 'failed' }));
    becomeUser(world, user);
    await world.run(1);
    await world.cli(1, 'try', '--', 'touch', join(world.repo, 'escaped'));
    expect(existsSync(join(world.repo, 'escaped'))).toBe(false);
    expect((await world.cli(0, 'try', '--', 'perl', '-e', IOCTLS)).stdout).toBe('1\n25\n');
  });
}
