// The demo's agent: a real ACP process that follows a script instead of a model.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  agent,
  type McpServer,
  ndJsonStream,
  PROTOCOL_VERSION,
  type SessionUpdate,
} from '@agentclientprotocol/sdk/unstable';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { writeFiles } from './sample.ts';
import { playTurn, type Turn } from './script.ts';

/** Multiplies the pauses that make the demo slow enough to watch. 0 removes them. */
const PACE = Number(process.env.FLIGHTDECK_DEMO_PACE ?? 1);

const identitySchema = z.object({ role: z.string(), taskId: z.string().optional(), attempt: z.number().optional() });
const resultSchema = z.object({ content: z.array(z.object({ text: z.string() })) });

const crew = new Client({ name: 'flightdeck-demo', version: '1' });
const models = { currentModelId: 'scripted', availableModels: [{ modelId: 'scripted', name: 'Scripted' }] };
let cwd = '';
let turn = new AbortController();

async function connectToCrew(session: { cwd: string; mcpServers: McpServer[] }) {
  const server = session.mcpServers.find(({ name }) => name === 'crew');
  if (!server || !('url' in server)) throw new Error('The session has no crew server.');
  const headers = Object.fromEntries(server.headers.map(({ name, value }) => [name, value]));
  await crew.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } }));
  cwd = session.cwd;
}

/** The script's actions, each of which is reported to the client as a real agent would report it. */
function createActions(
  update: (update: SessionUpdate) => Promise<void>,
  signal: AbortSignal,
): Pick<Turn, 'say' | 'read' | 'write' | 'call'> {
  const pause = (ms: number) => sleep(ms * PACE, undefined, { signal });
  async function asToolCall<T>(kind: 'read' | 'edit' | 'other', title: string, act: () => T | Promise<T>): Promise<T> {
    const toolCallId = randomUUID();
    await update({ sessionUpdate: 'tool_call', toolCallId, kind, title, status: 'in_progress' });
    await pause(kind === 'edit' ? 350 : 120);
    const result = await act();
    await update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' });
    return result;
  }
  return {
    async say(text) {
      for (const word of text.split(/(?<= )/)) {
        await update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: word } });
        await pause(30);
      }
    },
    read: async (path) =>
      existsSync(join(cwd, path))
        ? asToolCall('read', `Read ${path}`, () => readFileSync(join(cwd, path), 'utf8'))
        : '',
    async write(files) {
      for (const [path, text] of Object.entries(files))
        await asToolCall('edit', `Write ${path}`, () => writeFiles(cwd, { [path]: text }));
    },
    call: (name, args) =>
      asToolCall(
        'other',
        name,
        async () => resultSchema.parse(await crew.callTool({ name, arguments: args })).content[0]?.text ?? '',
      ),
  };
}

agent({ name: 'flightdeck-demo' })
  .onRequest('initialize', () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: 'Scripted demo', version: '1' },
    agentCapabilities: { loadSession: true, mcpCapabilities: { http: true } },
  }))
  .onRequest('session/new', ({ params }) => connectToCrew(params).then(() => ({ sessionId: randomUUID(), models })))
  .onRequest('session/load', ({ params }) => connectToCrew(params).then(() => ({ models, modes: undefined })))
  .onNotification('session/cancel', () => turn.abort())
  .onRequest('session/prompt', async ({ params: { sessionId, prompt, _meta }, client }) => {
    turn = new AbortController();
    const text = prompt.map((block) => (block.type === 'text' ? block.text : '')).join('\n');
    const actions = createActions((update) => client.notify('session/update', { sessionId, update }), turn.signal);
    await playTurn({ ...identitySchema.parse(_meta?.flightdeck), ...actions, prompt: text }).catch((error) => {
      if (!turn.signal.aborted) throw error;
    });
    return { stopReason: turn.signal.aborted ? 'cancelled' : 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>));
