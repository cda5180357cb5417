import type { Run } from '../../core/state/run.ts';
import { note } from '../output.ts';

/** Shows a run while it goes on. */
export interface View {
  /** `news` holds one line for each thing that has happened since the last call. */
  show(run: Run, news: string[]): void;
  close(): Promise<void>;
}

export const plainView = (): View => ({
  show(_, news) {
    for (const line of news) note(line);
  },
  close: async () => {},
});
