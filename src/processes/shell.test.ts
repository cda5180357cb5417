import { expect, test } from 'vitest';
import { shellFor } from './shell.ts';

test('cmd.exe gets a command with its own quotes as they are', () => {
  expect(shellFor('pip install "a>=1"', 'win32', 'C:\\Windows\\cmd.exe')).toEqual({
    argv: ['C:\\Windows\\cmd.exe', '/d', '/s', '/c', '"pip install "a>=1""'],
    windowsVerbatimArguments: true,
  });
});

test('cmd.exe gets every line of a command, and sh gets the text unchanged', () => {
  const command = 'npm run lint\r\n\nnpm test\n';
  expect(shellFor(command, 'win32').argv.at(-1)).toBe('"npm run lint&& npm test"');
  expect(shellFor(command, 'darwin')).toEqual({ argv: ['/bin/sh', '-c', command] });
});
