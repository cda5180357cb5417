import { mkdirSync } from 'node:fs';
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
