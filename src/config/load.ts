import { join } from 'node:path';
import { deepmergeCustom } from 'deepmerge-ts';
import { InputError } from '../core/base/errors.ts';
import { CONFIG_FILE } from '../core/base/project.ts';
import { DEFAULT_SANDBOX_MODE, SANDBOX_MODES, sandboxSettingsSchema } from '../core/base/sandbox.ts';
import { PERMISSION_MODES } from '../core/base/settings.ts';
import { checkLayer, readLayer } from './layer.ts';
import { statePaths } from './paths.ts';
import { type Config, configSchema } from './schema.ts';
import { isMapping, type Layer } from './shorthands.ts';

const USER_ONLY = ['providers', 'mcpServers', 'server', 'cluster', 'notifications', 'forge'];

const deepMerge = deepmergeCustom({
  filterValues: false,
  mergeArrays: (lists, _, meta) => (meta?.key === 'deny' ? [...new Set(lists.flat())] : lists.at(-1)),
});

/** Merges two layers key by key. A list in `over` replaces the one in `under`, except that deny rules add up. */
export const merge = (under: Layer, over: Layer): Layer => deepMerge(under, over);

/**
 * Removes from a project's layer the keys that only the user may set and anything that widens the user's permissions,
 * since a repository may come from anyone. Returns the names of the removed keys.
 */
function dropPrivilegedKeys(layer: Layer, user: Config): string[] {
  const dropped = USER_ONLY.filter((key) => key in layer);
  for (const key of dropped) delete layer[key];
  return [...dropped, ...dropWiderPermissions(layer, user), ...dropWiderSandbox(layer, user)];
}

function dropWiderPermissions({ permissions }: Layer, user: Config): string[] {
  const dropped: string[] = [];
  if (!isMapping(permissions)) return dropped;
  const permissiveness = (mode: unknown) => (PERMISSION_MODES as readonly unknown[]).indexOf(mode);
  if (permissiveness(permissions.mode) > permissiveness(user.permissions.mode)) {
    delete permissions.mode;
    dropped.push('permissions.mode');
  }
  if (Array.isArray(permissions.allow) && permissions.allow.length > 0) dropped.push('permissions.allow');
  delete permissions.allow;
  return dropped;
}

/** A project may pick a stricter mode, and may leave out paths that the user has listed. */
function dropWiderSandbox({ sandbox }: Layer, user: Config): string[] {
  const dropped: string[] = [];
  if (!isMapping(sandbox)) return dropped;
  const given = sandboxSettingsSchema.parse(sandbox);
  if (
    given.mode &&
    SANDBOX_MODES.indexOf(given.mode) < SANDBOX_MODES.indexOf(user.sandbox.mode ?? DEFAULT_SANDBOX_MODE)
  ) {
    delete sandbox.mode;
    dropped.push('sandbox.mode');
  }
  for (const key of ['write', 'read'] as const) {
    if (given[key].every((path) => user.sandbox[key].includes(path))) continue;
    delete sandbox[key];
    dropped.push(`sandbox.${key}`);
  }
  return dropped;
}

/** The first key that not even a request may set, since it belongs to the whole server and not to one run. */
function userOnlyKeyIn(layer: Layer): string | undefined {
  if (isMapping(layer.server) && 'allowedHosts' in layer.server) return 'server.allowedHosts';
  return ['cluster', 'notifications', 'forge'].find((key) => key in layer);
}

function fromEnvironment({ CLI_PROVIDER, MAX_AGENTS }: NodeJS.ProcessEnv): Layer[] {
  return [
    checkLayer('CLI_PROVIDER', CLI_PROVIDER ? { provider: { id: CLI_PROVIDER } } : {}).layer,
    checkLayer('MAX_AGENTS', MAX_AGENTS ? { server: { maxConcurrentAgents: Number(MAX_AGENTS) } } : {}).layer,
  ];
}

/** The keys that the environment sets over the config files, each with the name of its variable. */
export function keysSetByEnvironment({ CLI_PROVIDER, MAX_AGENTS }: NodeJS.ProcessEnv): Record<string, string> {
  return {
    ...(CLI_PROVIDER && { 'provider.id': 'CLI_PROVIDER' }),
    ...(MAX_AGENTS && { 'server.maxConcurrentAgents': 'MAX_AGENTS' }),
  };
}

export interface Sources {
  env: NodeJS.ProcessEnv;
  projectDir?: string;
  /** The user's config file, in place of the one that `env` names. */
  userFile?: string;
  /** Settings from command-line flags or from the API. */
  overrides?: unknown;
}

/** Merges the defaults, the user's file, the project's file, the environment and the overrides. Later ones win. */
export function loadConfig({ env, projectDir, userFile, overrides }: Sources): { config: Config; warnings: string[] } {
  const userPath = userFile ?? statePaths(env).userConfig;
  const user = readLayer(userPath);
  if (!user && (userFile || env.FLIGHTDECK_CONFIG)) {
    throw new InputError(`FLIGHTDECK_CONFIG names ${userPath}, which does not exist. Make it, or unset the variable.`);
  }
  const projectPath = projectDir === undefined ? userPath : join(projectDir, CONFIG_FILE);
  const project = projectPath === userPath ? undefined : readLayer(projectPath);
  const dropped = project ? dropPrivilegedKeys(project.layer, configSchema.parse(user?.layer ?? {})) : [];
  const request = checkLayer('The request', overrides);
  const userOnlyKey = userOnlyKeyIn(request.layer);
  if (userOnlyKey) throw new InputError(`Only your own file (${userPath}) may set ${userOnlyKey}.`);

  const layers = [user?.layer ?? {}, project?.layer ?? {}, ...fromEnvironment(env), request.layer];
  return {
    config: configSchema.parse(layers.reduce(merge)),
    warnings: [
      ...[user, project, request].flatMap((source) => source?.warnings ?? []),
      ...dropped.map(
        (key) => `${projectPath}: ${key} is ignored, because only your own file (${userPath}) may set it.`,
      ),
    ],
  };
}
