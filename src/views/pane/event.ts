import type { Ending, LogLine, Metrics, PermissionCheck } from './state.ts';

/**
 * Something that happened, in terms that the pane understands. `flightdeck watch` makes these from a run's journal, and
 * the mod from Claude Code's hooks. An event without an `agentId` is about the main agent.
 */
export type PaneEvent =
  | ({ is: 'metrics' } & Metrics)
  | { is: 'compacted' }
  /** A turn of the main agent starts. If it `continues` the last turn, it adds to that turn's receipt. */
  | { is: 'turn'; continues?: boolean }
  | {
      is: 'spawn';
      agentId: string;
      name: string;
      type: string;
      task: string;
      model?: string;
      architect: boolean;
      inline?: boolean;
    }
  /** A request is sent to a model. */
  | { is: 'request'; agentId?: string; model?: string; effort?: string }
  | { is: 'usage'; agentId?: string; context?: number; output?: number; estimated?: boolean; maxTokens?: boolean }
  | { is: 'end'; agentId?: string; ending: Ending; words?: string }
  /** A permission check is made, or a known one gets a new verdict. */
  | ({ is: 'check' } & Omit<PermissionCheck, 'at'>)
  /** Settles the permission check with this id. It is ignored unless that check is pending. */
  | { is: 'answer'; id: string; allowed: boolean }
  /**
   * A tool call has ended. `id` names its permission check. With `step`, the call counts as one of the agent's steps,
   * which is for callers that can't see model requests.
   */
  | { is: 'tool'; agentId?: string; id?: string; what: string; edit: boolean; failed: boolean; step?: boolean }
  | ({ is: 'note'; error?: boolean } & LogLine);

export type PaneEventOf<Is extends PaneEvent['is']> = Extract<PaneEvent, { is: Is }>;
