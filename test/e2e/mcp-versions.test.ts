import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished } from 'vitest';
import { CrewEndpoint } from '../../src/host/crew-endpoint.ts';
import { test } from '../helpers/world.ts';

const INFO = { name: 'test', version: '1' };
const NEWEST = '2026-07-28';
const pinned = () => new Client(INFO, { versionNegotiation: { mode: { pin: NEWEST } } });

async function openCrew() {
  const endpoint = await CrewEndpoint.open();
  onTestFinished(() => endpoint.close());
  return endpoint.register({
    tools: [{ name: 'echo', description: 'Echoes', inputSchema: { type: 'object' } }],
    call: async (name, args) => ({ ok: name === 'echo', text: JSON.stringify(args) }),
  });
}

test.for([
  ['speaks only 2026-07-28', pinned, StreamableHTTPClientTransport, NEWEST],
  [
    'negotiates',
    () => new Client(INFO, { versionNegotiation: { mode: 'auto' } }),
    StreamableHTTPClientTransport,
    NEWEST,
  ],
  ['uses the first SDK', () => new OlderClient(INFO), OlderTransport, '2025-11-25'],
])('the crew endpoint serves a client that %s', async ([, create, Transport, version]) => {
  const { url, token, revoke } = await openCrew();
  const client = create();
  const transport = new Transport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${token}` } } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  expect(transport.protocolVersion).toBe(version);
  expect((await client.listTools()).tools).toMatchObject([{ name: 'echo', _meta: { 'anthropic/alwaysLoad': true } }]);
  const call = (name) => client.callTool({ name, arguments: { word: '語' } });
  expect(await call('echo')).toMatchObject({ isError: false, content: [{ text: '{"word":"語"}' }] });
  expect(await call('other')).toMatchObject({ isError: true });
  revoke();
  await expect(call('echo')).rejects.toThrow();
});

test('a request of 2026-07-28 needs no handshake, and one that breaks its rules is told which', async () => {
  const { url, token } = await openCrew();
  async function post({ version = NEWEST, name = 'echo', args = {}, headers = {} }) {
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': version,
      'io.modelcontextprotocol/clientInfo': INFO,
      'io.modelcontextprotocol/clientCapabilities': {},
    };
    const response = await fetch(url, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${token}`,
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
        'mcp-protocol-version': version,
        'mcp-method': 'tools/call',
        'mcp-name': name,
        ...headers,
      },
      body: JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'echo', arguments: args, _meta },
      }),
    });
    return { status: response.status, ...JSON.parse((await response.text()) || '{}') };
  }
  expect(await post({})).toMatchObject({ status: 200, result: { resultType: 'complete', content: [{ text: '{}' }] } });
  expect(await post({ name: 'other' })).toMatchObject({ status: 400, error: { code: -32020 } });
  expect(await post({ version: '2099-01-01' })).toMatchObject({
    status: 400,
    error: { data: { supported: [NEWEST] } },
  });
  expect(await post({ headers: { origin: 'https://example.com' } })).toEqual({ status: 403 });
  expect(await post({ args: { text: 'x'.repeat(5_000_000) } })).toMatchObject({ status: 413 });
});

test('the observer serves a client that speaks only 2026-07-28', async ({ world }) => {
  const client = pinned();
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [world.main, 'mcp'], env: world.env }),
  );
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools).toHaveLength(3);
  expect((await client.callTool({ name: 'list_runs', arguments: {} })).content).toEqual([{ type: 'text', text: '[]' }]);
});
