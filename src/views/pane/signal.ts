import type { Check, Ending, Gauges, Note } from './state.ts';

/** What a home tells the pane. Without an `agentId`, it is about the main agent. */
export type Signal =
  | ({ is: 'gauges' } & Gauges)
  | { is: 'compacted' }
  /** A turn that `continues` the last one shares its receipt. */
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
  | { is: 'request'; agentId?: string; model?: string; effort?: string }
  | { is: 'usage'; agentId?: string; context?: number; output?: number; estimated?: boolean; maxTokens?: boolean }
  | { is: 'end'; agentId?: string; ending: Ending; words?: string }
  | ({ is: 'check' } & Omit<Check, 'at'>)
  /** Settles a check, if it is pending. */
  | { is: 'answer'; id: string; allowed: boolean }
  /** A call that is over. `id` is that of its check; `step` counts it where model requests can't be seen. */
  | { is: 'tool'; agentId?: string; id?: string; what: string; edit: boolean; failed: boolean; step?: boolean }
  | ({ is: 'note'; error?: boolean } & Note);

export type SignalOf<Is extends Signal['is']> = Extract<Signal, { is: Is }>;
