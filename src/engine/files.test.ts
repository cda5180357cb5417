import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../../test/helpers/world.ts';
import { browse, foldersIn } from './files.ts';

test('a folder that is cut says how many entries are left out', async ({ world }) => {
  world.init();
  for (let n = 0; n < 2003; n++) world.write(`many/${n}/a`, '');
  mkdirSync(join(world.repo, 'many', 'empty'));
  expect(await browse(world.repo, 'many')).toMatchObject({ entries: { length: 2000 }, omitted: 3 });
  expect(foldersIn(join(world.repo, 'many'))).toMatchObject({ folders: { length: 2000 }, omitted: 4 });
});

test('a link to a folder and a nested repository say what they are', async ({ world }) => {
  world.init({ 'docs/a.md': 'a' });
  symlinkSync('docs', join(world.repo, 'link'));
  world.git('init', '-q', 'nested');
  for (const path of ['link', 'nested']) expect((await browse(world.repo, path)).why).toContain('another repository');
});
