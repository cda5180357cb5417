import { expect } from 'vitest';
import { test } from '../helpers/world.ts';

test('a shell gets its script, and the commands and flags that begin as typed', async ({ world }) => {
  const offered = async (...typed) => (await world.cli(0, 'complete', '--', ...typed)).stdout.match(/^[\w-]+/gm);
  expect((await world.cli(0, 'completion', 'zsh')).stdout).toContain('#compdef flightdeck');
  expect(await offered('sta')).toEqual(['status', 'stats']);
  expect(await offered('run', '--bes')).toEqual(['--best-of']);
});
