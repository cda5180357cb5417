import type { ModelRequest } from '../core/base/models.ts';
import type { Session, TurnEnd, Usage } from '../core/base/outcomes.ts';
import type { PermissionMode } from '../core/base/settings.ts';
import type { PermissionRequest } from '../permissions/request.ts';
import type { Provider } from '../protocol/provider.ts';
import type { ToolServer } from '../protocol/tool-servers.ts';
import type { TranscriptPiece } from '../protocol/transcript.ts';

export interface AgentSpec {
  provider: Provider;
  cwd: string;
  /** The whole environment, before the provider's own `env` is laid over it. */
  env: Record<string, string>;
  /** The role's instructions, for providers that take a system prompt. */
  instructions: string;
  /** The crew's MCP server. Requests for permission to use its tools are granted without asking. */
  crew: { url: string; token: string; tools: string[] };
  /** The user's own, for this role. */
  servers?: ToolServer[];
  /** The session to reload. If that fails, a new one is opened and `Session.reloaded` is false. */
  resume?: { sessionId: string; costCounter?: number };
  silenceMs: number;
  /** In order of preference. The first that the provider lists is used. */
  models: ModelRequest[];
  /** Picks the provider's own mode. Whatever the provider asks is passed to the listener in every mode. */
  permissionMode: PermissionMode;
  /** False for an agent that must not edit. */
  edits: boolean;
}

export interface Prompt {
  text: string;
  meta: { runId: string; agentId: string; role: string; taskId?: string; attempt?: number };
}

/** Hears a live agent, between turns too. History replayed by a reloaded session is never passed on. */
export interface AgentListener {
  piece(piece: TranscriptPiece): void;
  usage(usage: Usage): void;
  /** True allows. `signal` aborts once the answer is no longer wanted. */
  permission(request: PermissionRequest, signal: AbortSignal): Promise<boolean>;
  /** The agent is gone, with all its processes, outside a turn and without having been stopped. */
  lost(detail: string): void;
}

export interface LiveAgent {
  readonly session: Session;
  /** One at a time. Calls `sent` once the prompt has been handed to the agent. Never rejects. */
  prompt(prompt: Prompt, sent: () => void): Promise<TurnEnd>;
  /** Changes model and effort between turns. With no match, nothing changes and the session says so. */
  choose(models: ModelRequest[]): Promise<Session>;
  /** Asks the turn in flight to end. An agent that ignores this is stopped, and its turn is `lost`. */
  cancel(): void;
  /** Ends the agent and all it started, within ten seconds. A turn in flight ends as `cancelled`. */
  stop(): Promise<void>;
}
