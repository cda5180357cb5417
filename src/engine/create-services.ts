import { join } from 'node:path';
import { inheritedFrom } from '../agents/environment.ts';
import { runDirOf } from '../config/paths.ts';
import { AttachmentFolder } from '../host/attachment-folder.ts';
import { LocalHost } from '../host/local-host.ts';
import { Sandbox } from '../processes/sandbox/sandbox.ts';
import { Secrets } from '../secrets/secrets.ts';
import { Boards } from '../store/boards.ts';
import { Cipher } from '../store/cipher.ts';
import type { Database } from '../store/database.ts';
import { Journal } from '../store/journal.ts';
import { KnowledgeBase } from '../store/knowledge.ts';
import { Preferences } from '../store/preferences.ts';
import { Projects } from '../store/projects.ts';
import { Queues } from '../store/queues.ts';
import { Search } from '../store/search.ts';
import { Transcripts } from '../store/transcripts.ts';
import { ClusterConnection } from './cluster-connection.ts';
import { gitLanding } from './effects/landing.ts';
import type { RunDriver } from './run-driver.ts';
import type { Services } from './services.ts';
import { ModelLists } from './start/model-lists.ts';
import { Watchers } from './watchers.ts';

export type ServiceOptions = Pick<Services, 'stateDir' | 'env' | 'processes'> & Partial<Services>;

/** Makes the services. Any that are in `options` replace the usual ones. */
export function createServices(db: Database, drivers: Map<string, RunDriver>, options: ServiceOptions): Services {
  const { stateDir, env, processes } = options;
  const secrets = options.secrets ?? new Secrets().learn(env);
  const watchers = new Watchers().setMaxListeners(0).on('empty', () => {
    for (const driver of drivers.values()) driver.update();
  });
  watchers.on('arrivalSettled', () => {
    for (const { recorder } of drivers.values()) recorder.notifyChanged();
  });
  const sandbox = new Sandbox(env);
  const host = new LocalHost(stateDir, inheritedFrom(env), processes, secrets, sandbox);
  const cipher = new Cipher(join(stateDir, 'seal.key'));
  const services: Services = {
    secrets,
    watchers,
    host,
    localHost: host,
    sandbox,
    cluster: new ClusterConnection(db, host, () => services, drivers),
    journal: new Journal(db, secrets, cipher, (runId, entries) => watchers.emit('events', runId, entries)),
    transcripts: new Transcripts(db, (error) => {
      for (const driver of drivers.values()) driver.fail(error);
    }),
    preferences: new Preferences(db),
    knowledge: new KnowledgeBase(db),
    search: new Search(db),
    boards: new Boards(db),
    queues: new Queues(db),
    projects: new Projects(db),
    uploads: AttachmentFolder.ofUploads(stateDir),
    shutdown: new AbortController(),
    modelLists: new ModelLists(stateDir, env, processes),
    landing: gitLanding,
    runDir: (runId) => runDirOf(stateDir, runId),
    ...options,
  };
  return services;
}
