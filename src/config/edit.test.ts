import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { put } from '../../test/helpers/crew.ts';
import { test } from '../../test/helpers/world.ts';
import { editConfig } from './edit.ts';

const OTHER = 'checks: []\n';

test.for([
  [`# Above\nlimits:\n${OTHER}`, 3, `# Above\nlimits:\n  attempts: 3\n${OTHER}`],
  [`${OTHER}\n# Above\nLimits: # Beside\n`, 3, `${OTHER}\n# Above\nLimits:\n  # Beside\n  attempts: 3\n`],
  [`limits:\n  # attempts: 9\n${OTHER}`, 3, `limits:\n  # attempts: 9\n  attempts: 3\n${OTHER}`],
  ['limits:\n  # Above\n  attempts: 2 # Beside\n', 3, 'limits:\n  # Above\n  attempts: 3 # Beside\n'],
  [`# Above\nlimits:\n${OTHER}`, null, `# Above\nlimits:\n${OTHER}`],
  ['limits:\n  restarts: 1\n  # Above\n  attempts: 2\n', null, 'limits:\n  restarts: 1\n  # Above\n'],
  ['limits:\n  attempts: 2 # Beside\n  restarts: 1\n', null, 'limits:\n  # Beside\n  restarts: 1\n'],
  ['# Only this\n', 3, '# Only this\n\nlimits:\n  attempts: 3\n'],
])('%j keeps its comments when limits.attempts becomes %j', ([before, value, after], { world }) => {
  const file = put(world.dir, 'edited.yaml', before);
  editConfig(file, [{ path: ['limits', 'attempts'], value }], () => []);
  expect(readFileSync(file, 'utf8')).toBe(after);
});

test('a name that would be lost when the file is read is refused', ({ world }) => {
  const file = put(world.dir, 'edited.yaml', OTHER);
  const change = { path: ['providers', '__proto__', 'command'], value: 'mine' };
  expect(() => editConfig(file, [change], () => [])).toThrow("can't be a name");
  expect(readFileSync(file, 'utf8')).toBe(OTHER);
});

test('the entries of a list keep their comments', ({ world }) => {
  const before = 'permissions:\n  deny:\n    - git push # never\n    # secrets\n    - edit:.env\n    - rm # careful\n';
  const file = put(world.dir, 'edited.yaml', before);
  editConfig(file, [{ path: ['permissions', 'deny'], value: ['git push', 'edit:.env', 'curl'] }], () => []);
  expect(readFileSync(file, 'utf8')).toBe(before.replace('- rm # careful', '- curl\n    # careful'));
});
