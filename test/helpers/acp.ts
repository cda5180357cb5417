import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startAgent } from '../../src/agents/start.ts';
import { Processes } from '../../src/processes/processes.ts';
import { processTable } from '../../src/processes/table.ts';
import { providerFrom } from '../../src/protocol/provider.ts';

/** The least of an ACP agent. `handlers` is source that overrides its methods; it logs all that it is sent. */
const agentWith = (handlers) => `
  const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
  const tell = (update) => send({ method: 'session/update', params: { sessionId: 's', update } });
  const say = (text) => tell({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  const never = () => new Promise(() => {});
  const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
  let answered;
  const ask = (toolCall) => new Promise((resolve) => {
    answered = ({ outcome }) => resolve(outcome.optionId ?? outcome.outcome);
    send({ id: 'q', method: 'session/request_permission', params: { sessionId: 's', toolCall, options } });
  });
  const methods = {
    initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
    'session/new': () => ({ sessionId: 's' }),
    'session/prompt': () => say('Hello.'),
    ${handlers}
  };
  fs.writeFileSync('pid', String(process.pid));
  readline.createInterface(process.stdin).on('line', async (line) => {
    fs.appendFileSync('log', line + '\\n');
    const { id, method, params, result } = JSON.parse(line);
    if (!method) return answered(result);
    const reply = await (async () => ({ result: (await methods[method]?.(params)) ?? {} }))().catch((error) => ({ error }));
    if (id !== undefined) send({ id, ...reply });
  });`;

export function stage(handlers = '', { preset = {}, permission = async () => true, listening = {}, ...spec } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'flightdeck-test-'));
  const processes = new Processes(join(cwd, 'processes'));
  onTestFinished(() => processes.stopAll().then(() => rmSync(cwd, { recursive: true })));
  const entry = { command: process.execPath, args: ['-e', agentWith(handlers)] };
  const provider = { ...providerFrom('mine', entry, {}), ...preset };
  const crew = { url: 'http://127.0.0.1:1/mcp', token: 'token', tools: ['complete_task'] };
  const usual = { env: {}, instructions: '', silenceMs: 60_000, models: [], permissionMode: 'ask', edits: true };
  const [pieces, losses] = [[], []];
  const listener = { piece: (piece) => pieces.push(piece), usage() {}, permission, lost: (why) => losses.push(why) };
  const read = (file) => readFileSync(join(cwd, file), 'utf8').trim();
  return {
    start: (signal = new AbortController().signal) =>
      startAgent({ provider, cwd, crew, ...usual, ...spec }, { ...listener, ...listening }, processes, signal),
    received: () =>
      read('log')
        .split('\n')
        .map((line) => JSON.parse(line)),
    alive: () => processTable(Number(read('pid'))).length > 0,
    replies: () => pieces.filter(({ kind }) => kind === 'reply').map(({ text }) => text),
    losses,
  };
}

export const prompt = (agent) => agent.prompt({ text: 'Go.' }, () => {});
