import { Ajv, type AnySchema, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { oneLine } from '../core/base/text.ts';

const DRAFTS = { '2020-12': Ajv2020, '2019-09': Ajv2019, 'draft-07': Ajv };
type Draft = keyof typeof DRAFTS;

const metaValidators = new Map<Draft, InstanceType<(typeof DRAFTS)[Draft]>>();

/** Why the schema is not valid under that draft, or undefined if it is valid. */
function faultIn(schema: AnySchema, draft: Draft): string | undefined {
  const validator = metaValidators.get(draft) ?? new DRAFTS[draft]({ strict: false });
  metaValidators.set(draft, validator);
  return validator.validateSchema(schema)
    ? undefined
    : validator.errorsText(validator.errors?.slice(0, 1), { dataVar: '#' });
}

function draftsOf(named: unknown): Draft[] {
  if (named === undefined) return ['2020-12', 'draft-07'];
  const drafts = (Object.keys(DRAFTS) as Draft[]).filter((draft) => String(named).includes(draft));
  if (drafts.length > 0) return drafts;
  // Drafts 04 and 06 are read as 07. A schema that uses what has changed since fails validation, so it is not misread.
  if (/draft-0[46]|json-schema\.org\/schema/.test(String(named))) return ['draft-07'];
  throw new Error(`$schema must name one of ${Object.keys(DRAFTS).join(', ')}`);
}

/**
 * Compiles a pattern, and retries without the flag `u`, which forbids common needless escapes such as `\-`. There is no
 * retry if the pattern has an escape that would silently mean something else without the flag.
 */
function patternOf(source: string, flags: string): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    if (/\\(?:[pPAZzhQ]|u\{)/.test(source)) throw error;
    return new RegExp(source);
  }
}

/**
 * Compiles a JSON Schema, or throws with the reason. `warn` is called for keywords and formats that are not enforced.
 */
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
  // Each schema gets a new Ajv instance, because an instance refuses an `$id` that it has seen before.
  return formats.default(new DRAFTS[draft](options)).compile(schema);
}

export function describeError({ instancePath, message, params }: ErrorObject): string {
  const named = params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
  return oneLine(
    `${instancePath || 'The value'} ${message}${named === undefined ? '' : `: ${JSON.stringify(named)}`}`,
    400,
  );
}
