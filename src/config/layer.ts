import { readFileSync, statSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { InputError, messageOf } from '../core/base/errors.ts';
import { lines, oneLine } from '../core/base/text.ts';
import { configSchema } from './schema.ts';
import { isMapping, type Layer, plain, respell } from './spellings.ts';

const FILE_BYTES = 1024 * 1024;

type Shape = z.core.JSONSchema.JSONSchema;

const SHAPE = z.toJSONSchema(configSchema, { io: 'input', unrepresentable: 'any' });

const asShape = (part: unknown): Shape => (isMapping(part) ? part : {});

/** Brings what people type to what the schema names: any letter case, one item for a list, an empty key for none. */
function tidy(value: unknown, shape: Shape, path: string, unknown: string[]): unknown {
  if (shape.enum) return shape.enum.find((choice) => choice === String(value).toLowerCase()) ?? value;
  if (shape.type === 'string' && (typeof value === 'number' || typeof value === 'boolean')) return String(value);
  if (shape.type === 'array' && !isMapping(value)) {
    const items = [value].flat().filter((item) => item !== null);
    return items.map((item) => tidy(item, asShape(shape.items), path, unknown));
  }
  if (shape.type !== 'object' || !isMapping(value)) return value;

  const fields = new Map<string, unknown>();
  for (const [given, field] of Object.entries(value)) {
    const key = shape.properties ? Object.keys(shape.properties).find((name) => plain(name) === plain(given)) : given;
    if (key === undefined) {
      unknown.push(path + given);
      continue;
    }
    if (fields.has(key)) throw new Error(`${path}${key} is given twice, in different spellings`);
    const inner = asShape(shape.properties?.[key] ?? shape.additionalProperties);
    if (field !== null || inner.anyOf) fields.set(key, tidy(field, inner, `${path}${key}.`, unknown));
  }
  return Object.fromEntries(fields);
}

/** Checks one source of settings by itself, so that a fault is reported with where it was written. */
export function checkLayer(source: string, given: unknown): { layer: Layer; warnings: string[] } {
  const unknown: string[] = [];
  let layer: unknown;
  try {
    layer = tidy(respell(given ?? {}), SHAPE, '', unknown);
  } catch (error) {
    throw new InputError(`${source}: ${messageOf(error)}. Keep one.`);
  }
  if (!isMapping(layer)) throw new InputError(`${source} must hold keys and values, such as "checks: [npm test]".`);
  const faults = configSchema.safeParse(layer).error?.issues ?? [];
  if (faults.length > 0) {
    const named = faults.slice(0, 20).map(({ path, message }) => `  ${path.join('.')}: ${message}`);
    throw new InputError(lines(`${source} has a bad value. Mend it, or remove it to get the default.`, ...named));
  }
  return { layer, warnings: unknown.map((key) => `${source}: the key ${oneLine(key, 200)} is unknown, and ignored.`) };
}

/** Gives undefined when there is no such file. */
export function readLayer(file: string): ReturnType<typeof checkLayer> | undefined {
  let given: unknown;
  try {
    const stat = statSync(file, { throwIfNoEntry: false });
    if (!stat) return undefined;
    if (!stat.isFile() || stat.size > FILE_BYTES) throw new Error('it must be a file of 1 MB at most');
    const text = readFileSync(file, 'utf8');
    if (text.includes('\0')) throw new Error('it is not UTF-8 text. Save it as UTF-8');
    given = parse(text, { merge: true, logLevel: 'error' });
  } catch (error) {
    // Past its first line, the parser's message quotes the file, which may hold keys.
    throw new InputError(`Could not read ${file}: ${messageOf(error).replace(/:?\n.*/s, '')}.`);
  }
  return checkLayer(file, given);
}
