import type { ModelRequest } from '../core/base/models.ts';

/** A model, or a level of effort, as a provider lists it. */
export interface Choice {
  id: string;
  name?: string;
  description?: string;
}

const DATE = /\d{4}-?\d{2}-?\d{2}|\b\d{2}-\d{2,4}\b/g;
const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z]+|\d+/g) ?? [];

/** Splits a name into words and version numbers. `4.5` and `4-5` become the same term, which differs from `5.4`. */
const termsOf = (text: string): string[] =>
  text
    .toLowerCase()
    .match(/[a-z]+|\d+(?:[.-]\d{1,2}(?!\d))*/g)
    ?.map((term) => term.replaceAll('-', '.')) ?? [];

const containsTerms = (text: string, request: string): boolean => {
  const terms = termsOf(text);
  return termsOf(request).every((wanted) => terms.some((term) => term === wanted || term.startsWith(`${wanted}.`)));
};

function versionOf({ id, name }: Choice): number[] {
  const terms = termsOf(`${id} ${name ?? ''}`.replace(DATE, ' ').replace(/\d+[mkb]\b/gi, ' '));
  return (terms.find((term) => /^\d/.test(term)) ?? '0').split('.').map(Number);
}

/**
 * Sorts the newest version first. Within a version the shortest name comes first, so `gpt` is preferred to `gpt-mini`.
 */
function byPreference(a: Choice, b: Choice): number {
  const [first, second] = [versionOf(a), versionOf(b)];
  for (let place = 0; place < Math.max(first.length, second.length); place++) {
    const newer = (second[place] ?? 0) - (first[place] ?? 0);
    if (newer !== 0) return newer;
  }
  return wordsOf(a.id).length - wordsOf(b.id).length;
}

/** The model with exactly this id, or else the newest whose id or name contains every requested word. */
function matchModel(request: string, listed: Choice[]): Choice | undefined {
  if (wordsOf(request).length === 0) return listed.find(({ id }) => id === request);
  return (
    listed.find(({ id }) => id.toLowerCase() === request.trim().toLowerCase()) ??
    listed.filter(({ id, name }) => containsTerms(`${id} ${name ?? ''}`, request)).sort(byPreference)[0]
  );
}

export const matchEffort = (request: string, listed: Choice[]): Choice | undefined =>
  listed.find(({ id, name }) => [id, name].some((label) => label?.toLowerCase() === request.toLowerCase()));

/**
 * Returns the first request that matches a listed model, with the provider's id for that model. A request without a
 * model always matches. If the provider lists no models, a single request that could be an id is returned as it is.
 */
export function pickModel(requests: ModelRequest[], listed: Choice[]): ModelRequest | undefined {
  const [only, ...others] = requests;
  if (listed.length === 0 && others.length === 0 && /^\S+$/.test(only?.model ?? '')) return only;
  for (const request of requests) {
    if (request.model === undefined) return request;
    const match = matchModel(request.model, listed);
    if (match) return { ...request, model: match.id };
  }
  return undefined;
}
