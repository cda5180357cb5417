import type { McpServer } from '@agentclientprotocol/sdk/unstable';
import which from 'which';
import { ProviderFault } from '../../core/base/errors.ts';
import type { ToolServer } from '../../protocol/tool-servers.ts';
import type { AgentSpec } from '../agent.ts';
import { faultOf } from '../faults.ts';
import { valueAt } from '../signs.ts';
import { type Offer, offerSchema } from './messages.ts';
import type { Peer } from './peer.ts';

export interface Opened {
  id: string;
  reloaded: boolean;
  systemPrompt: boolean;
  offer: Offer;
}

const pairs = (values: Record<string, string>) => Object.entries(values).map(([name, value]) => ({ name, value }));

/** ACP asks for an absolute command, which only the agent's own machine can give. */
function offered({ name, command = '', args, env, url, headers }: ToolServer, inherited: AgentSpec['env']): McpServer {
  if (url) return { type: 'http', name, url, headers: pairs(headers) };
  const path = env.PATH ?? inherited.PATH ?? inherited.Path;
  const found = which.sync(command, { nothrow: true, path, pathExt: inherited.PATHEXT });
  return { name, command: found ?? command, args, env: pairs(env) };
}

/** Resumes, else loads, else opens a new session. `toolNote` follows the instructions in a system prompt. */
export async function openSession(peer: Peer, spec: AgentSpec, toolNote: string): Promise<Opened> {
  const { provider, crew, cwd, resume, servers = [] } = spec;
  const { agentCapabilities } = await peer.initialize();
  const can = (path: string) => Boolean(valueAt(agentCapabilities, path));

  const headers = [{ name: 'Authorization', value: `Bearer ${crew.token}` }];
  const server: McpServer = { type: 'http', name: 'crew', url: crew.url, headers };
  // An older version of the CLI would drop the field without a word.
  const systemPrompt = provider.systemPrompt === true && can('sessionCapabilities.systemPrompt');
  const text = `${spec.instructions}\n\n${toolNote}`.trim();
  const request = {
    cwd,
    mcpServers: [
      ...(provider.textCommands && !can('mcpCapabilities.http') ? [] : [server]),
      ...servers.map((own) => offered(own, spec.env)),
    ],
    ...(systemPrompt && { systemPrompt: { mode: 'append', content: [{ type: 'text' as const, text }] } }),
  };

  const ways = [can('sessionCapabilities.resume') && 'session/resume', can('loadSession') && 'session/load'];
  for (const method of ways) {
    if (!method || !resume) continue;
    try {
      const offer = offerSchema.parse(await peer.agent.request(method, { ...request, sessionId: resume.sessionId }));
      return { id: resume.sessionId, reloaded: true, systemPrompt, offer };
    } catch (error) {
      // The session may be whole, and worth waiting for.
      if (peer.cause !== undefined || faultOf(error).reason === 'unavailable') throw error;
    }
  }
  const offer = offerSchema.parse(await peer.agent.request('session/new', request));
  if (offer.sessionId === undefined) throw new Error('it gave no session id');
  return { id: offer.sessionId, reloaded: false, systemPrompt, offer };
}

/** Ends an agent that failed to start, and gives the error to throw. */
export async function startFailure(peer: Peer, name: string, error: unknown): Promise<Error> {
  const { cause } = peer;
  await peer.end('failed to start');
  const { reason, detail } = faultOf(cause === undefined ? error : new Error(cause));
  const message = cause ?? `${name} could not open a session: ${detail}`;
  return reason === 'error' ? new Error(message) : new ProviderFault(reason, message);
}
