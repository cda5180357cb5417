import type { McpServer } from '@agentclientprotocol/sdk/unstable';
import { deepmerge } from 'deepmerge-ts';
import which from 'which';
import { ProviderFault } from '../../core/base/errors.ts';
import { isRefusal } from '../../core/base/outcomes.ts';
import type { ToolServer } from '../../protocol/tool-servers.ts';
import type { AgentSpec } from '../agent.ts';
import { faultOf } from '../faults.ts';
import { valueAt, withValueAt } from '../message-patterns.ts';
import type { AgentConnection } from './connection.ts';
import type { AcceptedContent } from './content.ts';
import { type SessionInfo, sessionInfoSchema } from './messages.ts';

export interface OpenedSession {
  id: string;
  reloaded: boolean;
  systemPrompt: boolean;
  accepted: AcceptedContent;
  info: SessionInfo;
}

const pairs = (values: Record<string, string>) => Object.entries(values).map(([name, value]) => ({ name, value }));

/**
 * Converts a user's MCP server to ACP's form. ACP requires an absolute command, so it is looked up here, on the machine
 * where the agent runs.
 */
function toAcpServer(
  { name, command = '', args, env, url, headers }: ToolServer,
  inherited: AgentSpec['env'],
): McpServer {
  if (url) return { type: 'http', name, url, headers: pairs(headers) };
  const path = env.PATH ?? inherited.PATH ?? inherited.Path;
  const found = which.sync(command, { nothrow: true, path, pathExt: inherited.PATHEXT });
  return { name, command: found ?? command, args, env: pairs(env) };
}

const spendingCapOf = ({ provider: { spendingCap }, capUsd }: AgentSpec): object =>
  spendingCap && capUsd !== undefined ? { _meta: withValueAt(spendingCap, capUsd) } : {};

/** The requests that continue an earlier session, in order of preference. */
const RELOAD_METHODS = [
  { method: 'session/resume', capability: 'sessionCapabilities.resume' },
  { method: 'session/load', capability: 'loadSession' },
];

/** Tries each method in turn. Returns undefined if the agent refuses them all. */
async function reloadSession(
  connection: AgentConnection,
  methods: string[],
  request: object,
): Promise<SessionInfo | undefined> {
  for (const method of methods) {
    try {
      return sessionInfoSchema.parse(await connection.agent.request(method, request));
    } catch (error) {
      // If the agent has ended or its provider is in trouble, the session may be intact, so it is not given up.
      const { reason } = faultOf(error);
      if (connection.cause !== undefined || reason === 'unavailable' || reason === 'account') throw error;
    }
  }
  return undefined;
}

/**
 * Continues the session in `spec.resume` if possible, and otherwise opens a new one. If the agent takes a system
 * prompt, `toolNote` is appended to the instructions in it.
 */
export async function openSession(
  connection: AgentConnection,
  spec: AgentSpec,
  toolNote: string,
): Promise<OpenedSession> {
  const { provider, crew, cwd, resume, servers = [] } = spec;
  const { agentCapabilities } = await connection.initialize();
  const supports = (path: string) => Boolean(valueAt(agentCapabilities, path));
  const accepted = {
    image: supports('promptCapabilities.image'),
    embeddedContext: supports('promptCapabilities.embeddedContext'),
  };

  const headers = [{ name: 'Authorization', value: `Bearer ${crew.token}` }];
  const server: McpServer = { type: 'http', name: 'crew', url: crew.url, headers };
  // The capability is checked too, because an older version of the CLI would silently ignore the field.
  const systemPrompt = provider.systemPrompt === true && supports('sessionCapabilities.systemPrompt');
  const text = `${spec.instructions}\n\n${toolNote}`.trim();
  const fields = {
    cwd,
    mcpServers: [
      ...(provider.textCommands && !supports('mcpCapabilities.http') ? [] : [server]),
      ...servers.map((own) => toAcpServer(own, spec.env)),
    ],
    ...spendingCapOf(spec),
    ...(systemPrompt && { systemPrompt: { mode: 'append', content: [{ type: 'text' as const, text }] } }),
  };
  const request = provider.sessionMeta ? deepmerge(fields, { _meta: provider.sessionMeta }) : fields;

  if (resume) {
    const methods = RELOAD_METHODS.filter(({ capability }) => supports(capability)).map(({ method }) => method);
    const info = await reloadSession(connection, methods, { ...request, sessionId: resume.sessionId });
    if (info) return { id: resume.sessionId, reloaded: true, systemPrompt, accepted, info };
  }
  const info = sessionInfoSchema.parse(await connection.agent.request('session/new', request));
  if (info.sessionId === undefined) throw new Error('it gave no session id');
  return { id: info.sessionId, reloaded: false, systemPrompt, accepted, info };
}

/** Ends an agent that failed to start, and gives the error to throw. */
export async function startFailure(connection: AgentConnection, name: string, error: unknown): Promise<Error> {
  const { cause } = connection;
  await connection.end('failed to start');
  const { reason, detail } = faultOf(cause === undefined ? error : new Error(cause));
  const message = cause ?? `${name} could not open a session: ${detail}`;
  return isRefusal(reason) ? new ProviderFault(reason, message) : new Error(message);
}
