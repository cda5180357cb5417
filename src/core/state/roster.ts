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

/** The providers, roles and models that a run can use, as found when it was started or resumed. */
export const rosterSchema = z.object({
  /** The providers that are installed. */
  providers: z.array(z.string()).default([]),
  roles: z.array(roleSchema).default([]),
  /** For each role, its preferred models in order. */
  casts: z.record(z.string(), z.array(modelPreferenceSchema)).default({}),
  /** For each role that has one, its ladder of models from the cheapest up. */
  ladders: z.record(z.string(), z.array(modelPreferenceSchema)).optional(),
  /** Fallback models for a reviewer whose preferred models are all of the same family as the author's. */
  alternates: z.array(modelPreferenceSchema).default([]),
  /** For each provider, a model that overrides the preferences of every role. */
  models: z.record(z.string(), modelRequestSchema).default({}),
  maxAgents: z.int().default(50),
  /** True if the run must stay on the server's machine: none of its agents or checks may go to a worker. */
  homebound: z.boolean().optional(),
});
export type Roster = z.infer<typeof rosterSchema>;

export interface ModelChoice {
  provider: string;
  /** The requested models, in order of preference. */
  wishes: ModelRequest[];
}

/** An entry of `review.reviewers` is a role, or `role@model`, so that one role can review with two models. */
export function parseReviewer(reviewerSpec: string): { role: string; cast?: string } {
  const [, role = reviewerSpec, cast] = /^([^@]*)@(.+)$/.exec(reviewerSpec) ?? [];
  return { role, cast };
}

const entriesFor = (byRole: Roster['casts'] = {}, role: string) => (Object.hasOwn(byRole, role) && byRole[role]) || [];

/** A role's preferred models. There are several only if the user has listed them. */
export const listedModels = ({ casts }: Roster, role: string): ModelPreference[] => entriesFor(casts, role);

export const ladderOf = ({ ladders }: Roster, role: string): ModelPreference[] => entriesFor(ladders, role);

/**
 * A role's preferred models. For a reviewer, those of another provider than the `author`'s come first, and then those
 * of another family.
 */
function preferences(
  { roster, provider }: Pick<Run, 'roster' | 'provider'>,
  role: string,
  author?: Agent,
): ModelPreference[] {
  const own = listedModels(roster, role);
  if (!author) return own;
  const family = familyOf({ provider: author.provider, model: author.session?.model });
  const differs = (preference: ModelPreference) => familyOf(preference) !== family;
  if (new Set(own.map((preference) => preference.provider)).size > 1) {
    const distance = (each: ModelPreference) => 2 * Number(each.provider !== author.provider) + Number(differs(each));
    return own.toSorted((a, b) => distance(b) - distance(a));
  }
  if (differs(own[0] ?? { provider })) return own;
  const otherFamilies = (own.some(differs) ? own : roster.alternates).filter(differs);
  return [...otherFamilies, ...own.filter((preference) => !differs(preference))];
}

/**
 * Chooses the provider and models for a role. A model that is `named` overrides the role's preferences. A reviewer
 * prefers another provider and model family than those of the `author`.
 */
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
  const requests = chosen ? [chosen] : usual.filter((preference) => preference.provider === provider);
  return { provider, wishes: requests.flatMap(({ model, effort }) => (model || effort ? [{ model, effort }] : [])) };
}

const comparisonKey = ({ provider, wishes }: ModelChoice) =>
  JSON.stringify([provider, wishes.map(({ model, effort }) => [model, effort])]);

export const usesModel = (agent: Agent, choice: ModelChoice): boolean => comparisonKey(agent) === comparisonKey(choice);
