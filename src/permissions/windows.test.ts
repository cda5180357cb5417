import { win32 } from 'node:path';
import { expect, test } from 'vitest';
import { judge, type Policy } from './policy.ts';

// The commands in this file are only judged. None is ever run.
const root = 'C:\\work\\tree';
const context = { root, cwd: root, home: 'C:\\Users\\me', resolve: (path: string) => win32.resolve(path) };
const POLICY: Policy = { mode: 'workspace', allow: [], deny: [], remembered: [], projectCommands: [], edits: true };
const verdictOn = (command: string, policy: Partial<Policy> = {}) =>
  judge({ kind: 'execute', title: command, paths: [], command }, { ...POLICY, ...policy }, context).verdict;

test.for([
  'npm test',
  'git commit -m "fix(cart): add a, b"',
  'git log --format=%h%n%s',
  'Get-Content src\\a.ts | Select-String total',
  'rm src\\old.ts',
  'rm C:/work/tree/old.ts',
])('on Windows, %s is ordinary work', (command) => {
  expect(verdictOn(command)).toBe('allow');
});

test.for([
  'rm ..\\..\\other',
  'rm C:\\Users\\me\\notes',
  'echo x > ..\\notes',
  'rm a,../other',
  'rm -Path:../other a',
  'rm HKCU:/Software/x',
  'rm D:notes',
  'rmdir %USERPROFILE%',
  'echo "a\\"; rm ../other; echo \\"b"',
  'ls | cat -Path { rm ../other }',
  'Remove-Item -Recurse ../other',
  'powershell.exe -Command "Get-Content a"',
])('on Windows, a person is asked about %s', (command) => {
  expect(verdictOn(command)).toBe('ask');
});

test.for([
  ['powershell.exe -NoProfile -Command "git status;git push"', 'deny'],
  ['"C:\\Program Files\\PowerShell\\7\\pwsh.exe" -c "git status;git push"', 'deny'],
  ['cmd /c "git status&&git push"', 'deny'],
  ['pwsh -EncodedCommand ZwBpAHQA', 'ask'],
  ['git pu^sh', 'ask'],
])('a deny rule reaches into %s', ([command, verdict]) => {
  expect(verdictOn(command, { mode: 'all', deny: ['git push'] })).toBe(verdict);
});
