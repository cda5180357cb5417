import type { z } from 'zod';
import { InputError } from './errors.ts';
import { clip } from './text.ts';

/** What is wrong with one value of some input, in plain words. */
export interface Problem {
  /** The path of the value, with dots between its parts. */
  key: string;
  message: string;
  /** The limit that a number broke, so that a form can say it in the unit of its own field. */
  limit?: Limit;
}

interface Limit {
  relation: 'at least' | 'more than' | 'at most' | 'less than';
  value: number;
}

/** Bad input that says which of its values are wrong, so that a form can show each problem beside its field. */
export class InvalidValues extends InputError {
  readonly problems: Problem[];

  constructor(message: string, problems: Problem[]) {
    super(message);
    this.problems = problems;
  }
}

type Issue = z.core.$ZodIssue | z.core.$ZodRawIssue;

const TYPE_WORDS: Record<string, string> = {
  int: 'a whole number',
  number: 'a number',
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys and values',
  record: 'keys and values',
};

function limitOf(issue: Issue): Limit | undefined {
  if (issue.code === 'too_small')
    return { relation: issue.inclusive ? 'at least' : 'more than', value: Number(issue.minimum) };
  if (issue.code === 'too_big')
    return { relation: issue.inclusive ? 'at most' : 'less than', value: Number(issue.maximum) };
  return undefined;
}

export const describeLimit = ({ relation, value }: Limit): string =>
  `It must be ${relation} ${value.toLocaleString('en', { maximumFractionDigits: 6 })}.`;

/** An error map for Zod. A schema's own message goes before it, and Zod's is used where it returns undefined. */
export function inPlainWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type')
    return issue.input === undefined ? 'It is missing.' : `It must be ${TYPE_WORDS[issue.expected] ?? issue.expected}.`;
  if (issue.code === 'invalid_value') return `It must be one of: ${issue.values.map(String).join(', ')}.`;
  if (issue.code === 'invalid_key') return issue.issues[0]?.message;
  const limit = limitOf(issue);
  if (!limit) return undefined;
  if (issue.origin !== 'string' && issue.origin !== 'array') return describeLimit(limit);
  if (issue.code === 'too_small' && limit.value === 1) return 'It may not be empty.';
  return `It must have ${limit.relation} ${limit.value} ${issue.origin === 'string' ? 'characters' : 'entries'}.`;
}

/** A huge number breaks the limit of whole numbers first, and then the value's own, which is the one to say. */
const withoutWiderLimits = (issues: z.core.$ZodIssue[]) => [
  ...new Map(
    issues.map((issue) => [`${issue.path.join('.')} ${limitOf(issue) ? issue.code : issue.message}`, issue]),
  ).values(),
];

export const problemsIn = ({ issues }: z.ZodError): Problem[] =>
  withoutWiderLimits(issues)
    .slice(0, 20)
    .map((issue) => ({
      key: issue.path.join('.'),
      message: issue.message,
      limit: 'origin' in issue && issue.origin === 'number' ? limitOf(issue) : undefined,
    }));

/** One line for each problem, which starts with the key of its value if it has one. */
export const describeProblems = (problems: Problem[]): string =>
  problems.map(({ key, message }) => (key ? `${key}: ${message}` : message)).join('\n');

/** An error about a single value. */
export const invalidValue = (key: string, message: string): InvalidValues =>
  new InvalidValues(message, [{ key, message }]);

/** An error that lists the problems under a heading. */
export const invalidValues = (heading: string, problems: Problem[]): InvalidValues =>
  new InvalidValues(
    [heading, ...problems.map(({ key, message }) => `  ${clip(key, 300)}: ${message}`)].join('\n'),
    problems,
  );
