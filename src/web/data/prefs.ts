import { create } from 'zustand';
import { persist } from 'zustand/middleware';

/** What this browser remembers. */
interface Prefs {
  theme: 'system' | 'light' | 'dark';
  tab: string;
  taskView: string;
  /** Folders of projects, the latest first. */
  recent: string[];
  /** When the user last had the app in view. */
  seenAt: number;
  /** Endings of runs that no longer colour the attention bar. */
  dismissed: string[];
  notify: boolean;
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
      seenAt: Date.now(),
      dismissed: [],
      notify: false,
      panels: [],
      hiddenPanels: [],
    }),
    { name: 'flightdeck' },
  ),
);

export const visit = (dir: string) =>
  usePrefs.setState(({ recent }) => ({ recent: [...new Set([dir, ...recent])].slice(0, 20) }));
