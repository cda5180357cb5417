import { expect, test } from 'vitest';
import { PRESETS } from '../../config/presets.ts';
import { isCrewCall, replyTo, requestOf } from './permissions.ts';

test.for([
  [{ command: "/bin/bash -lc 'npm test && echo '\\''ok'\\'''" }, "npm test && echo 'ok'"],
  [{ command: ['bash', '-lc', 'rm "a b"'] }, 'rm "a b"'],
  [{ command: ['git', 'commit', '-m', 'a; b'] }, "git commit -m 'a; b'"],
  [{ cmd: 'sh -c "echo \\"hi\\""' }, 'echo "hi"'],
  // The rest must stay whole, or part of what runs would be hidden.
  [{ command: './bash -c ls' }, './bash -c ls'],
  [{ command: "bash -c 'ls'; rm x" }, "bash -c 'ls'; rm x"],
  [{ command: 'bash -c "$(cat x)"' }, 'bash -c "$(cat x)"'],
])('the command in %j', ([rawInput, command]) => {
  expect(requestOf({ kind: 'execute', title: 'ls', rawInput })).toMatchObject({ kind: 'execute', command });
});

test('a title is the command only when there is no input', () => {
  const note = (text) => ({ kind: 'execute', title: 'ls', content: [{ type: 'content', content: { text } }] });
  expect(requestOf(note('[in my [src]] (Lists)'))).toMatchObject({ command: 'ls', cwd: 'my [src]' });
  expect(requestOf(note('[current working directory /a] ([in b])')).cwd).toBeUndefined();
  expect(requestOf({ kind: 'execute', title: 'ls', rawInput: { server: 'db' } })).toEqual({
    kind: 'other',
    title: 'ls',
    paths: [],
  });
});

test('every path is gathered, once, and kinds are narrowed', () => {
  const move = {
    kind: 'move',
    locations: [{ path: '/a' }],
    content: [{ type: 'diff', path: '/b' }],
    rawInput: { source: '/a', destination: '/c' },
  };
  expect(requestOf(move)).toMatchObject({ kind: 'edit', paths: ['/a', '/b', '/c'] });
  expect(requestOf({ kind: 'search', rawInput: { path: 'src' } })).toMatchObject({ kind: 'read', paths: ['src'] });
  expect(requestOf({ kind: 'fetch', rawInput: { url: 'https://example.com' } }).url).toBe('https://example.com');
  expect(requestOf({ kind: 'switch_mode' }).kind).toBe('other');
});

const gemini = (server_name) => ({ _meta: { 'gemini-cli': { mcp: { server_name, tool_name: 'help' } } } });

test.for([
  ['claude', { name: 'mcp__crew__help', rawInput: { command: 'add_task' } }, true],
  ['claude', { name: 'Agent', title: 'mcp__crew__help' }, false],
  ['claude', { name: 'mcp__crew__unlisted' }, false],
  ['codex', { kind: 'execute', rawInput: { server: 'crew', tool: 'help' } }, true],
  ['codex', { kind: 'execute', rawInput: { server: 'db', tool: 'help' } }, false],
  ['gemini', gemini('crew'), true],
  ['gemini', gemini('db'), false],
  ['gemini', { kind: 'execute', title: 'mcp_crew_help' }, false],
  ['copilot', { title: 'help' }, false],
  ['cursor', { title: 'crew-help' }, true],
  ['cursor', { title: 'crew-help', rawInput: { command: 'rm x' } }, false],
  ['cursor', { title: 'crew-help', locations: [{ path: '/x' }] }, false],
])('is it a crew call, when %s shows %j? %s', ([id, call, expected]) => {
  expect(isCrewCall(call, PRESETS[id], ['help'])).toBe(expected);
});

test('an answer is for this once, or else it is none', () => {
  const ask = (...kinds) => ({ options: kinds.map((kind) => ({ optionId: kind, kind })) });
  const all = ask('allow_always', 'allow_once', 'reject_always', 'reject_once');
  expect([true, false].map((allowed) => replyTo(all, allowed).outcome.optionId)).toEqual(['allow_once', 'reject_once']);
  expect(replyTo(ask('allow_always'), true).outcome).toEqual({ outcome: 'cancelled' });
});

test.for([
  [`"echo 'a b' \\""'$PWD" > said'`, `echo 'a b' "$PWD" > said`],
  ['"./my script"', '"./my script"'],
  [`"a" 'b'`, `"a" 'b'`],
  [`"$(rm x)"'y'`, `"$(rm x)"'y'`],
])("Codex's command %s is read as %s, and no other provider's is changed", ([command, script]) => {
  const call = { kind: 'execute', rawInput: { command } };
  expect([PRESETS.codex, PRESETS.claude].map((provider) => requestOf(call, provider).command)).toEqual([
    script,
    command,
  ]);
});
