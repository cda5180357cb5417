import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readLayer } from '../config/layer.ts';
import { merge } from '../config/load.ts';
import type { Layer } from '../config/spellings.ts';
import { InputError } from '../core/base/errors.ts';
import type { StartRequest } from '../engine/start.ts';
import { note } from './output.ts';

type Texts<Name extends string> = Partial<Record<Name, string>>;

export interface RunFlags
  extends Texts<'task' | 'prd' | 'plan' | 'config' | 'budget' | 'model' | 'context' | 'maxRounds' | 'maxIterations'>,
    Texts<'planner' | 'executor' | 'reviewer' | 'frontendDev' | 'frontendReviewer'> {
  project: string;
}

export function dollars(text: string): number | null {
  if (text.toLowerCase() === 'none') return null;
  const amount = Number(text.replace(/^\$/, ''));
  if (!(amount > 0)) throw new InputError(`--budget takes US dollars, such as 20 or 7.50, or "none"; not "${text}".`);
  return amount;
}

function count(flag: string, text: string | undefined): number | undefined {
  if (text === undefined || /^[1-9]\d*$/.test(text)) return text === undefined ? undefined : Number(text);
  throw new InputError(`${flag} takes a whole number from 1, not "${text}".`);
}

const items = (text?: string) =>
  text
    ?.split(',')
    .map((item) => item.trim())
    .filter(Boolean);

function models(text?: string): Layer | undefined {
  const pairs = items(text)?.map((item) => {
    const pair = /^([^:]+):(.+)$/.exec(item);
    if (!pair) throw new InputError(`--model takes agent:model[:effort], such as claude:opus; not "${item}".`);
    return pair.slice(1).map((part) => part.trim());
  });
  const twice = pairs?.find(([agent], i) => pairs.findIndex(([other]) => other === agent) < i)?.[0];
  if (twice)
    throw new InputError(`--model names ${twice} twice. To give a role its own, write --executor ${twice}:MODEL.`);
  return pairs && { agents: Object.fromEntries(pairs) };
}

/** Leaves out what was not given, and gives nothing if that is all. */
function given<T extends Layer>(fields: T): T | undefined {
  const set = Object.entries(fields).filter(([, value]) => value !== undefined);
  return set.length > 0 ? (Object.fromEntries(set) as T) : undefined;
}

export function requestOf(flags: RunFlags): StartRequest {
  const { task, prd, plan, planner, executor, frontendDev } = flags;
  if ([task, prd, plan].filter((job) => job !== undefined).length !== 1)
    throw new InputError('Say what should be done with one of --task, --prd and --plan.');
  const project = resolve(flags.project);
  const locate = (path: string) => [resolve(path), resolve(project, path)].find(existsSync) ?? resolve(path);
  const file = flags.config === undefined ? undefined : readLayer(locate(flags.config));
  if (flags.config !== undefined && !file)
    throw new InputError(`--config names ${flags.config}, which does not exist.`);
  for (const warning of file?.warnings ?? []) note(`Warning: ${warning}`);

  const top = given({
    budget: flags.budget === undefined ? undefined : { limit: dollars(flags.budget) },
    limits: given({
      rounds: count('--max-rounds', flags.maxRounds),
      attempts: count('--max-iterations', flags.maxIterations),
    }),
    models: models(flags.model),
  });
  return {
    project,
    task,
    prd: prd && locate(prd),
    plan: plan && locate(plan),
    context: items(flags.context)?.map(locate),
    roles: given({
      planner,
      executor,
      frontendDev,
      reviewer: items(flags.reviewer),
      frontendReviewer: items(flags.frontendReviewer),
    }),
    config: given(merge(file?.layer ?? {}, top ?? {})),
  };
}
