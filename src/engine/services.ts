import type { Host } from '../host/host.ts';
import type { WorkflowHooks } from '../kinds/workflow/runtime/hooks.ts';
import type { Processes } from '../processes/processes.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Journal } from '../store/journal.ts';
import type { KnowledgeBase } from '../store/knowledge.ts';
import type { Preferences } from '../store/preferences.ts';
import type { Projects } from '../store/projects.ts';
import type { Search } from '../store/search.ts';
import type { Transcripts } from '../store/transcripts.ts';
import type { Landing } from './landing.ts';
import type { Remote } from './remote.ts';
import type { Listings } from './roster.ts';
import type { Watchers } from './watchers.ts';

/** What all runs of one owner share. */
export interface Services {
  stateDir: string;
  runDir(runId: string): string;
  env: NodeJS.ProcessEnv;
  secrets: Secrets;
  journal: Journal;
  transcripts: Transcripts;
  preferences: Preferences;
  knowledge: KnowledgeBase;
  search: Search;
  projects: Projects;
  listings: Listings;
  watchers: Watchers;
  /** Aborts when the owner is about to go. */
  ending: AbortController;
  host: Host;
  landing: Landing;
  /** Only a program that runs a workflow through the library has these. */
  workflowHooks?: WorkflowHooks;
  remote: Remote;
  /** For what the engine runs itself: only it makes and lands merge candidates. */
  processes: Processes;
}
