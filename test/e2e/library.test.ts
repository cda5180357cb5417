import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect } from 'vitest';
import { put } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

test("the manual's example runs, and its types check, with only what is published and depended on", ({ world }) => {
  const installed = join(world.dir, 'node_modules/flightdeck-crew');
  const { files, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  for (const file of ['package.json', ...files.filter((name) => !name.startsWith('!'))])
    cpSync(file, join(installed, file), { recursive: true });
  for (const name of Object.keys(dependencies)) {
    const link = join(world.dir, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(resolve('node_modules', name), link);
  }
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync('docs/workflows.md', 'utf8'));
  const node = (...args) => {
    const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: world.dir, env: world.env, encoding: 'utf8' });
    return stdout + stderr;
  };
  expect(node(put(world.dir, 'example.mjs', example))).toBe('done Tea helps.\n');

  put(world.dir, 'example.mts', `${example}result.outcomes[0].status = "lost";\n`);
  const flags = [
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    '--types',
    'node',
    '--typeRoots',
    resolve('node_modules/@types'),
  ];
  const faults = node(resolve('node_modules/typescript/bin/tsc'), ...flags, 'example.mts');
  expect(faults.trim().split('\n')).toEqual([expect.stringContaining(`'"lost"' is not assignable`)]);
});
