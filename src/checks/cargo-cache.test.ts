import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { put } from '../../test/helpers/crew.ts';
import { linkCargoCache } from './cargo-cache.ts';

test.for([
  ['cargo', 'debug/mine.txt'],
  ['cargo/debug', 'mine.txt'],
  ['cargo/debug/deps', 'mine.txt'],
])('a link at %s in the cache leads the clean-up nowhere', async ([link, file]) => {
  const scratch = mkdtempSync(join(tmpdir(), 'flightdeck-test-'));
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  const [root, cacheDir, toolsDir, checkout] = ['root', 'cache', 'tools', 'checkout'].map((name) =>
    join(scratch, name),
  );
  put(root, 'Cargo.toml', '');
  const usersFile = put(checkout, file, 'Mine');
  mkdirSync(dirname(join(cacheDir, link)), { recursive: true });
  symlinkSync(checkout, join(cacheDir, link));

  await linkCargoCache({ root, cwd: root, cacheDir, toolsDir }, { HOME: scratch });
  expect([existsSync(usersFile), existsSync(join(root, 'target/debug'))]).toEqual([true, true]);
});
