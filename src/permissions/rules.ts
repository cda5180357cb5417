import { z } from 'zod';

export type Rule = { text: string } & (
  | { kind: 'command'; words: string[]; exact: boolean }
  /** `line` is a whole command line, and `tool` the title of any other request. */
  | { kind: 'edit' | 'read' | 'fetch' | 'tool' | 'line'; pattern: string }
);

/** Claude Code's tools, as our forms. */
const TOOLS = new Map(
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

const FORMS = 'Write a command (git push), edit:PATH, read:PATH, fetch:HOST or tool:NAME.';
const WORD = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\S)+/gs;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'([^']*)'/gs;

const unquote = (word: string) =>
  word.replace(QUOTED, (_, double?: string, single?: string) => single ?? double?.replace(/\\(["\\])/g, '$1') ?? '');

/** Words as a rule writes them. */
export const spell = (words: readonly string[]): string =>
  words.map((word) => (/^[^\s"'\\;&|]+$/.test(word) ? word : `"${word.replace(/["\\]/g, '\\$&')}"`)).join(' ');

function formOf(text: string): [form: string, rest: string] {
  const [, name = '', inner] = /^([A-Z]\w*)(?:\((.*)\))?$/s.exec(text) ?? [];
  const form = TOOLS.get(name);
  if (form === 'run') return [!inner || inner.includes('*') ? 'run' : 'exact', inner?.replace(/:\*$/, '') ?? '*'];
  if (form === 'fetch') return [form, inner?.replace(/^domain:/, '') ?? '*'];
  // There, `//tmp` is absolute and `/src` is in the project.
  if (form) return [form, inner?.replace(/^\/(?!\/)/, './').replace(/^\/\//, '/') ?? '**'];
  if (inner !== undefined) return [name, inner];
  if (name === 'WebSearch' || text.startsWith('mcp__')) return ['tool', `${text}*`];
  const [, prefix, rest = ''] = /^([a-z]+):(.*)$/is.exec(text) ?? [];
  return prefix ? [prefix.toLowerCase().replace('write', 'edit'), rest] : ['run', text.replace(/:\*$/, '')];
}

/** The rule, or what is wrong with it. */
function read(text: string): Rule | string {
  const [form, rest] = formOf(text.trim());
  const pattern = rest.trim();
  if (pattern === '') return `This rule names nothing. ${FORMS}`;
  if (form === 'edit' || form === 'read' || form === 'fetch' || form === 'tool' || form === 'line') {
    return { text, kind: form, pattern };
  }
  if (form !== 'run' && form !== 'exact') return `"${form}" is not a kind of rule. ${FORMS}`;
  if (/[;&|]/.test(pattern.replace(QUOTED, ''))) {
    return 'The parts of a compound command are judged one by one, so write a rule for each.';
  }
  return { text, kind: 'command', words: (pattern.match(WORD) ?? []).map(unquote), exact: form === 'exact' };
}

export const LONGEST_RULE = 2000;

/** An entry of `permissions.allow` or `permissions.deny`. */
export const ruleSchema = z
  .string()
  .max(LONGEST_RULE)
  .superRefine((text, context) => {
    const rule = text.length > LONGEST_RULE ? undefined : read(text);
    if (typeof rule === 'string') context.addIssue({ code: 'custom', message: rule });
  });

/** For text that has passed `ruleSchema`. */
export function parseRule(text: string): Rule {
  const rule = read(text);
  if (typeof rule === 'string') throw new Error(`Bad permission rule "${text}". ${rule}`);
  return rule;
}
