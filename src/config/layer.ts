import { readFileSync, statSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { InputError, messageOf } from '../core/base/errors.ts';
import { inPlainWords, invalidValues, problemsIn } from '../core/base/problems.ts';
import { oneLine } from '../core/base/text.ts';
import { configSchema } from './schema.ts';
import { expandShorthands, isMapping, type Layer, normalizeKey } from './shorthands.ts';

const MAX_FILE_BYTES = 1024 * 1024;

type JsonSchema = z.core.JSONSchema.JSONSchema;

const CONFIG_SCHEMA = z.toJSONSchema(configSchema, { io: 'input', unrepresentable: 'any' });

const asSchema = (part: unknown): JsonSchema => (isMapping(part) ? part : {});

/**
 * Converts what people type to what the schema expects: keys and choices in any letter case, a single item for a list,
 * and a number for a string. Keys that the schema lacks are dropped and added to `unknownKeys`.
 */
function coerce(value: unknown, schema: JsonSchema, path: string, unknownKeys: string[]): unknown {
  if (schema.enum) return schema.enum.find((choice) => choice === String(value).toLowerCase()) ?? value;
  if (schema.type === 'string' && (typeof value === 'number' || typeof value === 'boolean')) return String(value);
  if (schema.type === 'array' && !isMapping(value)) {
    const items = [value].flat().filter((item) => item !== null);
    return items.map((item) => coerce(item, asSchema(schema.items), path, unknownKeys));
  }
  return schema.type === 'object' && isMapping(value) ? coerceMapping(value, schema, path, unknownKeys) : value;
}

/** The schema's spelling of a key. A schema without fixed properties accepts any key as it is. */
function schemaKey({ properties }: JsonSchema, given: string): string | undefined {
  return properties ? Object.keys(properties).find((name) => normalizeKey(name) === normalizeKey(given)) : given;
}

function coerceMapping(mapping: Layer, schema: JsonSchema, path: string, unknownKeys: string[]): Layer {
  const fields = new Map<string, unknown>();
  for (const [given, field] of Object.entries(mapping)) {
    const key = schemaKey(schema, given);
    if (key === undefined) {
      unknownKeys.push(path + given);
      continue;
    }
    if (fields.has(key)) throw new Error(`${path}${key} is given twice, in different spellings`);
    const inner = asSchema(schema.properties?.[key] ?? schema.additionalProperties);
    // An empty key counts as absent, unless its schema is a union, which may allow null.
    if (field !== null || inner.anyOf) fields.set(key, coerce(field, inner, `${path}${key}.`, unknownKeys));
  }
  return Object.fromEntries(fields);
}

/** Validates one source of settings by itself, so that an error can name the source that it is in. */
export function checkLayer(source: string, given: unknown): { layer: Layer; warnings: string[] } {
  const unknownKeys: string[] = [];
  let layer: unknown;
  try {
    layer = coerce(expandShorthands(given ?? {}), CONFIG_SCHEMA, '', unknownKeys);
  } catch (error) {
    throw new InputError(`${source}: ${messageOf(error)}. Keep one.`);
  }
  if (!isMapping(layer)) throw new InputError(`${source} must hold keys and values, such as "checks: [npm test]".`);
  const { error } = configSchema.safeParse(layer, { error: inPlainWords });
  if (error) {
    throw invalidValues(`${source} has a bad value. Mend it, or remove it to get the default.`, problemsIn(error));
  }
  return {
    layer,
    warnings: unknownKeys.map((key) => `${source}: the key ${oneLine(key, 200)} is unknown, and ignored.`),
  };
}

/** Reads and validates a config file. Returns undefined if there is no such file. */
export function readLayer(file: string): ReturnType<typeof checkLayer> | undefined {
  let given: unknown;
  try {
    const stat = statSync(file, { throwIfNoEntry: false });
    if (!stat) return undefined;
    if (!stat.isFile() || stat.size > MAX_FILE_BYTES) throw new Error('it must be a file of 1 MB at most');
    const text = readFileSync(file, 'utf8');
    if (text.includes('\0')) throw new Error('it is not UTF-8 text. Save it as UTF-8');
    given = parse(text, { merge: true, logLevel: 'error' });
  } catch (error) {
    // Only the first line of the parser's message is shown. The rest quotes the file, which may hold secrets.
    throw new InputError(`Could not read ${file}: ${messageOf(error).replace(/:?\n.*/s, '')}.`);
  }
  return checkLayer(file, given);
}
