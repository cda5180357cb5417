import { createContext, use } from 'react';
import type { Oversight } from '../../core/base/settings.ts';
import type { Run } from '../../core/state/run.ts';
import type { History } from '../../views/history.ts';
import type { Report } from '../../views/report.ts';
import type { LiveRun } from '../data/live-run.ts';

/** The run as every tab shows it: live, or as it was at the moment of the replay. */
export interface RunView {
  run: Run;
  report: Report;
  history: History;
  /** The time that is shown: the present, the replay's moment, or the last event of a run that nobody drives. */
  now: number;
  level: Oversight;
  replaying: boolean;
  /** The server can't be reached, so nothing can be asked of the run. */
  isOffline: boolean;
  liveRun: LiveRun;
  /** Sends a crew command. If it is refused, the user is shown why and the result is undefined. */
  sendCommand(name: string, args?: object): Promise<{ text: string } | undefined>;
}

export const RunContext = createContext<RunView | undefined>(undefined);

export function useRun(): RunView {
  const view = use(RunContext);
  if (!view) throw new Error('useRun must be called inside the page of a run.');
  return view;
}
