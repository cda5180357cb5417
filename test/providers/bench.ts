import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AgentSpec } from '../../src/agents/agent.ts';
import { startAgent } from '../../src/agents/start.ts';
import { PRESETS } from '../../src/config/presets.ts';
import { CrewEndpoint } from '../../src/host/crew-endpoint.ts';
import { runningMembers } from '../../src/processes/process-tree.ts';
import { Processes } from '../../src/processes/processes.ts';
import { processTable } from '../../src/processes/table.ts';
import { providerFrom } from '../../src/protocol/provider.ts';
import { CLIS, computerWith } from './clis.ts';
import { type Step, startModel } from './model.ts';

export const INSTRUCTIONS = 'You are the tester of lighthouses.';

/** The real crew endpoint, with two tools that note their calls. */
async function startCrew() {
  const calls = [];
  const text = { type: 'string' };
  const tools = [
    { name: 'add_task', properties: { description: text } },
    { name: 'command', properties: { name: text, args: { type: 'object', additionalProperties: true } } },
  ].map(({ name, properties }) => ({ name, description: name, inputSchema: { type: 'object', properties } }));
  const endpoint = await CrewEndpoint.open();
  const { url, token } = endpoint.register({
    tools,
    async call(tool, args) {
      calls.push({ tool, args });
      return { ok: true, text: 'Noted.' };
    },
  });
  return { url, token, tools: tools.map(({ name }) => name), calls, close: () => endpoint.close() };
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
  const records = join(dir, 'processes');
  const processes = new Processes(records);
  const provider = providerFrom(id, undefined, PRESETS);

  async function start(more: Partial<AgentSpec> = {}) {
    let turn = { pieces: [], usage: [], asked: [], allow: true };
    const opening = turn;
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
    async function prompt(text: string, steps: Step[], { allow = true, cached = 0, thinking = 0 } = {}) {
      script = [...steps];
      Object.assign(model.cache, { tokens: cached, thinking });
      const from = model.requests.length;
      turn = { pieces: [], usage: [], asked: [], allow };
      const end = await agent.prompt({ text, meta: { runId: 'run', agentId: 'one', role: 'developer' } }, () => {});
      return { ...end, ...turn, requests: model.requests.slice(from) };
    }
    return { agent, prompt, opening };
  }

  /** The ids of the agents' processes, with all that they have started. */
  function running() {
    const trees = readdirSync(records).map((file) => JSON.parse(readFileSync(join(records, file), 'utf8')));
    return trees.flatMap((tree) => runningMembers(tree, processTable())).map(({ pid }) => pid);
  }

  async function close() {
    await processes.stopAll();
    await crew.close();
    model.close();
  }

  return { cli: CLIS[id], provider, cwd, env, processes, crew, start, running, close };
}
