import { loadConfig } from '../../config/load.ts';
import { findProvider } from '../../config/providers.ts';
import type { Config } from '../../config/schema.ts';
import { readSkills } from '../../config/skills.ts';
import { InputError, messageOf } from '../../core/base/errors.ts';
import type { Project } from '../../core/base/project.ts';
import { dirOf } from '../../core/base/project.ts';
import type { CustomRole } from '../../core/base/roles.ts';
import { workerRoles } from '../../core/base/roles.ts';
import { settingsSchema } from '../../core/base/settings.ts';
import { warned } from '../../core/rules/inbox.ts';
import { parseReviewer } from '../../core/state/roster.ts';
import type { KindDefinition, RequiredProvider } from '../../kinds/definition.ts';
import { AdapterMissing } from '../../protocol/adapter.ts';
import { customRoles } from '../instructions.ts';
import type { Services } from '../services.ts';
import { buildRoster, providersNamed } from './roster.ts';
import { trySandbox } from './sandbox.ts';

export interface Layers {
  /** The caller's configuration file, if it is not the one that the engine's process uses. */
  configFile?: string;
  /** Settings that override the files. */
  config?: unknown;
}

/** What the configuration of a run depends on, besides the files. */
export interface RunNeeds {
  kind: KindDefinition;
  base: string;
  /** Set for a run that has begun, since its workspace mode can't change. */
  shared?: boolean;
  providers: RequiredProvider[];
}

function learnSecrets({ secrets }: Services, config: Config): void {
  for (const entry of Object.values(config.providers)) secrets.learn(entry.env ?? {});
  for (const server of Object.values(config.mcpServers).flatMap((named) => Object.values(named))) {
    secrets.learn({ ...server.env, ...server.headers });
  }
}

function assertReviewersExist(config: Config, roles: CustomRole[]): void {
  const ids = workerRoles(roles).map(({ id }) => id);
  const unknown = config.review.reviewers.find((reviewer) => !ids.includes(parseReviewer(reviewer).role));
  if (unknown === undefined) return;
  throw new InputError(`review.reviewers names "${unknown}", which is no role. The roles are: ${ids.join(', ')}.`);
}

function assertInstalled(config: Config, env: NodeJS.ProcessEnv, { id, because }: RequiredProvider): void {
  try {
    findProvider(config, id, env);
  } catch (error) {
    if (error instanceof AdapterMissing) throw error;
    throw new InputError(`${because} ${messageOf(error)}`);
  }
}

export type Configured = Awaited<ReturnType<typeof configure>>;

/** Reads the configuration from the user's checkout, never from the crew's work. Throws if no agent could start. */
export async function configure(
  services: Services,
  project: Project,
  { configFile, config: overrides }: Layers,
  { kind, base, shared, providers }: RunNeeds,
) {
  const { env, modelLists, cluster } = services;
  const projectDir = dirOf(project);
  const { config, warnings } = loadConfig({ env, projectDir, userFile: configFile, overrides });
  learnSecrets(services, config);
  const roles = customRoles(services, projectDir);
  assertReviewersExist(config, roles);
  const sandbox = await trySandbox(services, config, configFile);
  await cluster.join(config.cluster);
  const inWorktrees = kind.usesRepository && !(shared ?? config.workspace.mode === 'shared');
  const whyLocalOnly = await cluster.whyLocalOnly(project, base, inWorktrees);
  // This throws for a provider that is neither installed nor offered by a worker.
  if (kind.usesRoleSettings) for (const id of providersNamed(config)) cluster.provider(config, id, whyLocalOnly);
  for (const required of providers) assertInstalled(config, env, required);
  const provider = cluster.provider(config, undefined, whyLocalOnly).id;
  const { roster, warnings: rosterWarnings } = await buildRoster({
    config,
    env,
    modelLists,
    roles,
    provider,
    workerProviders: whyLocalOnly ? [] : cluster.offeredProviders(),
  });
  if (whyLocalOnly) {
    roster.homebound = true;
    rosterWarnings.push(whyLocalOnly);
  }
  return {
    config,
    sandbox,
    warnings: [...warnings, ...rosterWarnings, ...readSkills(project).faults].map(warned),
    /** The fields of `run.created` and `run.configured`, under their stored names. */
    recorded: { settings: settingsSchema.parse(config), provider, troupe: roster, overrides },
  };
}
