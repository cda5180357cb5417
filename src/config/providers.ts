import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import which from 'which';
import { InputError } from '../core/base/errors.ts';
import { lines } from '../core/base/text.ts';
import { type Provider, providerFrom } from '../protocol/provider.ts';
import type { ToolServer } from '../protocol/tool-servers.ts';
import { PRESETS } from './presets.ts';
import type { Config } from './schema.ts';

/** The scripted crew of `flightdeck demo`. It is only ever used by name. */
export const DEMO = 'demo';

const DEMO_ENTRY = {
  command: process.execPath,
  args: [fileURLToPath(new URL('../../dist/demo/agent.js', import.meta.url))],
};

/** The presets in their order, then the user's own. */
export const providerIds = (config: Config): string[] => [
  ...new Set([...Object.keys(PRESETS), ...Object.keys(config.providers)]),
];

export const providerNamed = ({ providers }: Config, id: string): Provider =>
  providerFrom(id, Object.hasOwn(providers, id) ? providers[id] : id === DEMO ? DEMO_ENTRY : undefined, PRESETS);

/** Where its command is. On Windows that may be a `.cmd` shim. */
export function locate(
  { command, env: own }: Pick<Provider, 'command' | 'env'>,
  env: NodeJS.ProcessEnv,
): string | undefined {
  return (
    which.sync(command, { nothrow: true, path: own.PATH ?? env.PATH ?? env.Path, pathExt: env.PATHEXT }) ?? undefined
  );
}

export const installedProviders = (config: Config, env: NodeJS.ProcessEnv): Provider[] =>
  providerIds(config)
    .map((id) => providerNamed(config, id))
    .filter((provider) => locate(provider, env));

const NONE_INSTALLED = lines(
  'No agent CLI was found. To see a scripted crew at work, with no account: flightdeck demo',
  'For real work, install one of these and sign in:',
  ...Object.values(PRESETS).map(({ name, install }) => `  ${name.padEnd(20)}${install}`),
);

/** By default the configured one, or else the first that is installed. Its command is made absolute. */
export function findProvider(config: Config, named: string | undefined, env: NodeJS.ProcessEnv): Provider {
  const given = named ?? config.provider.id;
  const id = providerIds(config).find((known) => known === given) ?? given?.toLowerCase();
  const ownFirst = (a: Provider, b: Provider) => Number(b.id in config.providers) - Number(a.id in config.providers);
  const provider = id === undefined ? installedProviders(config, env).sort(ownFirst)[0] : providerNamed(config, id);
  if (!provider) {
    const [own] = Object.keys(config.providers);
    if (own) return findProvider(config, own, env);
    throw new InputError(NONE_INSTALLED);
  }
  const command = locate(provider, env);
  if (command) return { ...provider, command: resolve(command) };
  const cure = provider.install
    ? `Install it with: ${provider.install}`
    : `Install it, or mend providers.${provider.id}.command.`;
  throw new InputError(`The command of the provider ${provider.id}, "${provider.command}", was not found. ${cure}`);
}

/** The user's MCP servers for an agent. */
export function toolServersFor({ mcpServers }: Config, role: string, provider: string): ToolServer[] {
  const own = [role, `${role}@${provider}`].flatMap((key) =>
    Object.hasOwn(mcpServers, key) ? Object.entries(mcpServers[key] ?? {}) : [],
  );
  return Array.from(new Map(own), ([name, server]) => ({ ...server, name }));
}
