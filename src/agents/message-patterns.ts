import type { MessagePattern } from '../protocol/provider.ts';

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The value at a dotted path such as `rawInput.server`, or undefined if there is none. */
export const valueAt = (value: unknown, path: string): unknown =>
  path.split('.').reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);

/** Replaces each `{name}` that `values` has. The inserted text is not searched for further placeholders. */
export const fillTemplate = (template: string, values: Record<string, string | undefined>): string =>
  template.replace(
    /\{(\w+)\}/g,
    (placeholder, name: string) => (Object.hasOwn(values, name) ? values[name] : placeholder) ?? placeholder,
  );

/** `String` throws for an object that has a field called `toString`, and an agent can send one. */
export const asText = (value: unknown): string => (typeof value === 'object' ? JSON.stringify(value) : String(value));

/** Whether a message has all the values of a pattern. `values` fills the placeholders in the pattern. */
export const matchesPattern = (
  message: unknown,
  pattern: MessagePattern,
  values: Record<string, string> = {},
): boolean =>
  Object.entries(pattern).every(([path, wanted]) => asText(valueAt(message, path)) === fillTemplate(wanted, values));

/** An object that has only this value, at a dotted path. */
export const withValueAt = (path: string, value: unknown): unknown =>
  path.split('.').reduceRight((inner, key) => ({ [key]: inner }), value);
