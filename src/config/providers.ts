import { fileURLToPath } from 'node:url';
import { InputError } from '../core/base/errors.ts';
import { lines } from '../core/base/text.ts';
import { AdapterMissing, type AdapterOffer } from '../protocol/adapter.ts';
import { type Provider, providerFrom } from '../protocol/provider.ts';
import type { ToolServer } from '../protocol/tool-servers.ts';
import { adapterOffer, hasOutdatedAdapter, locate } from './locate.ts';
import { PRESETS } from './presets.ts';
import type { Config } from './schema.ts';

/** The provider of the scripted crew in `flightdeck demo`. It is never chosen unless it is named. */
export const DEMO = 'demo';

const DEMO_ENTRY = {
  command: process.execPath,
  args: [fileURLToPath(new URL('../../dist/demo/agent.js', import.meta.url))],
};

/** The ids of the presets in their order, followed by those that the user has configured. */
export const providerIds = (config: Config): string[] => [
  ...new Set([...Object.keys(PRESETS), ...Object.keys(config.providers)]),
];

export function providerNamed({ providers }: Config, id: string): Provider {
  if (Object.hasOwn(providers, id)) return providerFrom(id, providers[id], PRESETS);
  return providerFrom(id, id === DEMO ? DEMO_ENTRY : undefined, PRESETS);
}

const allProviders = (config: Config): Provider[] => providerIds(config).map((id) => providerNamed(config, id));

export const installedProviders = (config: Config, env: NodeJS.ProcessEnv): Provider[] =>
  allProviders(config).filter((provider) => locate(provider, env));

/** One offer for each provider whose CLI is installed without its adapter. */
export const adapterOffers = (config: Config, env: NodeJS.ProcessEnv): AdapterOffer[] =>
  allProviders(config).flatMap((provider) => adapterOffer(provider, env) ?? []);

const NONE_INSTALLED = lines(
  'No agent CLI was found. To see a scripted crew at work, with no account: flightdeck demo',
  'For real work, install one of these and sign in:',
  ...Object.values(PRESETS).map(({ name, install }) => `  ${name.padEnd(20)}${install}`),
);

/**
 * The first provider that can be started, or else the first that lacks only its adapter. One with an outdated adapter
 * keeps its place, so that an upgrade never moves the user to another provider.
 */
function firstAvailable(config: Config, env: NodeJS.ProcessEnv): Provider | undefined {
  const all = allProviders(config).sort((a, b) => Number(b.id in config.providers) - Number(a.id in config.providers));
  return (
    all.find((provider) => locate(provider, env) || hasOutdatedAdapter(provider, env)) ??
    all.find((provider) => adapterOffer(provider, env))
  );
}

/**
 * Returns the named provider, or else the configured one, or else the first that is installed, with an absolute path as
 * its command. Throws with advice if it is not installed: `AdapterMissing`, if Flightdeck can mend that.
 */
export function findProvider(config: Config, named: string | undefined, env: NodeJS.ProcessEnv): Provider {
  const given = named ?? config.provider.id;
  const id = providerIds(config).find((known) => known === given) ?? given?.toLowerCase();
  const provider = id === undefined ? firstAvailable(config, env) : providerNamed(config, id);
  if (!provider) {
    const [own] = Object.keys(config.providers);
    if (own) return findProvider(config, own, env);
    throw new InputError(NONE_INSTALLED);
  }
  const located = locate(provider, env);
  if (located) return located.provider;
  const offer = adapterOffer(provider, env);
  if (offer) throw new AdapterMissing(offer);
  const command = provider.adapter?.cli.command ?? provider.command;
  const advice = provider.install
    ? `Install it with: ${provider.install}`
    : `Install it, or mend providers.${provider.id}.command.`;
  throw new InputError(`The command of the provider ${provider.id}, "${command}", was not found. ${advice}`);
}

/** The user's MCP servers for an agent. An entry under `role@provider` replaces one of the same name under `role`. */
export function toolServersFor({ mcpServers }: Config, role: string, provider: string): ToolServer[] {
  const own = [role, `${role}@${provider}`].flatMap((key) =>
    Object.hasOwn(mcpServers, key) ? Object.entries(mcpServers[key] ?? {}) : [],
  );
  return Array.from(new Map(own), ([name, server]) => ({ ...server, name }));
}
