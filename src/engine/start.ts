import { randomInt } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '../config/load.ts';
import { findProvider } from '../config/providers.ts';
import type { Config } from '../config/schema.ts';
import { InputError } from '../core/errors.ts';
import { type Event, fold } from '../core/events.ts';
import type { Project } from '../core/project.ts';
import { LEAD, ROLES } from '../core/roles.ts';
import { begin, runBranch } from '../core/run/lifecycle.ts';
import { settingsSchema } from '../core/settings.ts';
import type { Run } from '../core/state.ts';
import { detectCommands } from '../git/detect.ts';
import { createBranch, openRepository } from '../git/repository.ts';
import { runDirOf } from './instructions.ts';
import type { Services } from './services.ts';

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
export function configure({ env }: Services, project: Project, { configFile, config: overrides }: Layers) {
  const projectDir = join(project.root, project.subdir);
  const { config, warnings } = loadConfig({ env, projectDir, userFile: configFile, overrides });
  const roles = ROLES.map(({ id }) => id).filter((id) => id !== LEAD);
  const stranger = config.review.reviewers.find((role) => !roles.includes(role));
  if (stranger !== undefined) {
    throw new InputError(`review.reviewers names "${stranger}", which is no role. The roles are: ${roles.join(', ')}.`);
  }
  const provider = findProvider(config, undefined, env).id;
  return {
    config,
    warnings: warnings.map(warned),
    recorded: { settings: settingsSchema.parse(config), provider, overrides },
  };
}

export async function createRun(
  services: Services,
  request: Layers & { project: string; task: string },
): Promise<{ run: Run; config: Config }> {
  const { project, head: base, warnings: remarks } = await openRepository(request.project);
  const { config, warnings, recorded } = configure(services, project, request);
  const found = await detectCommands(project, base);
  warnings.push(...remarks.map(warned));

  let runId = newRunId();
  while (services.journal.has(runId)) runId = newRunId();
  const events = begin({ runId, goal: request.task, project, base, ...recorded }, found);
  await createBranch(project, runBranch(runId), base);
  mkdirSync(runDirOf(services.stateDir, runId), { recursive: true, mode: 0o700 });
  return { run: fold(services.journal.append(runId, 0, Date.now(), [...events, ...warnings])), config };
}
