import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { Prompt } from '../agents/agent.ts';
import type { ProviderFault } from '../core/base/errors.ts';
import type { ModelRequest } from '../core/base/models.ts';
import type { Usage } from '../core/base/outcomes.ts';
import type { Checkout, CheckRequest, CommitRequest, HookRequest, Launch, Place, Scope, Setup } from '../host/host.ts';
import type { Policy } from '../permissions/policy.ts';
import type { PermissionRequest } from '../permissions/request.ts';
import type { Provider } from '../protocol/provider.ts';
import type { TranscriptPiece } from '../protocol/transcript.ts';
import type { BranchUpdates } from './branches.ts';
import type { LocalFiles } from './local-files.ts';

/** The server and its workers must run the same version, which is why only heartbeats are validated. */
export const VERSION: string = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')).version;

export const HEARTBEAT_MS = 1000;

/** The subject of a worker's heartbeat, a request that renews its lease. */
export const HEARTBEAT_SUBJECT = 'flightdeck.beat';
/** A starting server publishes to this subject, and every worker then sends a heartbeat at once. */
export const DISCOVERY_SUBJECT = 'flightdeck.roll-call';
/** Only a server answers requests on this subject, which is how a second server detects the first. */
export const SERVER_SUBJECT = 'flightdeck.server';

export const heartbeatSchema = z.object({
  /** The worker's id, which is new for each lease. */
  id: z.string().regex(/^\w{1,40}$/),
  name: z.string().max(100),
  slots: z.int().min(1).max(200),
  draining: z.boolean(),
  /** Why the sandbox does not work on the worker, with the cure. */
  sandboxProblem: z.string().max(2000).optional(),
  /** The providers that the worker offers, with their commands and environments left empty. */
  providers: z.array(z.custom<Provider>((value) => z.object({ id: z.string() }).safeParse(value).success)).max(100),
  /** The runs that the worker has worktrees for. The value says whether any agent of that run has a process. */
  runs: z.record(z.string(), z.boolean()),
});
export type Heartbeat = z.infer<typeof heartbeatSchema>;

/** The server's reply to a heartbeat. */
export type LeaseReply = { lease: 'renewed' | 'lost' | 'released' } | { lease: 'refused'; why: string };

/** A method of `Host`, with its arguments. */
export type Call =
  /** `tip` is where the server has the task's branch. */
  | { method: 'prepare'; checkout: Checkout; setup: Setup; tip?: string }
  | { method: 'commit'; request: CommitRequest }
  | { method: 'checkpoint'; message: string; scope: Scope }
  | { method: 'hook'; request: HookRequest }
  | { method: 'save'; release: boolean }
  | { method: 'check'; request: CheckRequest }
  | { method: 'judge'; request: PermissionRequest; policy: Policy }
  | { method: 'launch'; launch: Omit<Launch, 'provider'>; provider: string }
  | { method: 'prompt'; prompt: Prompt }
  | { method: 'choose'; models: ModelRequest[] }
  | { method: 'remove' | 'cancel' | 'halt' };

/** From the server to one worker. */
export type Order =
  /** `kit` holds the user's local files, and is left out if the worker already has them. */
  | { kind: 'call'; id: string; place: Place; call: Call; kit?: LocalFiles }
  | { kind: 'inventory'; id: string; runId: string }
  | { kind: 'abort'; id: string }
  | { kind: 'answer'; id: string; value?: unknown; error?: string }
  /** The run is driven again, so its open questions must be asked again. */
  | { kind: 'attach'; runId: string }
  /** Ends the agents of a run that is no longer driven. If the run is `over`, its worktrees are removed too. */
  | { kind: 'dismiss'; runId: string; over: boolean };

/** A request from a worker to the server, which replies with an `answer` order. */
export type Question =
  | { kind: 'tool'; agent: string; tool: string; args: unknown }
  | { kind: 'permission'; agent: string; request: PermissionRequest }
  | { kind: 'attachment'; id: string }
  | { kind: 'fetch'; wants: string[]; haves: string[] };

export interface Result {
  kind: 'result';
  id: string;
  value?: unknown;
  error?: { message: string; fault?: ProviderFault['kind'] };
  /** The task branches that the call moved. */
  shipment?: BranchUpdates;
  /** The end of the log file that the failure in `value` names. */
  log?: string;
}

/** From a worker to the server, about one run. */
export type Report =
  | Result
  | { kind: 'sent'; id: string }
  | { kind: 'piece'; agent: string; piece: TranscriptPiece }
  | { kind: 'usage'; agent: string; usage: Usage }
  | { kind: 'lost'; agent: string; detail: string }
  | { kind: 'question'; id: string; question: Question; again?: boolean }
  | { kind: 'withdrawn'; id: string };
