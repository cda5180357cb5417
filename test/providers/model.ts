import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as read } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';

/** Every reply reports this many tokens, unless it says otherwise. */
export const CALL = { input: 1000, output: 50 };

export interface Request {
  model: string;
  /** The names of the tools on offer. */
  tools: string[];
  /** The whole conversation, with the system prompt. */
  text: string;
}

/** Words, a tool call, an HTTP error, or no answer at all. */
export type Reply =
  | string
  | { say: string; input: number }
  | { name: string; args: object }
  | { status: number; message: string }
  | { hang: true };
export type Step = Reply | ((request: Request) => Reply | Promise<Reply>);

let calls = 0;

function responseOf(reply: Reply) {
  if (typeof reply === 'string') return responseOf({ say: reply, input: CALL.input });
  if ('hang' in reply) return new Promise(() => {});
  if ('status' in reply) return { status: reply.status, error: { message: reply.message } };
  const [input, output] = ['input' in reply ? reply.input : CALL.input, CALL.output];
  const usage = {
    ...{ prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
    ...{ input_tokens: input, output_tokens: output },
    ...{ promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
  };
  if ('say' in reply) return { content: reply.say, usage };
  return { toolCalls: [{ id: `call_${++calls}`, name: reply.name, arguments: JSON.stringify(reply.args) }], usage };
}

/** Codex wants an MCP call's namespace in a field of its own, which aimock can't write. */
async function namespacing(target: string) {
  const server = createServer(async (request, response) => {
    try {
      const body = request.method === 'POST' ? await read(request) : undefined;
      const headers = { 'content-type': 'application/json' };
      const answer = await fetch(target + request.url, { method: request.method, headers, body });
      const text = (await answer.text()).replaceAll('"name":"mcp__crew.', '"namespace":"mcp__crew","name":"');
      response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? '' }).end(text);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A model that speaks all four wire APIs. `decide` answers each request that offers tools; the rest, which ask for
 * a title or a summary, get a few words.
 */
export async function startModel(decide: (request: Request) => Step) {
  const mock = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 1000, logLevel: 'silent' });
  const requests: Request[] = [];
  mock.addFixture({
    match: { predicate: () => true },
    response: async ({ model, tools = [], messages }) => {
      if (tools.length === 0) return responseOf({ say: 'A few words.', input: 0 });
      const request = { model, tools: tools.map((tool) => tool.function.name), text: JSON.stringify(messages) };
      requests.push(request);
      const step = decide(request);
      return responseOf(typeof step === 'function' ? await step(request) : step);
    },
  });
  const url = await namespacing(await mock.start());
  onTestFinished(() => void mock.stop());
  return { url, requests };
}
