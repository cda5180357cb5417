import { createContext, use } from 'react';
import type { Oversight } from '../../core/base/settings.ts';
import type { Run } from '../../core/state/run.ts';
import type { History } from '../../views/chronicle.ts';
import type { Report } from '../../views/report.ts';
import type { Feed } from '../data/feed.ts';

/** The run as every tab shows it: live, or as it was at the moment of the replay. */
export interface RunView {
  run: Run;
  report: Report;
  history: History;
  /** For a run that has ended, when it did. */
  now: number;
  level: Oversight;
  replaying: boolean;
  feed: Feed;
  /** Runs a crew command. Gives nothing if it was refused, which the user has been shown. */
  order(name: string, args?: object): Promise<{ text: string } | undefined>;
}

export const RunContext = createContext<RunView | undefined>(undefined);

export function useRun(): RunView {
  const view = use(RunContext);
  if (!view) throw new Error('This belongs inside the page of a run.');
  return view;
}
