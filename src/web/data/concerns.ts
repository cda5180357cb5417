import { type Concern, concernsOf } from '../../views/summary.ts';
import { useFleet } from './fleet.ts';
import { usePrefs } from './prefs.ts';

const MOST_DISMISSED = 100;

/** Why a person is wanted, less what they have dismissed or archived. */
export function useConcerns(): Concern[] {
  const { runs, projects } = useFleet();
  const dismissed = usePrefs((prefs) => prefs.dismissed);
  const current = runs.filter((run) => !projects.some(({ dir, archived }) => archived && dir === run.project));
  return concernsOf(current).filter(({ ending }) => !ending || !dismissed.includes(ending));
}

export const dismissEnding = (ending: string) =>
  usePrefs.setState(({ dismissed }) => ({ dismissed: [ending, ...dismissed].slice(0, MOST_DISMISSED) }));
