import { join } from 'node:path';
import { InputError } from '../core/base/errors.ts';
import { CONFIG_FILE } from '../core/base/project.ts';
import { PERMISSION_MODES } from '../core/base/settings.ts';
import { checkLayer, readLayer } from './layer.ts';
import { statePaths } from './paths.ts';
import { type Config, configSchema } from './schema.ts';
import { isMapping, type Layer } from './spellings.ts';

const USER_ONLY = ['providers', 'mcpServers', 'server', 'cluster', 'notifications'];

export function merge(under: Layer, over: Layer): Layer {
  const laid = Object.entries(over).map(([key, value]) => {
    const old = Object.hasOwn(under, key) ? under[key] : undefined;
    if (key === 'deny' && Array.isArray(old) && Array.isArray(value)) return [key, [...new Set([...old, ...value])]];
    return [key, isMapping(old) && isMapping(value) ? merge(old, value) : value];
  });
  return { ...under, ...Object.fromEntries(laid) };
}

/** A repository may come from anyone, so its file loses whatever would give it more than the user has. */
function restrain(layer: Layer, user: Config): string[] {
  const dropped = USER_ONLY.filter((key) => key in layer);
  for (const key of dropped) delete layer[key];
  const { permissions } = layer;
  if (!isMapping(permissions)) return dropped;
  const width = (mode: unknown) => (PERMISSION_MODES as readonly unknown[]).indexOf(mode);
  if (width(permissions.mode) > width(user.permissions.mode)) {
    delete permissions.mode;
    dropped.push('permissions.mode');
  }
  if (Array.isArray(permissions.allow) && permissions.allow.length > 0) dropped.push('permissions.allow');
  delete permissions.allow;
  return dropped;
}

function fromEnvironment({ CLI_PROVIDER, MAX_AGENTS }: NodeJS.ProcessEnv): Layer[] {
  return [
    checkLayer('CLI_PROVIDER', CLI_PROVIDER ? { provider: { id: CLI_PROVIDER } } : {}).layer,
    checkLayer('MAX_AGENTS', MAX_AGENTS ? { server: { maxConcurrentAgents: Number(MAX_AGENTS) } } : {}).layer,
  ];
}

export interface Sources {
  env: NodeJS.ProcessEnv;
  projectDir?: string;
  /** In place of the one that `env` names. */
  userFile?: string;
  /** From flags or the API. */
  overrides?: unknown;
}

/** Defaults, then the user's file, the project's file, the environment and the overrides. */
export function loadConfig({ env, projectDir, userFile, overrides }: Sources): { config: Config; warnings: string[] } {
  const userPath = userFile ?? statePaths(env).userConfig;
  const user = readLayer(userPath);
  if (!user && (userFile || env.FLIGHTDECK_CONFIG)) {
    throw new InputError(`FLIGHTDECK_CONFIG names ${userPath}, which does not exist. Make it, or unset the variable.`);
  }
  const projectPath = projectDir === undefined ? userPath : join(projectDir, CONFIG_FILE);
  const project = projectPath === userPath ? undefined : readLayer(projectPath);
  const dropped = project ? restrain(project.layer, configSchema.parse(user?.layer ?? {})) : [];
  const top = checkLayer('The request', overrides);
  const owners = ['cluster', 'notifications'].find((key) => key in top.layer);
  if (owners) throw new InputError(`Only your own file (${userPath}) may set ${owners}.`);

  const layers = [user?.layer ?? {}, project?.layer ?? {}, ...fromEnvironment(env), top.layer];
  return {
    config: configSchema.parse(layers.reduce(merge)),
    warnings: [
      ...[user, project, top].flatMap((source) => source?.warnings ?? []),
      ...dropped.map(
        (key) => `${projectPath}: ${key} is ignored, because only your own file (${userPath}) may set it.`,
      ),
    ],
  };
}
