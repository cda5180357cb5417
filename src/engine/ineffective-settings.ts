import { existsSync } from 'node:fs';
import type { Config } from '../config/schema.ts';
import type { Problem } from '../core/base/problems.ts';
import { expandPath } from '../processes/sandbox/locations.ts';

function lateWarnings({ budget: { thresholds } }: Config): Problem[] {
  const message = 'The run waits for you before it gets this far.';
  return (['warning', 'critical'] as const)
    .filter((name) => thresholds[name] > thresholds.pause)
    .map((name) => ({ key: `budget.thresholds.${name}`, message }));
}

const missingPaths = ({ sandbox }: Config, env: NodeJS.ProcessEnv): Problem[] =>
  (['write', 'read'] as const).flatMap((list) =>
    sandbox[list]
      .filter((path) => !existsSync(expandPath(path, env) ?? ''))
      .map((path) => ({ key: `sandbox.${list}`, message: `${path} does not exist, so it has no effect.` })),
  );

const namelessModels = ({ models }: Config): Problem[] =>
  Object.entries(models.defaults).flatMap(([role, specs]) =>
    specs
      .filter((spec) => !/[\p{L}\p{N}]/u.test(spec))
      .map((spec) => ({ key: `models.defaults.${role}`, message: `"${spec}" names no model, so it is passed over.` })),
  );

/** The settings that are valid, but have no effect as things are. */
export const ineffectiveSettings = (config: Config, env: NodeJS.ProcessEnv): Problem[] => [
  ...lateWarnings(config),
  ...missingPaths(config, env),
  ...namelessModels(config),
];
