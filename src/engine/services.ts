import type { AttachmentFolder } from '../host/attachment-folder.ts';
import type { Host } from '../host/host.ts';
import type { LocalHost } from '../host/local-host.ts';
import type { WorkflowHooks } from '../kinds/workflow/runtime/hooks.ts';
import type { Processes } from '../processes/processes.ts';
import type { Sandbox } from '../processes/sandbox/sandbox.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Boards } from '../store/boards.ts';
import type { Journal } from '../store/journal.ts';
import type { KnowledgeBase } from '../store/knowledge.ts';
import type { Preferences } from '../store/preferences.ts';
import type { Projects } from '../store/projects.ts';
import type { Queues } from '../store/queues.ts';
import type { Search } from '../store/search.ts';
import type { Transcripts } from '../store/transcripts.ts';
import type { ClusterConnection } from './cluster-connection.ts';
import type { Landing } from './effects/landing.ts';
import type { ModelLists } from './start/model-lists.ts';
import type { Watchers } from './watchers.ts';

/** What all runs of one state folder share. */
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
  boards: Boards;
  queues: Queues;
  projects: Projects;
  /** The files that the user has uploaded and not yet sent. */
  uploads: AttachmentFolder;
  modelLists: ModelLists;
  watchers: Watchers;
  /** Aborts when this process begins to shut down. */
  shutdown: AbortController;
  host: Host;
  /** This machine, which holds the folders that the user works in. */
  localHost: LocalHost;
  landing: Landing;
  /** Only a program that runs a workflow through the library has these. */
  workflowHooks?: WorkflowHooks;
  cluster: ClusterConnection;
  /** Starts and tracks the processes on this machine. */
  processes: Processes;
  sandbox: Sandbox;
}
