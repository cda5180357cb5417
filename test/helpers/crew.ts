import { execSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const BRIDGE = fileURLToPath(new URL('bridge.mjs', import.meta.url));

export function put(dir, file, text, options = {}) {
  const path = resolve(dir, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, options);
  return path;
}

async function mcp(server, method, params) {
  const headers = Object.fromEntries(server.headers.map(({ name, value }) => [name, value]));
  const response = await fetch(server.url, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
  });
  return (await response.json()).result;
}

function turnOf(peer, { sessionId, prompt, _meta }) {
  const { cwd, env, crew } = peer;
  const update = (body) => peer.send({ method: 'session/update', params: { sessionId, update: body } });
  const turn = {
    ..._meta.flightdeck,
    ...{ sessionId, cwd, env, update, pid: peer.pid, provider: peer.label, model: peer.model, servers: peer.servers },
    text: prompt.flatMap((block) => block.text ?? []).join('\n'),
    blocks: prompt,
    cancelled: new Promise((done) => {
      peer.cancel = () => done('cancelled');
    }),
    async tool(name, args = {}) {
      const { isError, content } = await mcp(crew, 'tools/call', { name, arguments: args });
      return { ok: !isError, text: content[0].text };
    },
    /** A call that the test needs to succeed. */
    async must(name, args = {}) {
      const { ok, text } = await turn.tool(name, args);
      if (!ok) throw new Error(`${name} was refused: ${text}`);
      return text;
    },
    tools: async () => (await mcp(crew, 'tools/list', {})).tools,
    say: (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } }),
    spend(usd, used = 1000) {
      peer.usd += usd;
      update({ sessionUpdate: 'usage_update', used, size: 200_000, cost: { amount: peer.usd, currency: 'USD' } });
    },
    print: (text) => peer.socket.write(text),
    sh: (command) => execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim(),
    has: (file) => existsSync(resolve(cwd, file)),
    read: (file) => readFileSync(resolve(cwd, file), 'utf8'),
    write: (file, text) => void put(cwd, file, text),
    complete: (fields = {}) => turn.must('complete_task', { summary: `Did ${turn.taskId}.`, ...fields }),
    deliver(text = 'ok\n') {
      turn.write(`${turn.taskId}.txt`, text);
      return turn.complete();
    },
    async ask(toolCall) {
      const options = ['allow_once', 'reject_once'].map((kind) => ({ optionId: kind, name: kind, kind }));
      const params = { sessionId, options, toolCall: { toolCallId: randomUUID(), ...toolCall } };
      return (await peer.request('session/request_permission', params))?.outcome.optionId === 'allow_once';
    },
    askToRun: (command) => turn.ask({ kind: 'execute', title: command, rawInput: { command } }),
    askToEdit: (path) => turn.ask({ kind: 'edit', title: `Edit ${path}`, locations: [{ path: resolve(cwd, path) }] }),
    die() {
      process.kill(peer.pid, 'SIGKILL');
      return new Promise(() => {});
    },
  };
  return turn;
}

/** Plays every agent of a test. Each is a real subprocess; `play` is called, here, for each prompt that it gets. */
export class ScriptedCrew {
  turns = [];
  pids = [];
  /** Mistakes in the test's own script. */
  errors = [];
  play: (turn) => unknown = () => {};
  /** Answers in place of the usual ones, by ACP method. */
  answers = {};
  models = [];
  #peers = new Set();
  #server = createServer({ noDelay: true }, (socket) => this.#serve(socket));

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
  }

  provider(label = 'scripted') {
    return { command: process.execPath, args: [BRIDGE, String(this.#server.address().port), label] };
  }

  /** The turns so far that have all these fields. */
  prompts(fields = {}) {
    return this.turns.filter((turn) => Object.entries(fields).every(([key, value]) => turn[key] === value));
  }

  close() {
    for (const { socket } of this.#peers) socket.destroy();
    this.#server.close();
  }

  #methods(peer) {
    const open = ({ cwd, mcpServers }) => {
      Object.assign(peer, { cwd, servers: mcpServers, crew: mcpServers.find(({ name }) => name === 'crew') });
      const availableModels = this.models.map((modelId) => ({ modelId, name: modelId }));
      peer.model = this.models[0];
      return peer.model ? { models: { currentModelId: peer.model, availableModels } } : {};
    };
    return {
      initialize: () => ({
        protocolVersion: 1,
        agentCapabilities: { loadSession: true, mcpCapabilities: { http: true } },
      }),
      'session/new': (params) => ({ sessionId: randomUUID(), ...open(params) }),
      'session/load': open,
      'session/cancel': () => peer.cancel?.(),
      'session/set_model': ({ modelId }) => {
        if (!this.models.includes(modelId)) throw { code: -32602, message: 'No such model' };
        peer.model = modelId;
      },
      'session/prompt': async (params) => {
        const turn = turnOf(peer, params);
        this.turns.push(turn);
        const result = await this.play(turn);
        return { stopReason: result === 'cancelled' ? result : 'end_turn', usage: result?.usage };
      },
    };
  }

  #serve(socket) {
    const replies = new Map();
    const peer = {
      socket,
      usd: 0,
      send: (message) => void socket.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`),
      request: (method, params) =>
        new Promise((done) => {
          const id = randomUUID();
          replies.set(id, done);
          peer.send({ id, method, params });
        }),
    };
    const usual = this.#methods(peer);
    this.#peers.add(peer);
    // A test may kill an agent while its script is still answering.
    socket.on('error', () => {});
    const lines = createInterface({ input: socket }).on('error', () => {});
    lines.on('line', async (line) => {
      const { id, method, params, result, ...hello } = JSON.parse(line);
      if (hello.pid) return this.pids.push(Object.assign(peer, hello).pid);
      if (!method) return replies.get(id)?.(result);
      await this.#answer(peer, usual, { id, method, params });
    });
  }

  /** Answers a request with the test's own handler, or else the usual one. */
  async #answer(peer, usual, { id, method, params }) {
    try {
      const handler = this.answers[method] ?? usual[method];
      if (!handler) throw { code: -32601, message: 'Method not found' };
      const answer = await handler(params, peer, usual[method]);
      if (id !== undefined) peer.send({ id, result: answer ?? {} });
    } catch (error) {
      // A plain object plays a provider's error.
      if (error instanceof Error) this.errors.push(error);
      peer.send({ id, error: { code: Number.isInteger(error.code) ? error.code : -32603, message: error.message } });
    }
  }
}

/** A lead that declares these tasks once; `work` plays everybody else, and `later` the lead's other turns. */
export function planning(tasks, work = (turn) => turn.deliver(), later = (turn) => turn.say('Noted.')) {
  const planned = new Set();
  const specs = tasks.map((task) => (typeof task === 'string' ? { taskId: task } : task));
  return async (turn) => {
    if (turn.role !== 'lead') return work(turn);
    if (planned.has(turn.runId)) return later(turn);
    await turn.must('declare_tasks', {
      tasks: specs.map((task) => ({ role: 'developer', description: `Do ${task.taskId}.`, ...task })),
    });
    planned.add(turn.runId);
  };
}

export async function until(probe) {
  for (;;) {
    const value = await probe();
    if (value) return value;
    await new Promise((done) => setTimeout(done, 20));
  }
}
