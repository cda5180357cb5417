import { expect, test } from 'vitest';
import { prompt, stage } from '../../../test/helpers/acp.ts';

/** An agent that makes that many calls in each turn. `fields` is source that gives those of call `i`. */
const calling = (count, fields) =>
  stage(`'session/prompt'() {
    for (let i = 0; i < ${count}; i++) {
      const { rawOutput, status = 'completed', ...call } = ${fields};
      tell({ sessionUpdate: 'tool_call', toolCallId: 'c' + i, title: 'Read', ...call });
      tell({ sessionUpdate: 'tool_call_update', toolCallId: 'c' + i, status, rawOutput });
    }
  }`);

test.for([
  ['one call again and again', 31, '{ rawInput: { path: "a" } }', /^mine was in a loop: 30 .*the last: Read\)\.$/],
  ['three calls in a circle', 33, '{ rawInput: { path: i % 3 } }', /was in a loop/],
  ['ever new mistakes', 30, '{ rawInput: i, status: "failed", rawOutput: "No" }', /30 tool calls in a row failed/],
  ['new calls without end', 5001, '{ rawInput: { path: i } }', /^mine made more than 5000 tool calls in one turn\.$/],
])('%s is cancelled, and is an error with the cause', async ([, count, fields, cause]) => {
  const { start, received } = calling(count, fields);
  expect(await prompt(await start())).toMatchObject({ reason: 'error', detail: expect.stringMatching(cause) });
  await expect.poll(() => received().map(({ method }) => method)).toContain('session/cancel');
});

test.for([
  ['29 repeats', 30, '{ rawInput: { path: "a" } }'],
  ['the same call with new results', 100, '{ rawInput: { command: "tail log" }, rawOutput: i }'],
  ['repeats between new calls', 100, '{ rawInput: i % 10 ? { command: "npm test" } : { edit: i } }'],
  ['failures between successes', 100, '{ rawInput: i, status: i % 30 ? "failed" : "completed", rawOutput: "" }'],
  ['many denials', 100, '{ rawInput: i, status: "failed" }'],
  ['calls whose input is not reported', 100, '{}'],
  ['1000 calls', 1000, '{ rawInput: { path: i } }'],
])('a turn with %s finishes, and so does the next', async ([, count, fields]) => {
  const agent = await calling(count, fields).start();
  expect([(await prompt(agent)).reason, (await prompt(agent)).reason]).toEqual(['finished', 'finished']);
});
