import { z } from 'zod';
import { familyOf, type ModelWish, modelWishSchema, type Part, partSchema, readCast } from '../models.ts';
import { roleSchema } from '../roles.ts';
import type { Run } from '../state.ts';
import type { Agent } from './agent.ts';

/** Who a run can call on, as found when it was started or resumed. */
export const troupeSchema = z.object({
  /** Those that are installed. */
  providers: z.array(z.string()).default([]),
  roles: z.array(roleSchema).default([]),
  /** For each role, its preferences in order. */
  casts: z.record(z.string(), z.array(partSchema)).default({}),
  /** For a reviewer whose own preferences are all of the author's family. */
  alternates: z.array(partSchema).default([]),
  /** By provider: the model that it uses in every role. */
  models: z.record(z.string(), modelWishSchema).default({}),
  maxAgents: z.int().default(50),
  /** No agent or check of the run may go to a worker. */
  homebound: z.boolean().optional(),
});
export type Troupe = z.infer<typeof troupeSchema>;

export interface Cast {
  provider: string;
  /** In order of preference. */
  wishes: ModelWish[];
}

/** An entry of `review.reviewers` is a role, or `role@cast`, so that one role can review on two models. */
export function readSeat(seat: string): { role: string; cast?: string } {
  const [, role = seat, cast] = /^([^@]*)@(.+)$/.exec(seat) ?? [];
  return { role, cast };
}

function preferences({ troupe, provider }: Pick<Run, 'troupe' | 'provider'>, role: string, author?: Agent): Part[] {
  const own = Object.hasOwn(troupe.casts, role) ? (troupe.casts[role] ?? []) : [];
  if (!author) return own;
  const family = familyOf({ provider: author.provider, model: author.session?.model });
  const differs = (part: Part) => familyOf(part) !== family;
  if (differs(own[0] ?? { provider })) return own;
  return [...(own.some(differs) ? own : troupe.alternates).filter(differs), ...own.filter((part) => !differs(part))];
}

/** The provider and models for a role. `named` comes first; a reviewer prefers another family than the `author`'s. */
export function castFor(
  run: Pick<Run, 'troupe' | 'provider'>,
  role: string,
  { named, author }: { named?: string; author?: Agent } = {},
): Cast {
  const usual = preferences(run, role, author);
  const asked = named === undefined ? undefined : readCast(named, run.troupe.providers);
  const provider = asked?.provider ?? (asked ? undefined : usual[0]?.provider) ?? run.provider;
  const chosen =
    asked?.model || asked?.effort ? asked : Object.entries(run.troupe.models).find(([id]) => id === provider)?.[1];
  const parts = chosen ? [chosen] : usual.filter((part) => part.provider === provider);
  return { provider, wishes: parts.flatMap(({ model, effort }) => (model || effort ? [{ model, effort }] : [])) };
}

const spelled = ({ provider, wishes }: Cast) => JSON.stringify([provider, wishes.map((w) => [w.model, w.effort])]);

export const plays = (agent: Agent, cast: Cast): boolean => spelled(agent) === spelled(cast);
