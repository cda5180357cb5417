import { create } from 'zustand';
import { persist } from 'zustand/middleware';

const ENTRY = 'flightdeck';

/** Preferences that are kept in this browser's local storage. */
interface Prefs {
  theme: 'system' | 'light' | 'dark';
  tab: string;
  taskView: string;
  /** Folders of projects, the latest first. */
  recent: string[];
  /** The `ending` of each concern that the user has dismissed. */
  dismissed: string[];
  notify: boolean;
  /** The titles of the control tab's panels, in the order that the user gave them. */
  panels: string[];
  hiddenPanels: string[];
}

export const usePrefs = create<Prefs>()(
  persist<Prefs>(
    () => ({
      theme: 'system',
      tab: 'control',
      taskView: 'graph',
      recent: [],
      dismissed: [],
      notify: false,
      panels: [],
      hiddenPanels: [],
    }),
    { name: ENTRY },
  ),
);

// All preferences are stored as one entry, so a tab with an old copy would undo what another has changed.
window.addEventListener('storage', ({ key }) => key === ENTRY && usePrefs.persist.rehydrate());

export const forgetVisits = (dir: string) =>
  usePrefs.setState(({ recent }) => ({ recent: recent.filter((other) => other !== dir) }));

export const rememberVisit = (dir: string) =>
  usePrefs.setState(({ recent }) => ({ recent: [...new Set([dir, ...recent])].slice(0, 20) }));
