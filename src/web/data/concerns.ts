import { type Concern, concernsOf } from '../../views/summary.ts';
import { usePrefs } from './prefs.ts';
import { useUnarchivedRuns } from './summaries.ts';

const MAX_DISMISSED = 100;

/** The things that need the user's attention, except dismissed ones and those of archived projects' past runs. */
export function useConcerns(): Concern[] {
  const runs = useUnarchivedRuns();
  const dismissed = usePrefs((prefs) => prefs.dismissed);
  return concernsOf(runs).filter(({ ending }) => !ending || !dismissed.includes(ending));
}

export const dismissEnding = (ending: string) =>
  usePrefs.setState(({ dismissed }) => ({ dismissed: [ending, ...dismissed].slice(0, MAX_DISMISSED) }));
