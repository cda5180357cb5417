import type { ModelRequest } from '../core/base/models.ts';

/** A model, or a level of effort, as a provider lists it. */
export interface Choice {
  id: string;
  name?: string;
  description?: string;
}

const DATE = /\d{4}-?\d{2}-?\d{2}|\b\d{2}-\d{2,4}\b/g;
const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z]+|\d+/g) ?? [];

/** `4.5` and `4-5` are the same version, and neither is `5.4`. */
const termsOf = (text: string): string[] =>
  text
    .toLowerCase()
    .match(/[a-z]+|\d+(?:[.-]\d{1,2}(?!\d))*/g)
    ?.map((term) => term.replaceAll('-', '.')) ?? [];

const holds = (text: string, wish: string): boolean => {
  const terms = termsOf(text);
  return termsOf(wish).every((wanted) => terms.some((term) => term === wanted || term.startsWith(`${wanted}.`)));
};

function versionOf({ id, name }: Choice): number[] {
  const terms = termsOf(`${id} ${name ?? ''}`.replace(DATE, ' ').replace(/\d+[mkb]\b/gi, ' '));
  return (terms.find((term) => /^\d/.test(term)) ?? '0').split('.').map(Number);
}

/** Newest first; of one version, the plainest name, so that `gpt` is not `gpt-mini`. */
function byPreference(a: Choice, b: Choice): number {
  const [first, second] = [versionOf(a), versionOf(b)];
  for (let place = 0; place < Math.max(first.length, second.length); place++) {
    const newer = (second[place] ?? 0) - (first[place] ?? 0);
    if (newer !== 0) return newer;
  }
  return wordsOf(a.id).length - wordsOf(b.id).length;
}

/** The exact id, or else the newest model whose id or name holds every word of the wish. */
function matchModel(wish: string, listed: Choice[]): Choice | undefined {
  if (wordsOf(wish).length === 0) return listed.find(({ id }) => id === wish);
  return (
    listed.find(({ id }) => id.toLowerCase() === wish.trim().toLowerCase()) ??
    listed.filter(({ id, name }) => holds(`${id} ${name ?? ''}`, wish)).sort(byPreference)[0]
  );
}

export const matchEffort = (wish: string, listed: Choice[]): Choice | undefined =>
  listed.find(({ id, name }) => [id, name].some((label) => label?.toLowerCase() === wish.toLowerCase()));

/**
 * The first wish that can be met, with its model as the provider names it. A wish with no model is met by any.
 * A provider that lists nothing can't be matched against, so a single wish that could be an id is tried as it is.
 */
export function pickWish(wishes: ModelRequest[], listed: Choice[]): ModelRequest | undefined {
  const [only, ...others] = wishes;
  if (listed.length === 0 && others.length === 0 && /^\S+$/.test(only?.model ?? '')) return only;
  for (const wish of wishes) {
    if (wish.model === undefined) return wish;
    const match = matchModel(wish.model, listed);
    if (match) return { ...wish, model: match.id };
  }
  return undefined;
}
