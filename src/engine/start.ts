import { randomInt } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { loadConfig } from '../config/load.ts';
import { findProvider } from '../config/providers.ts';
import type { Config } from '../config/schema.ts';
import { readSkills } from '../config/skills.ts';
import { readSeat } from '../core/crew/casting.ts';
import { InputError } from '../core/errors.ts';
import { type Event, fold } from '../core/events.ts';
import { dirOf, type Project } from '../core/project.ts';
import { workerRoles } from '../core/roles.ts';
import { begin, runBranch } from '../core/run/lifecycle.ts';
import { settingsSchema } from '../core/settings.ts';
import type { Run } from '../core/state.ts';
import { detectCommands } from '../git/detect.ts';
import { createBranch, openRepository } from '../git/repository.ts';
import { customRoles, runDirOf } from './instructions.ts';
import type { Services } from './services.ts';
import { gatherTroupe } from './troupe.ts';

export interface Layers {
  /** The user's configuration file, where the caller's is not the owner's. */
  configFile?: string;
  /** Settings laid over the files. */
  config?: unknown;
}

const ID_LETTERS = 'abcdefghjkmnpqrstuvwxyz23456789';

/** Starts with a letter, so that nothing takes it for a number. */
const newRunId = () =>
  Array.from({ length: 6 }, (_, i) => ID_LETTERS[randomInt(i === 0 ? 23 : ID_LETTERS.length)]).join('');

const warned = (text: string): Event => ({ type: 'run.warned', text });

/** Reads the configuration from the user's checkout, never from the crew's work, and makes sure that an agent can start. */
export async function configure(services: Services, project: Project, { configFile, config: overrides }: Layers) {
  const { env, listings, secrets } = services;
  const projectDir = dirOf(project);
  const { config, warnings } = loadConfig({ env, projectDir, userFile: configFile, overrides });
  for (const entry of Object.values(config.providers)) secrets.learn(entry.env ?? {});
  const roles = customRoles(services, projectDir);
  const ids = workerRoles(roles).map(({ id }) => id);
  const stranger = config.review.reviewers.find((seat) => !ids.includes(readSeat(seat).role));
  if (stranger !== undefined) {
    throw new InputError(`review.reviewers names "${stranger}", which is no role. The roles are: ${ids.join(', ')}.`);
  }
  const provider = findProvider(config, undefined, env).id;
  const { troupe, warnings: remarks } = await gatherTroupe({ config, env, listings, roles, provider });
  return {
    config,
    warnings: [...warnings, ...remarks, ...readSkills(project).faults].map(warned),
    recorded: { settings: settingsSchema.parse(config), provider, troupe, overrides },
  };
}

export async function createRun(
  services: Services,
  request: Layers & { project: string; task: string },
): Promise<{ run: Run; config: Config }> {
  const { project, head: base, warnings: remarks } = await openRepository(request.project);
  const { config, warnings, recorded } = await configure(services, project, request);
  const found = await detectCommands(project, base);
  warnings.push(...remarks.map(warned));

  let runId = newRunId();
  while (services.journal.has(runId)) runId = newRunId();
  const events = begin({ runId, goal: request.task, project, base, ...recorded }, found);
  await createBranch(project, runBranch(runId), base);
  mkdirSync(runDirOf(services.stateDir, runId), { recursive: true, mode: 0o700 });
  return { run: fold(services.journal.append(runId, 0, Date.now(), [...events, ...warnings])), config };
}
