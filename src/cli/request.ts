import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readLayer } from '../config/layer.ts';
import { merge } from '../config/load.ts';
import type { Layer } from '../config/shorthands.ts';
import { InputError } from '../core/base/errors.ts';
import type { StartRequest } from '../engine/start/start-request.ts';
import { note } from './output.ts';

type StringFlags<Name extends string> = Partial<Record<Name, string>>;

export interface RunFlags
  extends StringFlags<
      'task' | 'prd' | 'plan' | 'config' | 'budget' | 'model' | 'context' | 'maxRounds' | 'maxIterations'
    >,
    StringFlags<'tag' | 'executor' | 'reviewer' | 'frontendDev' | 'frontendReviewer'> {
  project: string;
  base?: string;
  /** False after --no-planner. */
  planner?: string | false;
  issue?: string;
  pr?: boolean;
  follow?: boolean;
  bestOf?: string;
}

/** Reads the value of --budget. Returns null for "none", which means no limit. */
export function parseBudget(text: string): number | null {
  if (text.toLowerCase() === 'none') return null;
  const amount = Number(text.replace(/^\$/, ''));
  if (!(amount > 0)) throw new InputError(`--budget takes US dollars, such as 20 or 7.50, or "none"; not "${text}".`);
  return amount;
}

function parseCount(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InputError(`${flag} takes a whole number from 1, not "${text}".`);
}

const splitList = (text?: string) =>
  text
    ?.split(',')
    .map((item) => item.trim())
    .filter(Boolean);

function parseModels(text?: string): Layer | undefined {
  const pairs = splitList(text)?.map((item) => {
    const pair = /^([^:]+):(.+)$/.exec(item);
    if (!pair) throw new InputError(`--model takes agent:model[:effort], such as claude:opus; not "${item}".`);
    return pair.slice(1).map((part) => part.trim());
  });
  const repeated = pairs?.find(([agent], i) => pairs.findIndex(([other]) => other === agent) < i)?.[0];
  if (repeated)
    throw new InputError(
      `--model names ${repeated} twice. To give a role its own, write --executor ${repeated}:MODEL.`,
    );
  return pairs && { agents: Object.fromEntries(pairs) };
}

/** Drops the fields that are undefined. Returns undefined if no field is left. */
function definedFields<T extends Layer>(fields: T): T | undefined {
  const set = Object.entries(fields).filter(([, value]) => value !== undefined);
  return set.length > 0 ? (Object.fromEntries(set) as T) : undefined;
}

/** False if the run is to have no planner. */
function plannerSwitch({ planner, maxRounds }: RunFlags): false | undefined {
  if (planner !== false) return undefined;
  if (maxRounds === undefined) return false;
  throw new InputError("--max-rounds limits the planner's turns, and with --no-planner there are none.");
}

/** Turns the flags of `run` into the body of the request that starts a run. */
export function startRequestOf(flags: RunFlags): StartRequest {
  const { task, prd, plan, planner, executor, frontendDev } = flags;
  if ([task ?? flags.issue, prd, plan].filter((job) => job !== undefined).length !== 1)
    throw new InputError('Say what should be done with one of --task, --prd and --plan, or with --issue.');
  const project = resolve(flags.project);
  // A relative path is looked for in the current folder first, and then in the project.
  const locate = (path: string) => [resolve(path), resolve(project, path)].find(existsSync) ?? resolve(path);
  const file = flags.config === undefined ? undefined : readLayer(locate(flags.config));
  if (flags.config !== undefined && !file)
    throw new InputError(`--config names ${flags.config}, which does not exist.`);
  for (const warning of file?.warnings ?? []) note(`Warning: ${warning}`);

  const fromFlags = definedFields({
    budget: flags.budget === undefined ? undefined : { limit: parseBudget(flags.budget) },
    limits: definedFields({
      bestOf: parseCount('--best-of', flags.bestOf),
      rounds: parseCount('--max-rounds', flags.maxRounds),
      attempts: parseCount('--max-iterations', flags.maxIterations),
    }),
    models: parseModels(flags.model),
  });
  return {
    project,
    base: flags.base,
    issue: flags.issue,
    pr: flags.follow ? { follow: true } : flags.pr,
    task,
    prd: prd && locate(prd),
    plan: plan && locate(plan),
    tag: flags.tag,
    planner: plannerSwitch(flags),
    context: splitList(flags.context)?.map(locate),
    roles: definedFields({
      planner: planner || undefined,
      executor,
      frontendDev,
      reviewer: splitList(flags.reviewer),
      frontendReviewer: splitList(flags.frontendReviewer),
    }),
    config: definedFields(merge(file?.layer ?? {}, fromFlags ?? {})),
  };
}
