import { messageOf } from '../core/base/errors.ts';
import type { Problem } from '../core/base/problems.ts';
import { type Role, rolesWith, workerRoles } from '../core/base/roles.ts';
import { listed } from '../core/base/text.ts';
import { parseReviewer } from '../core/state/roster.ts';
import { DEMO, providerIds, providerNamed } from './providers.ts';
import type { Config } from './schema.ts';

const MAX_LISTED = 30;

function unknownRoles(config: Config, custom: readonly Role[]): Problem[] {
  const check = (key: string, id: string, roles: Role[]) => {
    const ids = roles.map((role) => role.id);
    const message = `There is no role "${id}" for this. Choose from: ${listed(ids, MAX_LISTED)}.`;
    return ids.includes(id) ? [] : [{ key, message }];
  };
  return [
    ...config.review.reviewers.flatMap((entry) =>
      check('review.reviewers', parseReviewer(entry).role, workerRoles(custom)),
    ),
    ...Object.keys(config.models.defaults).flatMap((id) => check(`models.defaults.${id}`, id, rolesWith(custom))),
    ...Object.keys(config.models.ladders).flatMap((id) => check(`models.ladders.${id}`, id, workerRoles(custom))),
  ];
}

function unknownProviders(config: Config, offered: string[]): Problem[] {
  const ids = [...new Set([...providerIds(config), ...offered])];
  const check = (key: string, id: string) => {
    const exists = [...ids, DEMO].some((known) => known.toLowerCase() === id.toLowerCase());
    return exists ? [] : [{ key, message: `There is no provider "${id}". Choose from: ${listed(ids, MAX_LISTED)}.` }];
  };
  return [
    ...(config.provider.id === undefined ? [] : check('provider.id', config.provider.id)),
    ...Object.keys(config.models.agents).flatMap((id) => check(`models.agents.${id}`, id)),
    ...Object.entries(config.roles).flatMap(([role, specs = []]) =>
      [specs].flat().flatMap((spec) => check(`roles.${role}`, spec.replace(/:.*/, '').trim())),
    ),
  ];
}

/** The user's own providers that name an unknown preset, or neither a preset nor a command. */
const incompleteProviders = (config: Config): Problem[] =>
  Object.keys(config.providers).flatMap((id) => {
    try {
      providerNamed(config, id);
      return [];
    } catch (error) {
      return [{ key: `providers.${id}`, message: messageOf(error) }];
    }
  });

/**
 * The settings that name a role or a provider which does not exist. `offered` are the providers of the cluster's
 * workers. A provider need not be installed yet. In `models.defaults` one can't be told from a model, so it is not checked.
 */
export const unknownNames = (config: Config, customRoles: readonly Role[], offered: string[]): Problem[] => [
  ...unknownRoles(config, customRoles),
  ...unknownProviders(config, offered),
  ...incompleteProviders(config),
];
