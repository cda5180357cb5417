import type { Attachment } from '../core/base/attachments.ts';
import type { ModelRequest } from '../core/base/models.ts';
import type { Session, TurnEnd, Usage } from '../core/base/outcomes.ts';
import type { PermissionMode } from '../core/base/settings.ts';
import type { PermissionRequest } from '../permissions/request.ts';
import type { Spawn } from '../processes/processes.ts';
import type { Provider } from '../protocol/provider.ts';
import type { ToolServer } from '../protocol/tool-servers.ts';
import type { TranscriptPiece } from '../protocol/transcript.ts';

export interface AgentSpec {
  provider: Provider;
  cwd: string;
  /** The folder that holds the run's attachments, now or later. */
  attachmentsDir?: string;
  /** The whole environment of the process. The provider's own `env` is added to it. */
  env: Record<string, string>;
  /** Starts its processes in a sandbox. */
  sandbox?: Spawn;
  /** The role's instructions, for providers that take a system prompt. */
  instructions: string;
  /** What its model must know about this machine. It is sent together with the names of the crew's tools. */
  advice?: string;
  /** The crew's MCP server. Requests for permission to use its tools are granted without asking. */
  crew: { url: string; token: string; tools: string[] };
  /** The MCP servers that the user has configured for this role. */
  servers?: ToolServer[];
  /** The session to reload. If that fails, a new one is opened and `Session.reloaded` is false. */
  resume?: { sessionId: string; costCounter?: number };
  /** What is left of the run's budget. A provider that takes a cap is given it as the most that it may spend. */
  capUsd?: number;
  /** How long the agent may send nothing during a turn before it is stopped. */
  silenceMs: number;
  /** The requested models, in order of preference. The first that the provider lists is used. */
  models: ModelRequest[];
  /** Picks the provider's own mode. Whatever the provider asks is passed to the listener in every mode. */
  permissionMode: PermissionMode;
  /** False for an agent that must not edit. */
  edits: boolean;
}

/** `path` is how the prompt's text names the file, in double quotes. Until a host has replaced it, it is an address. */
export type PromptFile = Attachment & { path: string };

export interface Prompt {
  text: string;
  attachments?: PromptFile[];
  meta: { runId: string; agentId: string; role: string; taskId?: string; attempt?: number };
}

/**
 * Receives a live agent's output and requests, also between turns. History that a reloaded session replays is left out.
 */
export interface AgentListener {
  piece(piece: TranscriptPiece): void;
  usage(usage: Usage): void;
  /** Resolves to true to allow the request. `signal` aborts once the answer is no longer needed. */
  permission(request: PermissionRequest, signal: AbortSignal): Promise<boolean>;
  /** Called if the agent and all its processes end between turns without `stop` having been called. */
  lost(detail: string): void;
}

export interface LiveAgent {
  readonly session: Session;
  /**
   * Runs one turn; only one may run at a time. Calls `sent` once the prompt has been handed to the agent. Never
   * rejects.
   */
  prompt(prompt: Prompt, sent: () => void): Promise<TurnEnd>;
  /**
   * Changes the model and effort between turns. If none matches, nothing changes and the session has `unmatched` set.
   */
  choose(models: ModelRequest[]): Promise<Session>;
  /** Asks the turn in flight to end. An agent that ignores this is stopped, and its turn is `lost`. */
  cancel(): void;
  /** Ends the agent and all it started, within ten seconds. A turn in flight ends as `cancelled`. */
  stop(): Promise<void>;
}
