import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server as HttpServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import {
  createMcpHandler,
  isLegacyRequest,
  type jsonSchemaValidator,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { log } from '../log/log.ts';
import { excessInValue } from '../protocol/json-limits.ts';
import type { AgentLink, CrewTool } from './host.ts';

const BODY_LIMIT = { maxRequestBodySize: 4 * 1024 * 1024 };

/** One agent that may call the server. */
interface Caller {
  tools: CrewTool[];
  call: AgentLink['call'];
}

/** The SDK needs a validator only for elicitation, which we don't use. Its default builds an Ajv for every request. */
const NO_VALIDATOR: jsonSchemaValidator = {
  getValidator: () => () => ({ valid: false, data: undefined, errorMessage: 'The crew server elicits nothing.' }),
};

function serverFor({ tools, call }: Caller): Server {
  const server = new Server(
    { name: 'crew', version: '1' },
    { capabilities: { tools: {} }, jsonSchemaValidator: NO_VALIDATOR },
  );
  // Without this mark, Claude hides the tools behind a search.
  const listed = tools.map((tool) => ({ ...tool, _meta: { 'anthropic/alwaysLoad': true } }));
  server.setRequestHandler('tools/list', () => ({ tools: listed }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    const excess = excessInValue(params.arguments);
    const { ok, text } = excess
      ? { ok: false, text: `The JSON of this call ${excess}. Nothing was done.` }
      : await call(params.name, params.arguments);
    return { isError: !ok, content: [{ type: 'text', text }] };
  });
  return server;
}

/** Serves a client from before MCP 2026-07-28. The SDK's own fallback would answer with a stream, not with plain JSON. */
async function serveOlderClient(caller: Caller, request: Request): Promise<Response> {
  const server = serverFor(caller);
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true, ...BODY_LIMIT });
  await server.connect(transport);
  return transport.handleRequest(request).finally(() => server.close());
}

/** The `crew` MCP server, on loopback. It keeps no sessions: a token alone says which agent is calling. */
export class CrewEndpoint {
  readonly #http: HttpServer;
  readonly #callers = new Map<string, Caller>();

  static async open(): Promise<CrewEndpoint> {
    const endpoint = new CrewEndpoint();
    await once(endpoint.#http.listen(0, '127.0.0.1'), 'listening');
    return endpoint;
  }

  private constructor() {
    const listener = getRequestListener((request) => this.#serve(request), {
      overrideGlobalObjects: false,
      errorHandler(error) {
        log.error('crew request failed', error);
        return new Response(null, { status: 500 });
      },
    });
    this.#http = createServer(listener);
    // A connection closed just as an agent reuses it would lose that call.
    this.#http.keepAliveTimeout = 0;
  }

  /** Returns the address and token with which that agent calls the server. */
  register(caller: Caller): { url: string; token: string; revoke(): void } {
    const token = randomBytes(32).toString('base64url');
    this.#callers.set(token, caller);
    return { url: `${this.#origin}/mcp`, token, revoke: () => this.#callers.delete(token) };
  }

  async close(): Promise<void> {
    this.#http.close().closeAllConnections();
    await once(this.#http, 'close');
  }

  get #origin(): string {
    return `http://127.0.0.1:${(this.#http.address() as AddressInfo).port}`;
  }

  async #serve(request: Request): Promise<Response> {
    const caller = this.#callers.get(request.headers.get('authorization')?.replace(/^Bearer +/i, '') ?? '');
    if (!caller) return new Response(null, { status: 401 });
    // The protocol has servers refuse requests from web pages of other origins.
    if (request.headers.has('origin') && request.headers.get('origin') !== this.#origin)
      return new Response(null, { status: 403 });
    if (request.method !== 'POST') return new Response(null, { status: 405, headers: { allow: 'POST' } });
    if (await isLegacyRequest(request, undefined, BODY_LIMIT)) return serveOlderClient(caller, request);
    return createMcpHandler(() => serverFor(caller), { legacy: 'reject', ...BODY_LIMIT }).fetch(request);
  }
}
