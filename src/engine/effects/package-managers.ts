import { randomUUID } from 'node:crypto';
import { basename, join } from 'node:path';
import { inheritedFrom } from '../../agents/environment.ts';
import type { Run } from '../../core/state/run.ts';
import { confinedFilters } from '../../git/filters.ts';
import { withoutRepositoryVariables } from '../../git/git.ts';
import { gitSettings } from '../../git/settings.ts';
import type { PackageManagers } from '../../git/settle/settle.ts';
import { usersGitPaths } from '../../host/confinement.ts';
import { runLogged } from '../../processes/shell.ts';
import type { Services } from '../services.ts';
import { sandboxOf } from './effect-context.ts';

/** The merge queue waits for the package manager. */
const LIMIT_MS = 5 * 60_000;

/** Runs the package managers that settle a run's lockfiles. Their output goes to the run's logs. */
export function packageManagers(run: Run, services: Services, signal: AbortSignal): PackageManagers {
  const { processes, secrets } = services;
  const runDir = services.runDir(run.id);
  const scratchDir = join(runDir, 'lockfiles');
  const settings = sandboxOf(run);
  const sandbox = async () =>
    settings &&
    services.sandbox.spawnFor({ settings, writable: [scratchDir], readOnly: await usersGitPaths(run.project) });
  return {
    scratchDir,
    checkoutName: basename(run.project.root),
    filterSettings: async () => confinedFilters((await gitSettings(run.project)).filters, await sandbox()),
    async run({ argv, cwd, env }) {
      const failure = await runLogged(processes, {
        sandbox: await sandbox(),
        stage: 'setup',
        command: argv.join(' '),
        argv,
        cwd,
        env: { ...withoutRepositoryVariables(inheritedFrom(services.env)), PWD: cwd, ...env },
        log: join(runDir, 'logs', `lockfile-${argv[0]}-${randomUUID().slice(0, 8)}.log`),
        secrets,
        limitMs: Math.min(LIMIT_MS, run.settings.limits.commandMs),
        signal,
      });
      return failure === undefined;
    },
  };
}
