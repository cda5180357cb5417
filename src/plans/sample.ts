import { textFor } from './sample-text.ts';

type Schema = Record<string, unknown>;

const MAX_VALUES = 10_000;
const MAX_DEPTH = 48;
const MAX_REF_DEPTH = 12;

const FORMATS = new Map([
  ['date-time', '2000-01-01T00:00:00Z'],
  ['date', '2000-01-01'],
  ['time', '00:00:00Z'],
  ['duration', 'P1D'],
  ['email', 'sim@example.com'],
  ['uri', 'https://example.com/sim'],
  ['url', 'https://example.com/sim'],
  ['uuid', '00000000-0000-4000-8000-000000000000'],
  ['json-pointer', '/sim'],
  ['ipv4', '192.0.2.1'],
  ['ipv6', '2001:db8::1'],
]);

const record = (value: unknown): Schema => (typeof value === 'object' && value !== null ? (value as Schema) : {});
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const number = (value: unknown, otherwise: number) => (typeof value === 'number' ? value : otherwise);

function numberFor(schema: Schema, isInteger: boolean): number {
  const low = Math.max(number(schema.minimum, -Infinity), number(schema.exclusiveMinimum, -Infinity));
  const high = Math.min(number(schema.maximum, Infinity), number(schema.exclusiveMaximum, Infinity));
  const step = number(schema.multipleOf, 1);
  const [above, below] = [Math.ceil(low / step) * step, Math.floor(high / step) * step];
  const fits = (n: number) =>
    Number.isFinite(n) && n >= low && n <= high && n !== schema.exclusiveMinimum && n !== schema.exclusiveMaximum;
  return [0, above, above + step, below, below - step, isInteger ? 0 : (low + high) / 2].find(fits) ?? 0;
}

function typeOf(schema: Schema): unknown {
  const declared = list(schema.type)[0] ?? schema.type;
  if (declared !== undefined && declared !== null) return declared;
  if (schema.properties || list(schema.required).length > 0) return 'object';
  return schema.items ? 'array' : 'string';
}

function stringFor(schema: Schema, variant: number): string {
  const minLength = number(schema.minLength, 0);
  const formatted = FORMATS.get(String(schema.format));
  if (typeof schema.pattern === 'string' && formatted === undefined) {
    const missing = Math.max(0, minLength - textFor(schema.pattern).length);
    return textFor(schema.pattern, missing + variant).padEnd(Math.min(minLength, MAX_VALUES), 's');
  }
  return (formatted ?? `${variant || ''}sim`)
    .padEnd(Math.min(minLength, MAX_VALUES), ' sim')
    .slice(0, number(schema.maxLength, Infinity));
}

/** Past this depth optional properties and items are left out, so that a recursive schema comes to an end. */
const OPTIONAL_DEPTH = 6;

/** Makes sample values for one schema and its parts, up to a limit on their total number. */
class Sampler {
  readonly #root: unknown;
  #budget = MAX_VALUES;

  constructor(root: unknown) {
    this.#root = root;
  }

  /** Different values of `variant` give different samples where possible, as `uniqueItems` requires. */
  sample(given: unknown, depth: number, variant: number): unknown {
    const schema = this.#flatten(given, 0);
    if (depth > MAX_DEPTH || this.#budget < 0) return null;
    if ('const' in schema) return schema.const;
    const choices = list(schema.enum);
    if (choices.length > 0) return choices[variant % choices.length];
    const example = list(schema.examples)[variant] ?? schema.default;
    if (schema.pattern && example !== undefined) return example;
    const type = typeOf(schema);
    switch (type) {
      case 'object':
        return this.#object(schema, depth, variant);
      case 'array':
        return this.#array(schema, depth);
      case 'integer':
      case 'number':
        return numberFor(schema, type === 'integer') + variant * number(schema.multipleOf, 1);
      case 'boolean':
        return variant % 2 === 1;
      case 'string':
        return stringFor(schema, variant);
      default:
        return null;
    }
  }

  /** Merges a schema with the target of its `$ref`, all of `allOf`, and the first of `anyOf` and of `oneOf`. */
  #flatten(given: unknown, depth: number): Schema {
    const { $ref, allOf, anyOf, oneOf, ...own } = record(given);
    if (depth > MAX_REF_DEPTH || this.#budget-- < 0) return own;
    const steps = typeof $ref === 'string' && $ref.startsWith('#') ? $ref.split('/').slice(1) : undefined;
    const target = steps?.reduce(
      (at, name) => record(at)[name.replaceAll('~1', '/').replaceAll('~0', '~')],
      this.#root,
    );
    const parts = [target, ...list(allOf), list(anyOf)[0], list(oneOf)[0]].filter(Boolean);
    const all = [...parts.map((part) => this.#flatten(part, depth + 1)), own];
    const properties = Object.fromEntries(all.flatMap((part) => Object.entries(record(part.properties))));
    return {
      ...Object.fromEntries(all.flatMap((part) => Object.entries(part))),
      properties: Object.keys(properties).length > 0 ? properties : undefined,
      required: all.flatMap(({ required }) => list(required)),
    };
  }

  #object(schema: Schema, depth: number, variant: number): unknown {
    const properties = record(schema.properties);
    const optional = depth > OPTIONAL_DEPTH ? [] : Object.keys(properties).filter((name) => properties[name] !== false);
    const names = new Set([...optional, ...list(schema.required).map(String)]);
    for (let i = 1; names.size < Math.min(number(schema.minProperties, 0), MAX_VALUES); i++) names.add(`sim${i}`);
    const schemaOf = (name: string) =>
      Object.hasOwn(properties, name) ? properties[name] : schema.additionalProperties;
    return Object.fromEntries(Array.from(names, (name) => [name, this.sample(schemaOf(name), depth + 1, variant)]));
  }

  #array(schema: Schema, depth: number): unknown[] {
    const prefix = list(schema.prefixItems ?? schema.items);
    const rest = schema.contains ? { allOf: [schema.items, schema.contains] } : schema.items;
    const wanted = Math.max(number(schema.minItems, 0), prefix.length, depth > OPTIONAL_DEPTH ? 0 : 1);
    const length = Math.min(wanted, number(schema.maxItems, Infinity), MAX_VALUES);
    return Array.from({ length }, (_, i) => this.sample(prefix[i] ?? rest, depth + 1, schema.uniqueItems ? i : 0));
  }
}

/** A small value that meets a JSON Schema, for simulations. A complex `pattern` needs `examples` or a `default`. */
export const sampleOf = (schema: unknown): unknown => new Sampler(schema).sample(schema, 0, 0);
