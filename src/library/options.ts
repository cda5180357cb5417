import { existsSync } from 'node:fs';
import { z } from 'zod';
import { InputError } from '../core/base/errors.ts';
import type { IdleOption, RunOptions } from './types.ts';

const NO_TOOLS = 'generate is given no tools, and is called once for each draft';

const IGNORED_OPTIONS: Record<IdleOption, string> = {
  now: 'events carry the time of the journal',
  judgeSeam: 'give judgeGenerate, or name a model in the judge',
  outputTokensFor: 'maxOutputTokens follows effortHint',
  medic: 'a repair goes to the writer',
  testRunsFor: 'verifyTests runs once for each draft',
  toolsFor: NO_TOOLS,
  writeIntent: NO_TOOLS,
  maxSteps: NO_TOOLS,
  continueBudgetTokens: NO_TOOLS,
};

const name = z.string().min(1);
const callable = z.custom((value) => typeof value === 'function', 'Give a function');
const hook = callable.optional();

/** Strict, so that a misspelt option is an error. */
const optionsSchema = z.strictObject({
  generate: callable,
  judgeGenerate: hook,
  approve: hook,
  onEvent: hook,
  admit: hook,
  verifyWrite: hook,
  verifyTests: hook,
  verifyUnitWrite: hook,
  verifyStageBarrier: hook,
  executors: z.record(name, z.object({ run: callable })).optional(),
  humanGateWaitMs: z.union([z.number().min(0), z.literal(Number.POSITIVE_INFINITY)]).optional(),
  humanGatePollMs: z.number().min(0).max(3_600_000).optional(),
  ...Object.fromEntries(Object.keys(IGNORED_OPTIONS).map((key) => [key, z.unknown().optional()])),
  defaultModel: name,
  forceModel: name.optional(),
  concurrency: z.int().min(1).max(200).default(3),
  maxRepairs: z.int().min(0).max(99).default(6),
  runsRoot: name.default('runs'),
  sandboxRoot: name.refine(existsSync, 'There is no such folder').optional(),
  resume: z.boolean().optional(),
  rerunFailed: z.union([z.boolean(), z.strictObject({ includeDisputed: z.boolean().optional() })]).optional(),
  runMeta: z.record(z.string(), z.json().optional()).optional(),
  signal: z.instanceof(AbortSignal).optional(),
});

/** The options with their defaults, and a warning for each option that is ignored. */
export function readOptions(options: RunOptions) {
  const { data, error } = optionsSchema.safeParse(options);
  if (!data) throw new InputError(`The options are not valid:\n${z.prettifyError(error)}`);
  const ignored = Object.entries(IGNORED_OPTIONS).filter(([key]) => Reflect.get(options, key) !== undefined);
  return { data, warnings: ignored.map(([key, why]) => `options.${key}: not acted on; ${why}.`) };
}
