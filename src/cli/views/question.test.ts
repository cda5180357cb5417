import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink';
import { act, createElement } from 'react';
import { expect, onTestFinished, test } from 'vitest';
import { until } from '../../../test/helpers/crew.ts';
import { ignoringDoublePress, Question } from './question.tsx';

Object.assign(globalThis, { IS_REACT_ACT_ENVIRONMENT: true });

const GATE = { id: 'run-1', kind: 'gate', summary: 'It waits.', approve: 'start', reject: 'give up', redo: 'do again' };

function terminalWith(question) {
  const doNothing = () => {};
  const stdin = Object.assign(new PassThrough(), {
    isTTY: true,
    setRawMode: doNothing,
    ref: doNothing,
    unref: doNothing,
  });
  const stdout = Object.assign(new PassThrough(), { columns: 100 });
  const terminal = { answers: [], screen: '', stdin };
  stdout.on('data', (frame) => {
    terminal.screen += stripVTControlCharacters(String(frame));
  });
  const answer = (...args) => terminal.answers.push(args);
  const app = render(createElement(Question, { question, more: 0, answer }), {
    stdin,
    stdout,
    debug: true,
    patchConsole: false,
  });
  onTestFinished(() => act(async () => app.unmount()));
  return terminal;
}

test.for([
  ['r', 'redo', 'Enter has it done again'],
  ['m', 'approve', 'Enter approves'],
  ['n', 'reject', 'Enter rejects'],
])('at a gate, %s asks for words and sends them with %s', async ([key, verb, hint]) => {
  const terminal = await act(async () => terminalWith(GATE));
  const type = (text) =>
    act(async () => {
      terminal.stdin.write(text);
      await until(() => terminal.stdin.readableLength === 0);
    });
  expect(terminal.screen).toContain('r do again');
  await type(key);
  expect(terminal.screen).toContain(hint);
  await type('Shorter\r');
  expect(terminal.answers).toEqual([[verb, { id: 'run-1', reason: 'Shorter' }]]);
});

test('a request is shown with its line breaks and hidden characters', async () => {
  const request = { intro: 'developer-1 asks.', text: 'run `deploy\nwipe \u001b[8m`' };
  const terminal = await act(async () => terminalWith({ ...GATE, kind: 'permission', request }));
  expect(terminal.screen).toMatch(/run `deploy +│\n│ wipe \\u\{1b\}\[8m`/);
});

test('a key that is pressed twice or held down answers one question', () => {
  const answered = [];
  let now = 0;
  const answer = ignoringDoublePress(
    (_verb, { id }) => answered.push(id),
    () => now,
  );
  for (now of [0, 200, 400, 600, 2000]) answer('approve', { id: `at ${now}` });
  expect(answered).toEqual(['at 0', 'at 2000']);
});
