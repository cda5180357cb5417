import type { Machine } from '../state/machines.ts';

/** What the rules may know of the world outside the run. */
export interface RuleContext {
  /** Has that time come? Asking about a later one is what sets the engine's timer. */
  reached(time: number): boolean;
  /** How many more agent processes may be started, over all runs. */
  room: number;
  /** Another run has an agent that waits for room. */
  othersWaiting: boolean;
  /** Where agents can run. Absent with no cluster, and for a run that stays on this machine. */
  machines?: Machine[];
}

/** For asking what would happen if we only waited. */
export const EVENTUALLY: RuleContext = { reached: () => true, room: 1, othersWaiting: false };
