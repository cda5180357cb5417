import { z } from 'zod';
import {
  familyOf,
  type ModelPreference,
  type ModelRequest,
  modelPreferenceSchema,
  modelRequestSchema,
  parseModelSpec,
} from '../base/models.ts';
import { roleSchema } from '../base/roles.ts';
import type { Agent } from './agent.ts';
import type { Run } from './run.ts';

/** Who a run can call on, as found when it was started or resumed. */
export const rosterSchema = z.object({
  /** Those that are installed. */
  providers: z.array(z.string()).default([]),
  roles: z.array(roleSchema).default([]),
  /** For each role, its preferences in order. */
  casts: z.record(z.string(), z.array(modelPreferenceSchema)).default({}),
  /** For a reviewer whose own preferences are all of the author's family. */
  alternates: z.array(modelPreferenceSchema).default([]),
  /** By provider: the model that it uses in every role. */
  models: z.record(z.string(), modelRequestSchema).default({}),
  maxAgents: z.int().default(50),
  /** No agent or check of the run may go to a worker. */
  homebound: z.boolean().optional(),
});
export type Roster = z.infer<typeof rosterSchema>;

export interface ModelChoice {
  provider: string;
  /** In order of preference. */
  wishes: ModelRequest[];
}

/** An entry of `review.reviewers` is a role, or `role@cast`, so that one role can review on two models. */
export function parseReviewer(seat: string): { role: string; cast?: string } {
  const [, role = seat, cast] = /^([^@]*)@(.+)$/.exec(seat) ?? [];
  return { role, cast };
}

function preferences(
  { roster, provider }: Pick<Run, 'roster' | 'provider'>,
  role: string,
  author?: Agent,
): ModelPreference[] {
  const own = Object.hasOwn(roster.casts, role) ? (roster.casts[role] ?? []) : [];
  if (!author) return own;
  const family = familyOf({ provider: author.provider, model: author.session?.model });
  const differs = (part: ModelPreference) => familyOf(part) !== family;
  if (differs(own[0] ?? { provider })) return own;
  return [...(own.some(differs) ? own : roster.alternates).filter(differs), ...own.filter((part) => !differs(part))];
}

/** The provider and models for a role. `named` comes first; a reviewer prefers another family than the `author`'s. */
export function chooseModel(
  run: Pick<Run, 'roster' | 'provider'>,
  role: string,
  { named, author }: { named?: string; author?: Agent } = {},
): ModelChoice {
  const usual = preferences(run, role, author);
  const asked = named === undefined ? undefined : parseModelSpec(named, run.roster.providers);
  const provider = asked?.provider ?? (asked ? undefined : usual[0]?.provider) ?? run.provider;
  const chosen =
    asked?.model || asked?.effort ? asked : Object.entries(run.roster.models).find(([id]) => id === provider)?.[1];
  const parts = chosen ? [chosen] : usual.filter((part) => part.provider === provider);
  return { provider, wishes: parts.flatMap(({ model, effort }) => (model || effort ? [{ model, effort }] : [])) };
}

const spelled = ({ provider, wishes }: ModelChoice) =>
  JSON.stringify([provider, wishes.map((w) => [w.model, w.effort])]);

export const usesModel = (agent: Agent, cast: ModelChoice): boolean => spelled(agent) === spelled(cast);
