import { textFor } from './sample-text.ts';

type Schema = Record<string, unknown>;

const MOST_VALUES = 10_000;
const MOST_LEVELS = 12;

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

function numberFor(schema: Schema, whole: boolean): number {
  const low = Math.max(number(schema.minimum, -Infinity), number(schema.exclusiveMinimum, -Infinity));
  const high = Math.min(number(schema.maximum, Infinity), number(schema.exclusiveMaximum, Infinity));
  const step = number(schema.multipleOf, 1);
  const [above, below] = [Math.ceil(low / step) * step, Math.floor(high / step) * step];
  const fits = (n: number) =>
    Number.isFinite(n) && n >= low && n <= high && n !== schema.exclusiveMinimum && n !== schema.exclusiveMaximum;
  return [0, above, above + step, below, below - step, whole ? 0 : (low + high) / 2].find(fits) ?? 0;
}

/** A small value that meets a JSON Schema, for simulations. An intricate `pattern` needs `examples` or a `default`. */
export function sampleOf(root: unknown): unknown {
  let left = MOST_VALUES;

  /** Lays what it refers to, all of `allOf` and the first alternative into one schema. */
  function flat(given: unknown, level: number): Schema {
    const { $ref, allOf, anyOf, oneOf, ...own } = record(given);
    if (level > MOST_LEVELS || left-- < 0) return own;
    const steps = typeof $ref === 'string' && $ref.startsWith('#') ? $ref.split('/').slice(1) : undefined;
    const target = steps?.reduce((at, name) => record(at)[name.replaceAll('~1', '/').replaceAll('~0', '~')], root);
    const parts = [target, ...list(allOf), list(anyOf)[0], list(oneOf)[0]].filter(Boolean);
    const all = [...parts.map((part) => flat(part, level + 1)), own];
    const properties = Object.fromEntries(all.flatMap((part) => Object.entries(record(part.properties))));
    return {
      ...Object.fromEntries(all.flatMap((part) => Object.entries(part))),
      properties: Object.keys(properties).length > 0 ? properties : undefined,
      required: all.flatMap(({ required }) => list(required)),
    };
  }

  /** Below a few levels it leaves out what it may, so that a schema that holds itself comes to an end. */
  function sample(given: unknown, level: number, nth = 0): unknown {
    const schema = flat(given, 0);
    const sparing = level > MOST_LEVELS / 2;
    if (level > 4 * MOST_LEVELS || left < 0) return null;
    if ('const' in schema) return schema.const;
    if (list(schema.enum).length > 0) return list(schema.enum)[nth % list(schema.enum).length];
    const shown = list(schema.examples)[nth] ?? schema.default;
    if (schema.pattern && shown !== undefined) return shown;
    const implied =
      schema.properties || list(schema.required).length > 0 ? 'object' : schema.items ? 'array' : 'string';
    const type = list(schema.type)[0] ?? schema.type ?? implied;
    if (type === 'object') {
      const properties = record(schema.properties);
      const optional = sparing ? [] : Object.keys(properties).filter((name) => properties[name] !== false);
      const names = new Set([...optional, ...list(schema.required).map(String)]);
      for (let i = 1; names.size < Math.min(number(schema.minProperties, 0), MOST_VALUES); i++) names.add(`sim${i}`);
      const of = (name: string) => (Object.hasOwn(properties, name) ? properties[name] : schema.additionalProperties);
      return Object.fromEntries(Array.from(names, (name) => [name, sample(of(name), level + 1, nth)]));
    }
    if (type === 'array') {
      const first = list(schema.prefixItems ?? schema.items);
      const rest = schema.contains ? { allOf: [schema.items, schema.contains] } : schema.items;
      const wanted = Math.max(number(schema.minItems, 0), first.length, sparing ? 0 : 1);
      const length = Math.min(wanted, number(schema.maxItems, Infinity), MOST_VALUES);
      return Array.from({ length }, (_, i) => sample(first[i] ?? rest, level + 1, schema.uniqueItems ? i : 0));
    }
    if (type === 'integer' || type === 'number')
      return numberFor(schema, type === 'integer') + nth * number(schema.multipleOf, 1);
    if (type !== 'string') return type === 'boolean' ? nth % 2 === 1 : null;
    if (typeof schema.pattern === 'string' && !FORMATS.has(String(schema.format))) {
      const short = Math.max(0, number(schema.minLength, 0) - textFor(schema.pattern).length);
      return textFor(schema.pattern, short + nth).padEnd(Math.min(number(schema.minLength, 0), MOST_VALUES), 's');
    }
    const text = FORMATS.get(String(schema.format)) ?? `${nth || ''}sim`;
    return text
      .padEnd(Math.min(number(schema.minLength, 0), MOST_VALUES), ' sim')
      .slice(0, number(schema.maxLength, Infinity));
  }

  return sample(root, 0);
}
