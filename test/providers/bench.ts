import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { z } from 'zod';
import type { AgentSpec } from '../../src/agents/agent.ts';
import { startAgent } from '../../src/agents/start.ts';
import { PRESETS } from '../../src/config/presets.ts';
import { providerFrom } from '../../src/core/provider.ts';
import { Processes } from '../../src/processes/processes.ts';
import { CLIS, computerWith } from './clis.ts';
import { type Step, startModel } from './model.ts';

export const INSTRUCTIONS = 'You are the tester of lighthouses.';

/** A crew endpoint with two tools, which notes the calls that carry its token. */
async function startCrew() {
  const [token, calls] = ['crew-token', []];
  const tools = { complete_task: { summary: z.string() }, command: { name: z.string(), args: z.any().optional() } };
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${token}`) return void response.writeHead(401).end();
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const mcp = new McpServer({ name: 'crew', version: '1' });
    for (const [tool, inputSchema] of Object.entries(tools)) {
      mcp.registerTool(tool, { description: tool, inputSchema, _meta: { 'anthropic/alwaysLoad': true } }, (args) => {
        calls.push({ tool, args });
        return { content: [{ type: 'text', text: 'Noted.' }] };
      });
    }
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await mcp.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, token, tools: Object.keys(tools), calls };
}

/** One real CLI in a folder of its own, with no engine: the test plays both the model and the person. */
export async function bench(id: string, { signedIn = true } = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), `${id}-`)));
  const cwd = join(dir, 'work');
  let script: Step[] = [];
  const model = await startModel(() => (script.length > 1 ? script.shift() : script[0]));
  const crew = await startCrew();
  const env = computerWith(dir, { [id]: signedIn ? model.url : undefined });
  mkdirSync(cwd);
  execFileSync('git', ['init', '--quiet'], { cwd, env });
  const processes = new Processes(join(dir, 'processes'));
  onTestFinished(() => processes.stopAll());
  const provider = providerFrom(id, undefined, PRESETS);

  async function start(more: Partial<AgentSpec> = {}) {
    let turn = { pieces: [], usage: [], asked: [], allow: true };
    const agent = await startAgent(
      {
        ...{ provider, cwd, env, crew, instructions: INSTRUCTIONS },
        ...{ silenceMs: 120_000, models: [], permissionMode: 'ask', edits: true, ...more },
      },
      {
        piece: (piece) => turn.pieces.push(piece),
        usage: (usage) => turn.usage.push(usage),
        permission: async (request) => turn.asked.push(request) > 0 && turn.allow,
        lost: () => {},
      },
      processes,
      new AbortController().signal,
    );
    /** One turn, in which the model gives these replies and then repeats the last. */
    async function prompt(text: string, steps: Step[], { allow = true } = {}) {
      script = [...steps];
      const from = model.requests.length;
      turn = { pieces: [], usage: [], asked: [], allow };
      const end = await agent.prompt({ text, meta: { runId: 'run', agentId: 'one', role: 'developer' } }, () => {});
      return { ...end, ...turn, requests: model.requests.slice(from) };
    }
    return { agent, prompt };
  }

  const running = () => readdirSync(join(dir, 'processes')).map((file) => Number.parseInt(file, 10));
  return { cli: CLIS[id], provider, dir, cwd, env, processes, model, crew, start, running };
}
