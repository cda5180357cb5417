import { Ajv, type AnySchema, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { oneLine } from '../core/base/text.ts';

const DRAFTS = { '2020-12': Ajv2020, '2019-09': Ajv2019, 'draft-07': Ajv };
type Draft = keyof typeof DRAFTS;

const readers = new Map<Draft, InstanceType<(typeof DRAFTS)[Draft]>>();

/** Why it is no schema of that draft, if it is none. */
function faultIn(schema: AnySchema, draft: Draft): string | undefined {
  const reader = readers.get(draft) ?? new DRAFTS[draft]({ strict: false });
  readers.set(draft, reader);
  return reader.validateSchema(schema) ? undefined : reader.errorsText(reader.errors?.slice(0, 1), { dataVar: '#' });
}

function draftsOf(named: unknown): Draft[] {
  if (named === undefined) return ['2020-12', 'draft-07'];
  const drafts = (Object.keys(DRAFTS) as Draft[]).filter((draft) => String(named).includes(draft));
  if (drafts.length > 0) return drafts;
  // Where the older drafts differ from 07, their schemas are not valid by it, and so are never misread.
  if (/draft-0[46]|json-schema\.org\/schema/.test(String(named))) return ['draft-07'];
  throw new Error(`$schema must name one of ${Object.keys(DRAFTS).join(', ')}`);
}

/** Many patterns escape what needs no escape, such as `\-`, which the flag `u` forbids. */
function patternOf(source: string, flags: string): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    if (/\\(?:[pPAZzhQ]|u\{)/.test(source)) throw error;
    return new RegExp(source);
  }
}

/** Throws, with the cause, unless it is a JSON Schema. `warn` hears of keywords and formats that are not enforced. */
export function compileSchema(given: unknown, warn: (text: string) => void = () => {}): ValidateFunction {
  if (typeof given !== 'boolean' && (typeof given !== 'object' || given === null || Array.isArray(given)))
    throw new Error('it must be an object');
  const { $schema, ...rest }: Record<string, unknown> = typeof given === 'boolean' ? {} : { ...given };
  if (rest.$async) throw new Error('$async is no part of JSON Schema');
  const schema = typeof given === 'boolean' ? given : rest;
  const drafts = draftsOf($schema);
  const draft = drafts.find((each) => faultIn(schema, each) === undefined);
  if (!draft) throw new Error(faultIn(schema, drafts[0] ?? '2020-12'));
  const options: Options = {
    ...{ allErrors: true, meta: false, validateSchema: false, ownProperties: true, multipleOfPrecision: 9 },
    ...{ strict: false, strictSchema: 'log' },
    code: { regExp: Object.assign(patternOf, { code: 'patternOf' }) },
    logger: { log() {}, error() {}, warn: (text) => warn(String(text).replace(/^strict mode: /, '')) },
  };
  // An instance remembers each `$id`, so no two schemas share one.
  return formats.default(new DRAFTS[draft](options)).compile(schema);
}

export function describeError({ instancePath, message, params }: ErrorObject): string {
  const named = params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
  return oneLine(
    `${instancePath || 'The value'} ${message}${named === undefined ? '' : `: ${JSON.stringify(named)}`}`,
    400,
  );
}
