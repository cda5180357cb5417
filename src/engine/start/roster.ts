import { pickModel } from '../../agents/models.ts';
import { adapterOffers, findProvider, installedProviders, providerIds } from '../../config/providers.ts';
import type { Config } from '../../config/schema.ts';
import { type ModelPreference, parseModelSpec } from '../../core/base/models.ts';
import { type CustomRole, rolesWith } from '../../core/base/roles.ts';
import { parseReviewer, type Roster } from '../../core/state/roster.ts';
import { installCommand } from '../../protocol/adapter.ts';
import type { ModelLists } from './model-lists.ts';

/** The best-known model of each family, for a reviewer that should not use the author's model. */
const ALTERNATES = ['gemini pro', 'gpt', 'opus'];

interface Sources {
  config: Config;
  env: NodeJS.ProcessEnv;
  modelLists: ModelLists;
  roles: CustomRole[];
  /** The default provider. */
  provider: string;
  /** The providers that the cluster's workers have. */
  workerProviders: string[];
}

/** The providers that the `roles` setting names. */
export function providersNamed(config: Config): string[] {
  const specs = Object.values(config.roles).flat();
  return specs.map(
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

/** A warning for each key of the configuration that names a role or provider which does not exist. */
function unknownNameWarnings(config: Config, roleIds: string[]): string[] {
  return [
    ...(['defaults', 'ladders'] as const).flatMap((key) =>
      Object.keys(config.models[key])
        .filter((id) => !roleIds.includes(id))
        .map((id) => `models.${key} names "${id}", which is no role.`),
    ),
    ...Object.keys(modelsByProvider(config))
      .filter((id) => !providerIds(config).includes(id))
      .map((id) => `The key models.${id} names no provider, and is ignored.`),
    ...Object.keys(config.mcpServers)
      .filter((key) => !roleIds.includes(parseReviewer(key).role))
      .map((key) => `mcpServers names "${key}", which is no role.`),
  ];
}

function whyUnavailable(config: Config, env: NodeJS.ProcessEnv, id: string): string {
  const lacksAdapter = adapterOffers(config, env).some(({ provider }) => provider === id);
  return lacksAdapter ? `${id} has no adapter yet. Install it with: ${installCommand(id)}` : `${id} is not installed.`;
}

/** Matches each role's model preferences to the available providers. A CLI is started only if it might be chosen. */
export async function buildRoster({ config, env, modelLists, roles, provider, workerProviders }: Sources) {
  const installed = installedProviders(config, env).map(({ id }) => id);
  const providers = [...new Set([provider, ...installed, ...workerProviders])];
  const modelsOf = (id: string) =>
    workerProviders.includes(id) && !installed.includes(id) ? [] : modelLists.get(findProvider(config, id, env));
  const allRoles = rolesWith(roles);
  const warnings = new Set(
    unknownNameWarnings(
      config,
      allRoles.map(({ id }) => id),
    ),
  );

  /** A spec that names no provider goes to the default one or, with `anyProvider`, to the first that has its model. */
  async function resolveSpec(spec: string, anyProvider: boolean): Promise<ModelPreference[]> {
    const { provider: named, ...wanted } = parseModelSpec(spec, [...providers, ...providerIds(config)]);
    if (named && providers.includes(named)) return [{ ...wanted, provider: named }];
    if (named) {
      warnings.add(`The preference "${spec}" is passed over, because ${whyUnavailable(config, env, named)}`);
      return [];
    }
    if (!anyProvider || providers.length === 1) return [{ ...wanted, provider }];
    const lists = await Promise.all(providers.map(modelsOf));
    const offering = providers.find((_, i) => lists[i]?.length && pickModel([wanted], lists[i]));
    return offering ? [{ ...wanted, provider: offering }] : [];
  }

  /** If no provider has any of the models, they go to the default provider, whose agents then report the mismatch. */
  async function resolveSpecs(specs: string[], anyProvider: boolean): Promise<ModelPreference[]> {
    const preferences = (await Promise.all(specs.map((spec) => resolveSpec(spec, anyProvider)))).flat();
    return preferences.length > 0 || !anyProvider ? preferences : resolveSpecs(specs, false);
  }

  function preferencesOf({ id, defaultModel, systemPrompt }: (typeof allRoles)[number]): Promise<ModelPreference[]> {
    const { defaults } = config.models;
    if (Object.hasOwn(defaults, id)) return resolveSpecs(defaults[id] ?? [], true);
    const isCustom = systemPrompt !== undefined;
    return resolveSpecs(defaultModel ? [defaultModel] : [], config.provider.mix || isCustom);
  }

  const byRole = await Promise.all(allRoles.map(async (role) => [role.id, await preferencesOf(role)] as const));
  // A step that names no provider is never dropped, since that would quietly move work to a dearer model.
  const resolveLadder = async ([role, specs]: [string, string[]]) =>
    [role, (await Promise.all(specs.map((spec) => resolveSpecs([spec], true)))).flat()] as const;
  const ladders = await Promise.all(Object.entries(config.models.ladders).map(resolveLadder));
  const roster: Roster = {
    providers,
    roles,
    casts: Object.fromEntries(byRole),
    ladders: ladders.length > 0 ? Object.fromEntries(ladders) : undefined,
    alternates: await resolveSpecs(ALTERNATES, config.provider.mix),
    models: modelsByProvider(config),
    maxAgents: config.server.maxConcurrentAgents,
  };
  return { roster, warnings: [...warnings] };
}
