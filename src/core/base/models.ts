import { z } from 'zod';

/** A model as people name it (`opus`, `gemini pro`, or an exact id), and how hard it should think. */
export const modelRequestSchema = z.object({ model: z.string().optional(), effort: z.string().optional() });
export type ModelRequest = z.infer<typeof modelRequestSchema>;

/** A provider, optionally with one of its models and an effort. */
export const modelPreferenceSchema = modelRequestSchema.extend({ provider: z.string() });
export type ModelPreference = z.infer<typeof modelPreferenceSchema>;

const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];

/** Reads `provider:model:effort`, of which any may be left out. A model's own name may hold colons. */
export function parseModelSpec(text: string, providers: readonly string[]): Partial<ModelPreference> {
  const pieces = text.split(':').map((piece) => piece.trim());
  const provider = providers.find((id) => id.toLowerCase() === pieces[0]?.toLowerCase());
  const effort = pieces.length > 1 ? EFFORTS.find((level) => level === pieces.at(-1)?.toLowerCase()) : undefined;
  if (effort) pieces.pop();
  return { provider, model: pieces.slice(provider ? 1 : 0).join(':') || undefined, effort };
}

/** False for a text such as `:::`. */
export const holdsAName = (spec: string): boolean => /[\p{L}\p{N}]/u.test(spec);

/** Says why a `provider:model:effort` that a person has typed is unlikely to name a model, if it is. */
export function warningAboutModel(spec: string, providers: readonly string[]): string | undefined {
  const { provider, model, effort } = parseModelSpec(spec, providers);
  if (!holdsAName(spec)) return `"${spec}" names no model, so it is passed over.`;
  if (spec.includes(',')) return `"${spec}" is read as one model, with its commas.`;
  if (!model?.includes(':')) return undefined;
  const onlyIfNamed = `so this counts only where a model is named "${model}".`;
  if (!provider) return `"${model.replace(/:.*/, '')}" is no provider, ${onlyIfNamed}`;
  // A tag such as `8b` belongs to the model's name. A plain word in that place is more likely a mistyped effort.
  const word = effort ? undefined : /:([a-z]+)$/i.exec(model)?.[1];
  return word && `"${word}" is no effort (${EFFORTS.join(', ')}), ${onlyIfNamed}`;
}

/** Writes a preference as `provider:model:effort`. */
export const modelSpecOf = ({ provider, model, effort }: ModelPreference): string =>
  [provider, model, effort].filter(Boolean).join(':');

const FAMILIES = { claude: /claude|opus|sonnet|haiku/i, gpt: /gpt|codex|\bo\d\b/i, gemini: /gemini/i };

/** The model's family, such as `claude`, guessed from its name or, if it has none, from the provider's. */
export const familyOf = ({ provider, model }: ModelPreference): string =>
  Object.entries(FAMILIES).find(([, pattern]) => pattern.test(model ?? provider))?.[0] ?? model ?? provider;
