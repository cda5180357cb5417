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
import type { Shipment } from './branches.ts';
import type { Kit } from './kit.ts';

/** Both ends must have the same, so only a heartbeat is validated. */
export const VERSION: string = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')).version;

export const BEAT_MS = 1000;

/** A worker's request, which renews its lease. */
export const BEAT = 'flightdeck.beat';
/** A server's call as it starts, at which workers beat at once. */
export const ROLL_CALL = 'flightdeck.roll-call';
/** A request that only a server answers. */
export const SERVER = 'flightdeck.server';

export const beatSchema = z.object({
  /** New for each lease. */
  id: z.string().regex(/^\w{1,40}$/),
  name: z.string().max(100),
  slots: z.int().min(1).max(200),
  draining: z.boolean(),
  /** How to talk to each, without its command or environment. */
  providers: z.array(z.custom<Provider>((value) => z.object({ id: z.string() }).safeParse(value).success)).max(100),
  /** The runs that it has worktrees for, and whether any agent of each has a process. */
  runs: z.record(z.string(), z.boolean()),
});
export type Beat = z.infer<typeof beatSchema>;

export type Verdict = { lease: 'renewed' | 'lost' | 'released' } | { lease: 'refused'; why: string };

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
  | { kind: 'call'; id: string; place: Place; call: Call; kit?: Kit }
  | { kind: 'inventory'; id: string; runId: string }
  | { kind: 'abort'; id: string }
  | { kind: 'answer'; id: string; value?: unknown; error?: string }
  /** The run is driven again, so its open questions must be asked again. */
  | { kind: 'attach'; runId: string }
  /** Ends the agents of a run that nothing drives. For one that is `over`, its worktrees go too. */
  | { kind: 'dismiss'; runId: string; over: boolean };

export type Question =
  | { kind: 'tool'; agent: string; tool: string; args: unknown }
  | { kind: 'permission'; agent: string; request: PermissionRequest }
  | { kind: 'fetch'; wants: string[]; haves: string[] };

export interface Result {
  kind: 'result';
  id: string;
  value?: unknown;
  error?: { message: string; fault?: ProviderFault['kind'] };
  shipment?: Shipment;
  /** The end of the log that the value's failure names. */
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
