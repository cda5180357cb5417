import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server as HttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { jsonSchemaValidator } from '@modelcontextprotocol/sdk/validation';
import { log } from '../log/log.ts';
import { excessInValue } from '../protocol/json-limits.ts';
import type { AgentLink, CrewTool } from './host.ts';

const BODY_BYTES = 4 * 1024 * 1024;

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
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listed }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const excess = excessInValue(params.arguments);
    const { ok, text } = excess
      ? { ok: false, text: `The JSON of this call ${excess}. Nothing was done.` }
      : await call(params.name, params.arguments);
    return { isError: !ok, content: [{ type: 'text', text }] };
  });
  return server;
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
    this.#http = createServer((request, response) =>
      this.#serve(request, response).catch((error) => {
        log.error('crew request failed', error);
        response.destroy();
      }),
    );
    // A connection closed just as an agent reuses it would lose that call.
    this.#http.keepAliveTimeout = 0;
  }

  /** Returns the address and token with which that agent calls the server. */
  register(caller: Caller): { url: string; token: string; revoke(): void } {
    const token = randomBytes(32).toString('base64url');
    this.#callers.set(token, caller);
    const { port } = this.#http.address() as AddressInfo;
    return { url: `http://127.0.0.1:${port}/mcp`, token, revoke: () => this.#callers.delete(token) };
  }

  async close(): Promise<void> {
    this.#http.close().closeAllConnections();
    await once(this.#http, 'close');
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const caller = this.#callers.get(request.headers.authorization?.replace(/^Bearer +/i, '') ?? '');
    if (!caller) return void response.writeHead(401).end();
    if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();
    const server = serverFor(caller);
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true, maxRequestBodySize: BODY_BYTES });
    response.on('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }
}
