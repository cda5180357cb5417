import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { text as read } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';

/** Every reply reports this many tokens. */
export const CALL = { input: 1000, output: 50 };

/** How OpenAI's API refuses a conversation that has outgrown the context. */
export const TOO_LONG = {
  status: 400,
  message: "This model's maximum context length is 128000 tokens.",
  error: { code: 'context_length_exceeded' },
};

interface Request {
  model: string;
  /** The names of the tools on offer. */
  tools: string[];
  /** The whole conversation, with the system prompt. */
  text: string;
}

/** An HTTP error. `error` holds more fields of the error in its body, such as `code`. */
interface Refusal {
  status: number;
  message: string;
  error?: object;
  headers?: Record<string, string>;
  /** The connection is closed instead. */
  drop?: true;
}

/** Words, a tool call, an HTTP error, or no answer at all. */
type Reply = string | { name: string; args: object } | Refusal | { hang: true };
export type Step = Reply | ((request: Request) => Reply | Promise<Reply>);

const ERRORS = { 400: 'invalid_request_error', 401: 'authentication_error', 429: 'rate_limit_error', 500: 'api_error' };
/** Asks for retries with no pause, so that a CLI that heeds it soon gives up. */
const HURRY = { 'retry-after': '0', 'retry-after-ms': '1' };

let calls = 0;

function responseOf(reply: Reply, { input, output } = CALL) {
  const usage = {
    ...{ prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
    ...{ input_tokens: input, output_tokens: output },
    ...{ promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
  };
  if (typeof reply === 'string') return { content: reply, usage };
  if ('hang' in reply) return new Promise(() => {});
  // aimock writes only its own fields, so the refusal travels to the proxy as the message.
  if ('status' in reply) return { status: reply.status, error: { message: JSON.stringify(reply) } };
  return { toolCalls: [{ id: `call_${++calls}`, name: reply.name, arguments: JSON.stringify(reply.args) }], usage };
}

/** Codex offers tools to its newer models as an item of the input, where aimock does not look. */
function withToolsOnTop(body: string): string {
  const request = JSON.parse(body);
  const offers = request.input?.filter?.((item) => item.type === 'additional_tools') ?? [];
  // Its request for a title offers them too, but is no part of the script.
  if (offers.length === 0 || body.includes('focus only on creating a title')) return body;
  const tools = offers.flatMap((offer) => offer.tools).flatMap((tool) => tool.tools ?? [tool]);
  return JSON.stringify({ ...request, tools: tools.map(({ name }) => ({ type: 'function', name })) });
}

/** Codex wants an MCP call's namespace in a field of its own, and a script as a custom call. aimock writes neither. */
function inCodexForm(stream: string): string {
  const named = stream.replaceAll('"name":"mcp__crew.', '"namespace":"mcp__crew","name":"');
  return named.replace(/^data: (.*"name":"exec".*)$/gm, (_, json) => {
    const event = JSON.parse(json, (_key, item) => {
      if (item?.type !== 'function_call') return item;
      return { ...item, type: 'custom_tool_call', input: item.arguments && JSON.parse(item.arguments).script };
    });
    return `data: ${JSON.stringify(event)}`;
  });
}

/** aimock reports no cache. Anthropic counts cached tokens apart from the input, and the others as a part of it. */
function withCache(stream: string, path: string, cached: number): string {
  const forms = {
    input_tokens: path.includes('/messages')
      ? { input_tokens: CALL.input - cached, cache_read_input_tokens: cached }
      : { input_tokens: CALL.input, input_tokens_details: { cached_tokens: cached } },
    prompt_tokens: { prompt_tokens: CALL.input, prompt_tokens_details: { cached_tokens: cached } },
    promptTokenCount: { promptTokenCount: CALL.input, cachedContentTokenCount: cached },
  };
  const count = new RegExp(`"(${Object.keys(forms).join('|')})":${CALL.input}`, 'g');
  return stream.replace(count, (_, key) => JSON.stringify(forms[key]).slice(1, -1));
}

function refuse(response: ServerResponse, { status, message, error, headers, drop }: Refusal): void {
  if (drop) return void response.destroy();
  response.writeHead(status, { ...HURRY, 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ type: 'error', error: { message, type: ERRORS[status], ...error } }));
}

async function startProxy(target: string, cache: { tokens: number; thinking: number }, bodies: string[]) {
  const server = createServer(async (request, response) => {
    try {
      const body = request.method === 'POST' ? withToolsOnTop(await read(request)) : undefined;
      if (body) bodies.push(body);
      const headers = { 'content-type': 'application/json' };
      const answer = await fetch(target + request.url, { method: request.method, headers, body });
      const counted = withCache(inCodexForm(await answer.text()), request.url, cache.tokens);
      const text = counted.replaceAll('"candidatesTokenCount"', `"thoughtsTokenCount":${cache.thinking},$&`);
      const refusal = answer.ok ? undefined : /^\{"status".*/.exec(JSON.parse(text).error?.message)?.[0];
      if (refusal) return refuse(response, JSON.parse(refusal));
      response.writeHead(answer.status, { ...HURRY, 'content-type': answer.headers.get('content-type') ?? '' });
      response.end(text);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/**
 * A model that speaks all four wire APIs. `decide` answers each request that offers tools; the rest, which ask for
 * a title or a summary, get a few words that use no tokens.
 */
export async function startModel(decide: (request: Request) => Step) {
  const mock = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 1000, logLevel: 'silent' });
  const requests: Request[] = [];
  mock.addFixture({
    match: { predicate: () => true },
    response: async ({ model, tools = [], messages }) => {
      if (tools.length === 0) return responseOf('A few words.', { input: 0, output: 0 });
      const request = { model, tools: tools.map((tool) => tool.function.name), text: JSON.stringify(messages) };
      requests.push(request);
      const step = decide(request);
      return responseOf(typeof step === 'function' ? await step(request) : step);
    },
  });
  /** How much of each request's input is reported as read from the cache, and how much Gemini's model thinks. */
  const cache = { tokens: 0, thinking: 0 };
  /** Each request as it came, since aimock leaves out what is not text. */
  const bodies: string[] = [];
  const proxy = await startProxy(await mock.start(), cache, bodies);
  function close() {
    proxy.close().closeAllConnections();
    // Not awaited: it waits for the requests that were told to hang.
    void mock.stop();
  }
  return { url: `http://127.0.0.1:${proxy.address().port}`, requests, bodies, cache, close };
}
