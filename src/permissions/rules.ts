import { z } from 'zod';

export type Rule = { text: string } & (
  | { kind: 'command'; words: string[]; exact: boolean }
  /** `line` is a whole command line, and `tool` the title of any other request. */
  | { kind: 'edit' | 'read' | 'fetch' | 'tool' | 'line'; pattern: string }
);

/** Maps the tool names in Claude Code's permission rules to our kinds of rule. */
const CLAUDE_TOOLS = new Map(
  Object.entries({
    Bash: 'run',
    Edit: 'edit',
    Write: 'edit',
    MultiEdit: 'edit',
    NotebookEdit: 'edit',
    Read: 'read',
    Grep: 'read',
    Glob: 'read',
    WebFetch: 'fetch',
  }),
);

const SYNTAX_HINT = 'Write a command (git push), edit:PATH, read:PATH, fetch:HOST or tool:NAME.';
const WORD = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\S)+/gs;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'([^']*)'/gs;

const unquote = (word: string) =>
  word.replace(QUOTED, (_, double?: string, single?: string) => single ?? double?.replace(/\\(["\\])/g, '$1') ?? '');

/** Joins words for a rule, and quotes those that need it. */
export const quoteWords = (words: readonly string[]): string =>
  words.map((word) => (/^[^\s"'\\;&|]+$/.test(word) ? word : `"${word.replace(/["\\]/g, '\\$&')}"`)).join(' ');

/**
 * Splits a rule into its kind and its pattern. Accepts Claude Code's syntax, such as `Bash(npm test:*)`, as well as
 * ours.
 */
function splitRule(text: string): [form: string, rest: string] {
  const [, name = '', inner] = /^([A-Z]\w*)(?:\((.*)\))?$/s.exec(text) ?? [];
  const form = CLAUDE_TOOLS.get(name);
  if (form === 'run') return [!inner || inner.includes('*') ? 'run' : 'exact', inner?.replace(/:\*$/, '') ?? '*'];
  if (form === 'fetch') return [form, inner?.replace(/^domain:/, '') ?? '*'];
  // In Claude Code's rules, `//tmp` is an absolute path and `/src` is relative to the project.
  if (form) return [form, inner?.replace(/^\/(?!\/)/, './').replace(/^\/\//, '/') ?? '**'];
  if (inner !== undefined) return [name, inner];
  if (name === 'WebSearch' || text.startsWith('mcp__')) return ['tool', `${text}*`];
  const [, prefix, rest = ''] = /^([a-z]+):(.*)$/is.exec(text) ?? [];
  return prefix ? [prefix.toLowerCase().replace('write', 'edit'), rest] : ['run', text.replace(/:\*$/, '')];
}

/** Returns the parsed rule, or a message that says what is wrong with it. */
function tryParse(text: string): Rule | string {
  const [form, rest] = splitRule(text.trim());
  const pattern = rest.trim();
  if (pattern === '') return `This rule names nothing. ${SYNTAX_HINT}`;
  if (form === 'edit' || form === 'read' || form === 'fetch' || form === 'tool' || form === 'line') {
    return { text, kind: form, pattern };
  }
  if (form !== 'run' && form !== 'exact') return `"${form}" is not a kind of rule. ${SYNTAX_HINT}`;
  if (/[;&|]/.test(pattern.replace(QUOTED, ''))) {
    return 'The parts of a compound command are judged one by one, so write a rule for each.';
  }
  return { text, kind: 'command', words: (pattern.match(WORD) ?? []).map(unquote), exact: form === 'exact' };
}

/** True if the rule has a comma outside quotes and braces, as when several rules are written on one line. */
export const looksLikeList = (text: string): boolean =>
  text
    .replace(QUOTED, '')
    .replace(/\{[^{}]*\}/g, '')
    .includes(',');

export const MAX_RULE_LENGTH = 2000;

/** An entry of `permissions.allow` or `permissions.deny`. */
export const ruleSchema = z
  .string()
  .max(MAX_RULE_LENGTH)
  .superRefine((text, context) => {
    const rule = text.length > MAX_RULE_LENGTH ? undefined : tryParse(text);
    if (typeof rule === 'string') context.addIssue({ code: 'custom', message: rule });
  });

/** Parses a rule that has passed `ruleSchema`, and throws for any other. */
export function parseRule(text: string): Rule {
  const rule = tryParse(text);
  if (typeof rule === 'string') throw new Error(`Bad permission rule "${text}". ${rule}`);
  return rule;
}
