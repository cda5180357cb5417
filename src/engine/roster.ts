import { inheritedFrom } from '../agents/environment.ts';
import { type Choice, pickModel } from '../agents/models.ts';
import { probe } from '../agents/probe.ts';
import { findProvider, installedProviders, providerIds } from '../config/providers.ts';
import type { Config } from '../config/schema.ts';
import { type ModelPreference, parseModelSpec } from '../core/base/models.ts';
import { type CustomRole, rolesWith } from '../core/base/roles.ts';
import { parseReviewer, type Roster } from '../core/state/roster.ts';
import type { Processes } from '../processes/processes.ts';
import type { Provider } from '../protocol/provider.ts';

const PROBE_MS = 30_000;
const FRESH_MS = 10 * 60_000;

/** The best-known model of each family. */
const ALTERNATES = ['gemini pro', 'gpt', 'opus'];

/** The models that each provider lists. Asking starts its CLI, so the answer is kept for a while. */
export class Listings {
  readonly #known = new Map<string, { at: number; models: Promise<Choice[]> }>();
  readonly #where;
  readonly #processes: Processes;

  constructor(cwd: string, env: NodeJS.ProcessEnv, processes: Processes) {
    this.#where = { cwd, env: inheritedFrom(env), limitMs: PROBE_MS };
    this.#processes = processes;
  }

  of(provider: Provider): Promise<Choice[]> {
    const key = JSON.stringify(provider);
    const known = this.#known.get(key);
    if (known && Date.now() - known.at < FRESH_MS) return known.models;
    const where = { ...this.#where, signal: new AbortController().signal };
    const models = probe(provider, where, this.#processes).then((found) => (found.signIn === 'no' ? [] : found.models));
    this.#known.set(key, { at: Date.now(), models });
    return models;
  }
}

interface Sources {
  config: Config;
  env: NodeJS.ProcessEnv;
  listings: Listings;
  roles: CustomRole[];
  /** The default provider. */
  provider: string;
  /** Those that workers have. */
  remote: string[];
}

/** The providers that the parts of a PRD run are given to. */
export function providersNamed(config: Config): string[] {
  const casts = Object.values(config.roles).flat();
  return casts.map(
    (text) => parseModelSpec(text, providerIds(config)).provider ?? text.replace(/:.*/, '').toLowerCase(),
  );
}

export const modelsByProvider = (config: Config): Roster['models'] =>
  Object.fromEntries(
    Object.entries(config.models.agents).map(([name, text]) => {
      const { model, effort } = parseModelSpec(text, []);
      return [providerIds(config).find((id) => id.toLowerCase() === name.toLowerCase()) ?? name, { model, effort }];
    }),
  );

/** Matches every role's preferences against what is installed. Other CLIs are started only if one might be chosen. */
export async function buildRoster({ config, env, listings, roles, provider, remote }: Sources) {
  const installed = installedProviders(config, env).map(({ id }) => id);
  const providers = [...new Set([provider, ...installed, ...remote])];
  const listingOf = (id: string) =>
    remote.includes(id) && !installed.includes(id) ? [] : listings.of(findProvider(config, id, env));
  const warnings = new Set<string>();

  async function partsFor(text: string, anywhere: boolean): Promise<ModelPreference[]> {
    const { provider: named, ...wish } = parseModelSpec(text, [...providers, ...providerIds(config)]);
    if (named && providers.includes(named)) return [{ ...wish, provider: named }];
    if (named) {
      warnings.add(`The preference "${text}" is passed over, because ${named} is not installed.`);
      return [];
    }
    if (!anywhere || providers.length === 1) return [{ ...wish, provider }];
    const lists = await Promise.all(providers.map(listingOf));
    const lister = providers.find((_, i) => lists[i]?.length && pickModel([wish], lists[i]));
    return lister ? [{ ...wish, provider: lister }] : [];
  }

  /** With no match anywhere, the wishes still go to the default provider, so that its agents say so. */
  async function cast(texts: string[], anywhere: boolean): Promise<ModelPreference[]> {
    const parts = (await Promise.all(texts.map((text) => partsFor(text, anywhere)))).flat();
    return parts.length > 0 || !anywhere ? parts : cast(texts, false);
  }

  const known = rolesWith(roles);
  const { defaults } = config.models;
  for (const id of Object.keys(defaults)) {
    if (!known.some((role) => role.id === id)) warnings.add(`models.defaults names "${id}", which is no role.`);
  }
  const models = modelsByProvider(config);
  for (const id of Object.keys(models)) {
    if (!providerIds(config).includes(id)) warnings.add(`The key models.${id} names no provider, and is ignored.`);
  }
  for (const seat of Object.keys(config.mcpServers)) {
    if (!known.some(({ id }) => id === parseReviewer(seat).role))
      warnings.add(`mcpServers names "${seat}", which is no role.`);
  }
  const casts = known.map(async ({ id, defaultModel, systemPrompt }) => {
    if (Object.hasOwn(defaults, id)) return [id, await cast(defaults[id] ?? [], true)] as const;
    return [
      id,
      await cast(defaultModel ? [defaultModel] : [], config.provider.mix || systemPrompt !== undefined),
    ] as const;
  });
  const troupe: Roster = {
    providers,
    roles,
    casts: Object.fromEntries(await Promise.all(casts)),
    alternates: await cast(ALTERNATES, config.provider.mix),
    models,
    maxAgents: config.server.maxConcurrentAgents,
  };
  return { troupe, warnings: [...warnings] };
}
