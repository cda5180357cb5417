import { expect, test } from 'vitest';
import { taskFilesIn } from './task-files.ts';

test('the files of a task may leave a folder of the repository, but not the repository', () => {
  expect(taskFilesIn('src/**\n\n ../lib/a.ts', { root: '/r', subdir: 'app' })).toEqual(['src/**', '../lib/a.ts']);
  for (const path of ['../x', '/etc/x'])
    expect(() => taskFilesIn(path, { root: '/r', subdir: '' })).toThrow('inside the project');
});
