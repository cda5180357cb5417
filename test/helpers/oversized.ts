import { expect } from 'vitest';
import { planning } from './crew.ts';

export const DEEP = '['.repeat(100_000) + ']'.repeat(100_000);

const withDeep = (message) => JSON.stringify({ jsonrpc: '2.0', ...message }).replace('"DEEP"', DEEP);

/** Posts a body to the crew's endpoint as it is. */
export async function post({ servers }, body) {
  const { url, headers } = servers.find(({ name }) => name === 'crew');
  const accept = 'application/json, text/event-stream';
  const response = await fetch(url, {
    method: 'POST',
    headers: { authorization: headers[0].value, 'content-type': 'application/json', accept },
    body,
  });
  return { status: response.status, text: await response.text() };
}

/** Runs a task whose author sends too much by each way in turn, and then does its work. */
export async function runWithOversizedInput(world) {
  const { crew } = world;
  const seen = {};
  const steps = [
    (turn) => {
      const update = { sessionUpdate: 'tool_call', toolCallId: 'c', rawInput: 'DEEP' };
      turn.print(`${withDeep({ method: 'session/update', params: { sessionId: turn.sessionId, update } })}\n`);
      return new Promise(() => {});
    },
    async (turn) => {
      const params = { name: 'complete_task', arguments: { summary: 'DEEP' } };
      seen.deepCall = (await post(turn, withDeep({ id: 1, method: 'tools/call', params }))).text;
      seen.longList = await turn.tool('send_message', { to: Array(300_000).fill(0) });
      seen.nestedFunctions = await turn.askToRun(`${'f() '.repeat(100_000)}ls`);
      seen.longCommand = await turn.askToRun(`sh -c ${'a'.repeat(3_000_000)}`);
    },
    (turn) => turn.deliver(),
  ];
  crew.play = planning(['a'], (turn) => steps.shift()(turn));
  const { task } = await world.run();
  expect(seen).toEqual({
    deepCall: expect.stringContaining('nested more than 500 levels deep. Nothing was done.'),
    longList: { ok: false, text: expect.stringContaining('more than 250,000 values') },
    nestedFunctions: false,
    longCommand: false,
  });
  expect(world.events('agent.setback')).toMatchObject([{ detail: expect.stringContaining('nested more than 500') }]);
  expect(crew.prompts({ taskId: 'a' })[2].text).toContain('A request for permission may hold 2 MB');
  expect([task('a').status, crew.errors]).toEqual(['done', []]);
}
