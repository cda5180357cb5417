import { join } from 'node:path';
import { detectCommands } from '../checks/detect.ts';
import { type Change, editConfig } from '../config/edit.ts';
import { keysSetByEnvironment, loadConfig } from '../config/load.ts';
import { statePaths } from '../config/paths.ts';
import { adapterOffers, installedProviders, providerIds } from '../config/providers.ts';
import { readRoleFiles } from '../config/role-files.ts';
import { unknownNames } from '../config/unknown-names.ts';
import { InputError } from '../core/base/errors.ts';
import { dirOf } from '../core/base/project.ts';
import { rolesWith } from '../core/base/roles.ts';
import { settingsSchema } from '../core/base/settings.ts';
import { parseReviewer } from '../core/state/roster.ts';
import { Git, splitNul, userEnv } from '../git/git.ts';
import { openRepository } from '../git/repository.ts';
import { ineffectiveSettings } from './ineffective-settings.ts';
import { customRoles } from './instructions.ts';
import type { Services } from './services.ts';

/** The user's configuration, without the parts that may hold a secret. */
export function readSettings({ env, stateDir, secrets, preferences }: Services) {
  const { config, warnings } = loadConfig({ env });
  const { server, provider, models } = config;
  const providers = secrets.maskData(
    Object.entries(config.providers).map(([id, { command, args }]) => ({ id, command, args })),
  );
  return {
    file: statePaths(env).userConfig,
    stateDir,
    warnings,
    ineffective: secrets.maskData(ineffectiveSettings(config, preferences.roles(), env)),
    providers,
    setByEnvironment: keysSetByEnvironment(env),
    config: { ...settingsSchema.parse(config), server, provider, models },
  };
}

/**
 * The names under which a reverse proxy may serve the app. A config file with a fault allows none. The server still
 * starts then, since the app and every run report that fault.
 */
export function allowedHosts(env: NodeJS.ProcessEnv): string[] {
  try {
    return loadConfig({ env }).config.server.allowedHosts;
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

export function changeSettings(services: Services, changes: Change[]) {
  editConfig(statePaths(services.env).userConfig, changes, (config) =>
    unknownNames(config, customRoles(services), services.cluster.offeredProviders()),
  );
  services.watchers.emit('catalogChanged');
  return readSettings(services);
}

/** Deletes a role that was made through the API, unless every run would then be refused for naming it as a reviewer. */
export function deleteRole(services: Services, id: string): boolean {
  const reviews = loadConfig({ env: services.env }).config.review.reviewers.some(
    (entry) => parseReviewer(entry).role === id,
  );
  const remaining = rolesWith(readRoleFiles(join(services.stateDir, 'roles')));
  if (reviews && !remaining.some((role) => role.id === id))
    throw new InputError(`The role "${id}" is one of your reviewers. Take it off that list first.`);
  return services.preferences.deleteRole(id);
}

const PLAN_PATHSPECS = [
  ...['prd', 'plan', 'todo', 'tasks', 'workflow'].flatMap((name) =>
    ['md', 'json'].map((extension) => `:(icase)*${name}*.${extension}`),
  ),
  '.beads/issues.jsonl',
];

/** What a run in that folder would start with. It starts no agent. */
export async function preview({ env, cluster }: Services, dir: string) {
  const { project, head, warnings: repositoryWarnings } = await openRepository(dir);
  const { config, warnings } = loadConfig({ env, projectDir: dirOf(project) });
  const found = await detectCommands(project, head);
  const plans = await new Git(dirOf(project), userEnv()).run([
    'ls-files',
    '-zco',
    '--exclude-standard',
    ...PLAN_PATHSPECS,
  ]);
  const whyLocalOnly = await cluster.whyLocalOnly(project, head, config.workspace.mode !== 'shared');
  const offered = whyLocalOnly ? [] : cluster.offeredProviders().map((id) => cluster.provider(config, id));
  const installable = adapterOffers(config, env).map(({ provider, name }) => ({ id: provider, name }));
  const providers = new Map(
    [...installedProviders(config, env), ...offered, ...installable].map(({ id, name }) => [id, { id, name }]),
  );
  return {
    plans: splitNul(plans).slice(0, 100),
    dir: dirOf(project),
    warnings: [...warnings, ...repositoryWarnings, ...(whyLocalOnly ? [whyLocalOnly] : [])],
    checks: config.checks ?? found.checks,
    detected: config.checks === undefined,
    setup: config.workspace.setup ?? found.setup,
    budget: config.budget.limit,
    bestOf: config.limits.bestOf,
    models: config.models.defaults,
    roles: config.roles,
    provider: config.provider.id,
    providers: [...providers.values()],
    /** These include the providers that are not installed. */
    providerIds: [...new Set([...providerIds(config), ...providers.keys()])],
  };
}
