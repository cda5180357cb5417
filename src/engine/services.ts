import type { Host } from '../host/host.ts';
import type { Processes } from '../processes/processes.ts';
import type { Journal } from '../store/journal.ts';
import type { Transcripts } from '../store/transcripts.ts';

/** What all runs of one owner share. */
export interface Services {
  stateDir: string;
  env: NodeJS.ProcessEnv;
  journal: Journal;
  transcripts: Transcripts;
  host: Host;
  /** For what the engine runs itself: only it makes and lands merge candidates. */
  processes: Processes;
}
