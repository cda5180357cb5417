import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

export function statePaths(env: NodeJS.ProcessEnv) {
  const stateDir = resolve(env.FLIGHTDECK_STATE_DIR || envPaths('flightdeck-crew', { suffix: '' }).data);
  return {
    stateDir,
    database: resolve(env.DB_PATH || join(stateDir, 'flightdeck.db')),
    adapters: join(stateDir, 'adapters'),
    log: join(stateDir, 'diagnostic.log'),
    userConfig: resolve(env.FLIGHTDECK_CONFIG || join(stateDir, 'config.yaml')),
  };
}

/** The folder of a run's logs and plain files. */
export const runDirOf = (stateDir: string, runId: string): string => join(stateDir, 'runs', runId);
