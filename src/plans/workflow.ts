import type { z } from 'zod';
import { InputError, messageOf } from '../core/base/errors.ts';
import { oneLine } from '../core/base/text.ts';
import { readJson } from './json.ts';
import { checkRules } from './workflow-rules.ts';
import { type Plan, planSchema } from './workflow-schema.ts';
import { unusedIn } from './workflow-unused.ts';

const MAX_PLAN_CHARS = 1024 * 1024;

/** Each error and warning starts with the path of what it is about, such as `stages.0.nodes.1.contract`. */
export type ParsedPlan = { ok: true; plan: Plan; warnings: string[] } | { ok: false; errors: string[] };

function describeIssue(issue: z.core.$ZodIssue): string[] {
  const at = (...more: string[]) => oneLine([...issue.path, ...more].join('.'), 300) || 'The plan';
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => `${at(key)}: there is no such field here.`);
  const missing = issue.path.length > 0 && issue.input === undefined;
  return [`${at()}: ${missing ? 'it is required' : issue.message}.`];
}

function readValue(given: unknown): unknown {
  const text = (typeof given === 'string' ? given : (JSON.stringify(given) ?? 'null')).replace(/^\uFEFF/, '');
  if (text.length > MAX_PLAN_CHARS) throw new InputError('It is larger than 1 MB.');
  // This rejects duplicate keys and deep nesting, and names the line of a syntax error.
  readJson(text);
  return JSON.parse(text);
}

/** Reads a workflow from its JSON text or from a parsed value. It reports all errors at once. */
export function parsePlan(json: unknown): ParsedPlan {
  let value: unknown;
  try {
    value = readValue(json);
  } catch (error) {
    return { ok: false, errors: [oneLine(messageOf(error), 500)] };
  }
  const { data: plan, error } = planSchema.safeParse(value, { reportInput: true });
  const rules = checkRules(value);
  const errors = [...(error?.issues.flatMap(describeIssue) ?? []), ...rules.errors];
  if (!plan || errors.length > 0) return { ok: false, errors };
  return { ok: true, plan, warnings: [...unusedIn(plan), ...rules.warnings] };
}
