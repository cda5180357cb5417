import type { Sign } from '../protocol/provider.ts';

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const valueAt = (value: unknown, path: string): unknown =>
  path.split('.').reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);

/** Fills in the `{name}` holes that `values` has. What is put in is not read again. */
export const fill = (template: string, values: Record<string, string | undefined>): string =>
  template.replace(/\{(\w+)\}/g, (hole, name: string) => (Object.hasOwn(values, name) ? values[name] : hole) ?? hole);

/** `String` throws for an object that has a field called `toString`, and an agent can send one. */
export const asText = (value: unknown): string => (typeof value === 'object' ? JSON.stringify(value) : String(value));

export const shows = (message: unknown, sign: Sign, values: Record<string, string> = {}): boolean =>
  Object.entries(sign).every(([path, wanted]) => asText(valueAt(message, path)) === fill(wanted, values));
