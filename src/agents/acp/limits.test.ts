import { expect, test } from 'vitest';
import { prompt, stage } from '../../../test/helpers/acp.ts';
import { TranscriptWriter } from '../transcript-writer.ts';
import { ToolCalls } from './tool-calls.ts';

/** Source that prints a message with 100,000 levels of lists in place of DEEP. */
const deep = (message) =>
  `console.log(${JSON.stringify(JSON.stringify({ jsonrpc: '2.0', ...message }))}.replace('"DEEP"', '['.repeat(1e5) + ']'.repeat(1e5)))`;
const update = (fields) => ({ method: 'session/update', params: { sessionId: 's', update: fields } });
const asking = (toolCall) => ({ id: 'q', method: 'session/request_permission', params: { sessionId: 's', toolCall } });
const NESTED = 'sent a message that is nested more than 500 levels deep';

const unanswered = { permission: () => new Promise(() => {}) };
const askOften = (count, title) =>
  `for (let id = 0; id < ${count}; id++) send({ id, method: 'session/request_permission', params: { sessionId: 's', options, toolCall: { toolCallId: 'c', title: ${title} } } })`;

test.for([
  ['a deep notification', deep(update({ sessionUpdate: 'tool_call', toolCallId: 'c', rawInput: 'DEEP' })), NESTED],
  ['a deep request', deep(asking({ toolCallId: 'c', rawInput: { command: 'DEEP' } })), NESTED],
  ['a deep result', deep({ id: 2, result: { _meta: 'DEEP' } }), NESTED],
  ['a deep error', deep({ id: 2, error: { code: 1, message: 'No', data: 'DEEP' } }), NESTED],
  ['a huge list', "tell({ sessionUpdate: 'plan', entries: Array(3e6).fill({}) })", 'more than 250,000 values'],
  ['a huge chunk of text', "say('x'.repeat(5 * 2 ** 20))", 'more than 4 MB of text'],
  ['endless text', "setInterval(() => say('x'.repeat(2 ** 20)), 1)", 'more than 16 MB of text in one turn'],
  ['a flood of requests', askOften(1001, "'Edit'"), 'more than 1000 requests open'],
  ['many large requests', askOften(9, "'x'.repeat(2 ** 23)"), 'more than 64 MB of messages waiting'],
])('%s ends the agent, with the cause', async ([, body, cause]) => {
  const { start, alive } = stage(`'session/prompt'() { ${body}; return never() }`, unanswered);
  expect(await prompt(await start())).toMatchObject({ reason: 'lost', detail: expect.stringContaining(cause) });
  expect(alive()).toBe(false);
});

test('an agent that never reads our answers is ended', async () => {
  // The answer to an unknown method repeats its name.
  const flood = `process.stdin.pause(); setInterval(() => process.stdout.writableLength || send({ id: 1, method: 'x'.repeat(2 ** 20) }), 1)`;
  const { start } = stage(`'session/prompt'() { ${flood}; return never() }`);
  expect((await prompt(await start())).detail).toContain('more than 64 MB of its input unread');
});

test('a deep message fails a start, and between turns is told as a loss', async () => {
  await expect(stage(`initialize() { ${deep({ id: 0, result: 'DEEP' })} }`).start()).rejects.toThrow(NESTED);
  const { start, losses } = stage(`'session/prompt'() { setImmediate(() => ${deep(update('DEEP'))}) }`);
  await prompt(await start());
  await expect.poll(() => losses).toEqual([`mine ${NESTED}.`]);
});

test('brackets in text, in junk and within the limit cost nothing', async () => {
  const input = "JSON.parse('['.repeat(490) + ']'.repeat(490))";
  const { start } = stage(`'session/prompt'() {
    console.log('['.repeat(1000));
    tell({ sessionUpdate: 'tool_call', toolCallId: 'c', title: '"' + '['.repeat(1000), rawInput: ${input} });
    say('Hi.');
  }`);
  expect(await prompt(await start())).toEqual({ reason: 'finished', words: 'Hi.' });
});

test('objects that can not be converted to text match no pattern, command or fault', async () => {
  const odd = `JSON.parse('{"toString":1,"valueOf":1,"__proto__":{"polluted":true}}')`;
  const commands = [];
  const { start } = stage(
    `async 'session/prompt'() {
      tell({ sessionUpdate: 'tool_call', toolCallId: 'c', mark: ${odd}, rawInput: ${odd}, _meta: ${odd} });
      await ask({ toolCallId: 'c', kind: 'execute', rawInput: { command: ['ls', { toString: 1 }] }, _meta: ${odd} });
      throw { code: 1, message: 'Broken', data: { mark: ${odd} } };
    }`,
    {
      preset: { failure: { sign: { mark: 'failed' }, outage: { mark: 'down' } } },
      permission: async ({ command }) => commands.push(command) > 0,
    },
  );
  expect(await prompt(await start())).toMatchObject({ reason: 'error', detail: expect.stringContaining('Broken') });
  expect([commands, {}.polluted]).toEqual([[`ls '{"toString":1}'`], undefined]);
});

test('absurd numbers and names count as absent', async () => {
  const reports = [];
  const { start } = stage(
    `'session/prompt'() {
      tell({ sessionUpdate: 'usage_update', cost: { amount: 1e308 }, _meta: { '_claude/model': ' '.repeat(1e6) } });
      return { usage: { inputTokens: 1e308, outputTokens: 1e308, thoughtTokens: 1e308 } };
    }`,
    { listening: { usage: (usage) => reports.push(usage) } },
  );
  await prompt(await start());
  expect(reports).toMatchObject([{ tokens: { input: 1, output: 0 }, tokensEstimated: true, model: undefined }]);
});

test('a huge error is read by its start', async () => {
  const { start } = stage("'session/prompt'() { throw { code: 1, message: 'Overloaded ' + 'mustrun'.repeat(3e6) } }");
  expect((await prompt(await start())).reason).toBe('unavailable');
});

test('open tool calls are forgotten, oldest first, once they hold 64 MB', () => {
  const calls = new ToolCalls(new TranscriptWriter(() => {}));
  const rawInput = 'x'.repeat(25 * 2 ** 20);
  const ids = ['a', 'b', 'c'];
  for (const toolCallId of ids) calls.record({ toolCallId, rawInput }, { begins: true });
  expect(ids.map((toolCallId) => 'rawInput' in calls.merged({ toolCallId }))).toEqual([false, true, true]);
});

function fail() {
  throw new Error('No room');
}

test.for([
  ['a piece', { piece: ({ kind }) => kind === 'reply' && fail() }],
  ['the use at the end of a turn', { usage: fail }],
])('a listener that throws at %s ends only the agent', async ([, listening]) => {
  const { start, alive, losses } = stage('', { listening });
  const end = await prompt(await start());
  expect(end).toMatchObject({ reason: 'lost', detail: expect.stringContaining('could not be handled (No room)') });
  expect([alive(), losses]).toEqual([false, []]);
});

test('a listener that throws at the output of a one-shot command ends only its turn', async () => {
  const preset = { oneShot: true, args: ['-e', "console.log('Hello.')"] };
  const { start } = stage('', { preset, listening: { piece: ({ kind }) => kind === 'reply' && fail() } });
  expect(await prompt(await start())).toMatchObject({ reason: 'lost', detail: expect.stringContaining('No room') });
});
