import { existsSync } from 'node:fs';
import { providerIds } from '../config/providers.ts';
import type { Config } from '../config/schema.ts';
import { warningAboutModel } from '../core/base/models.ts';
import type { Problem } from '../core/base/problems.ts';
import type { Role } from '../core/base/roles.ts';
import { looksLikeList } from '../permissions/rules.ts';
import { expandPath } from '../processes/sandbox/locations.ts';

function lateWarnings({ budget: { thresholds } }: Config): Problem[] {
  const message = 'The run waits for you before it gets this far.';
  return (['warning', 'critical'] as const)
    .filter((name) => thresholds[name] > thresholds.pause)
    .map((name) => ({ key: `budget.thresholds.${name}`, message }));
}

const reversedWarnings = ({ budget: { thresholds } }: Config): Problem[] =>
  thresholds.critical < thresholds.warning
    ? [{ key: 'budget.thresholds.critical', message: 'It is below the first warning, so it comes before that.' }]
    : [];

const missingPaths = ({ sandbox }: Config, env: NodeJS.ProcessEnv): Problem[] =>
  (['write', 'read'] as const).flatMap((list) =>
    sandbox[list]
      .filter((path) => !existsSync(expandPath(path, env) ?? ''))
      .map((path) => ({ key: `sandbox.${list}`, message: `${path} does not exist, so it has no effect.` })),
  );

function doubtfulModels(config: Config, roles: readonly Role[]): Problem[] {
  const doubts = (key: string, specs: string[]) =>
    specs.flatMap((spec) => warningAboutModel(spec, providerIds(config)) ?? []).map((message) => ({ key, message }));
  return [
    ...Object.entries(config.models.defaults).flatMap(([role, specs]) => doubts(`models.defaults.${role}`, specs)),
    ...roles.flatMap(({ id, defaultModel }) => doubts(`role ${id}`, defaultModel ? [defaultModel] : [])),
  ];
}

const listsAsOneRule = ({ permissions }: Config): Problem[] =>
  (['allow', 'deny'] as const).flatMap((list) =>
    permissions[list].filter(looksLikeList).map((rule) => ({
      key: `permissions.${list}`,
      message: `"${rule}" is read as one rule, with its commas. Write each rule on a line of its own.`,
    })),
  );

const commandsWithArguments = ({ providers }: Config): Problem[] =>
  Object.entries(providers).flatMap(([id, { command = '' }]) => {
    const message = `There is no program "${command}". Give its arguments apart from the command.`;
    return /\s/.test(command) && !existsSync(command) ? { key: `providers.${id}`, message } : [];
  });

/** The settings that are valid, but have no effect as things are. The key for one of the user's `roles` is `role ID`. */
export const ineffectiveSettings = (config: Config, roles: readonly Role[], env: NodeJS.ProcessEnv): Problem[] => [
  ...lateWarnings(config),
  ...reversedWarnings(config),
  ...missingPaths(config, env),
  ...listsAsOneRule(config),
  ...commandsWithArguments(config),
  ...doubtfulModels(config, roles),
];
