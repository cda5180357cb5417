import { isSecretName, isStandIn, MASK, NAME_ENDING } from './names.ts';

/** The most that is held back for one secret. What goes on past it is dropped as it comes. */
export const LONGEST_SECRET = 16_384;
/** No `lead` looks further back than this. */
export const LONGEST_LEAD = 160;
/** From this length on a candidate counts as secret, so that no long stretch is looked at twice. */
const SURELY = 200;

/**
 * One kind of secret. While `extent` reaches the end of the text so far, nothing is decided. So that chunking can't
 * matter, it must match every beginning of what it matches.
 */
export interface Shape {
  /** What comes just before the secret. Its groups are passed to `find`. */
  lead: string;
  /** Every lead holds this, in any case. Looking for it first is many times quicker. */
  hint?: string;
  /** Narrows the lead by its groups, before anything is held back. */
  follows?(lead: (string | undefined)[]): boolean;
  /** How the secret starts, where the lead alone would match nearly everywhere. Case matters only then. */
  start?: string;
  extent: string;
  /** Prose and code can look like it. */
  guess?: true;
  /** The part of the extent to mask. `next` is the character after it, or `''` at the end. */
  find(extent: string, next: string, lead: (string | undefined)[]): [from: number, to: number] | false;
}

const run = (kind: string) => `${kind}{0,${LONGEST_SECRET}}`;
const all = (text: string): [number, number] | false => text !== '' && text !== MASK && [0, text.length];

/** Leaves the punctuation of the sentence or the code around it. */
function bare(text: string): string {
  let end = text.length;
  while (end > 0 && '.,;:)}\\'.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

const TOKENS: [prefixes: string, rest: RegExp][] = [
  ['ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- dop_v1_ shpat_ whsec_ lin_api_ dckr_pat_', /^[\w-]{16}/],
  ['sk_live_ sk_test_ rk_live_ rk_test_ sk-ant- sk-proj- GOCSPX- ya29.', /^[\w-]{10}/],
  ['xoxb- xoxp- xoxa- xoxr- xoxs- xapp-', /^\d[\w-]{9}/],
  ['sk-', /^[\w-]{0,40}[A-Za-z\d]{16}|^(?=[\w-]{20})[\w-]{0,40}[A-Z]/],
  ['npm_ hf_ gsk_ xai- pplx- r8_', /^[A-Za-z\d]{30}/],
  ['pypi-', /^AgE[\w-]{30}/],
  ['AKIA ASIA', /^[A-Z\d]{16}(?![A-Za-z\d])/],
  ['AIza', /^[\w-]{30}/],
  ['SG.', /^[\w-]{16,40}\.[\w-]{16}/],
  ['eyJ', /^[\w-]{8,}\.[\w-]{2,}\./],
];
const PREFIXES = TOKENS.flatMap(([prefixes, rest]) => prefixes.split(' ').map((prefix) => ({ prefix, rest })));
const anyOf = (texts: string[]) => `(?:${[...new Set(texts)].join('|').replaceAll('.', '\\.')})`;
const BEGINNINGS = PREFIXES.flatMap(({ prefix }) => Array.from(prefix, (_, at) => prefix.slice(0, at + 1)));
const PREFIX = `(?:${anyOf(PREFIXES.map(({ prefix }) => prefix))}|${anyOf(BEGINNINGS)}$)`;

const token: Shape = {
  // The start of a word, also after an escaped line break or a colour code.
  lead: String.raw`(?<![A-Za-z\d])|\\[nrt]|\[[\d;]{1,12}m`,
  start: PREFIX,
  extent: run('[\\w.-]'),
  find(extent) {
    const fits = PREFIXES.some(
      ({ prefix, rest }) => extent.startsWith(prefix) && rest.test(extent.slice(prefix.length)),
    );
    return (fits || extent.length >= SURELY) && all(bare(extent));
  },
};

const telegram: Shape = {
  lead: String.raw`\d{8}:`,
  hint: String.raw`\d:`,
  extent: run('[\\w-]'),
  find: (extent) => (/^AA[\w-]{30}/.test(extent) || extent.length >= SURELY) && all(extent),
};

const webhook: Shape = {
  lead: String.raw`hooks\.slack\.com/services/|discord\.com/api/webhooks/`,
  hint: 'hooks',
  extent: run('[\\w/-]'),
  find: (extent) => extent.length >= 20 && all(extent),
};

const privateKey: Shape = {
  lead: '-----BEGIN [A-Z\\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----',
  hint: '-----',
  // Up to the closing line, or to a word of prose if the key was cut short or only mentioned.
  extent: run('(?:(?!-----| [a-z]{2,12} )[^])'),
  find(extent, next) {
    const body = extent.trim();
    const from = extent.length - extent.trimStart().length;
    if (next === '-' && /[\w+/]{16}|^[\w+/=\r\n]{4,}$/.test(body)) return [from, from + body.length];
    const last = [...extent.matchAll(/[A-Za-z\d+/=]{20,}/g)].at(-1);
    return last !== undefined && [from, last.index + last[0].length];
  },
};

const urlPassword: Shape = {
  lead: String.raw`://[^\s/:"'<>]{0,100}:`,
  hint: '://',
  extent: String.raw`[^\s/"'<>]{0,1000}`,
  find(extent) {
    const password = extent.slice(0, Math.max(0, extent.lastIndexOf('@')));
    return !isStandIn(password) && all(password);
  },
};

const header: Shape = {
  lead: String.raw`(authorization\\?["']?[:=,] {0,2}\\?["']?)(?:bearer|basic|token|bot) |\b(?:bearer|basic) `,
  guess: true,
  hint: 'bearer|basic|token|bot',
  extent: run('[\\w.~+/=-]'),
  find(extent, next, [named]) {
    // This is the name of a value that is masked already.
    if (next === '[') return false;
    const value = bare(extent);
    const random = /^(?=.*\d)(?=.*[A-Za-z]).{12}|[a-z][A-Z]{2}.*[a-z][A-Z]|.{6}=$/.test(value.slice(0, SURELY));
    return (named ? value.length >= 4 && !isStandIn(value) : random || value.length >= SURELY) && all(value);
  },
};

const NAME = String.raw`([\w.-]{0,60}${NAME_ENDING})`;
const ASSIGNED = String.raw`${NAME}(\\?["']?\]?[ \t]{0,8}(?:=>|:=|[=:])[ \t]{0,8}|(?<=--[\w-]{1,40}) )`;

/** Only an option takes its value after a mere space. */
const namesSecret = ([name = '', sign]: (string | undefined)[]) =>
  isSecretName(name) && (sign !== ' ' || name.startsWith('--'));

const quoted = (opening: string, inside: string): Shape => ({
  lead: ASSIGNED + opening,
  guess: true,
  hint: NAME_ENDING,
  follows: namesSecret,
  extent: run(inside),
  find(extent) {
    // In `ask("Password: ")` the quote closes a string.
    const isValue = extent.length >= SURELY || (!/^[\s,;)]/.test(extent) && !isStandIn(extent));
    return isValue && extent.length >= 3 && all(extent);
  },
});

const PLAIN_WORDS =
  /^(?:string|number|boolean|object|unknown|required|optional|missing|invalid|expired|incorrect|option|argument|parameter|instead|before|should|switch)$/i;

/** Without quotes, what follows a name is as likely to be code or prose as a secret. */
function isLiteral(value: string, name: string, sign: string, next: string): boolean {
  if (isStandIn(value) || /^[=>:]/.test(value)) return false;
  if (sign === '=' && (/^[A-Z\d_]+$/.test(name) || name.startsWith('--'))) return true;
  const isCode = /^[!&*]?[\w$.?:]*[([<]|^[A-Za-z_$][\w$]{0,20}(?:(?:\??\.|::|->)[A-Za-z_$][\w$]{0,30})+!?$/.test(value);
  if (isCode || PLAIN_WORDS.test(value)) return false;
  if (/^[A-Za-z_]+[?!]?$/.test(value)) {
    if (/pass|secret|token|key|cred/i.test(value) && /^[A-Za-z]+[A-Z_]|^(?:password|secret|token|key)$/.test(value))
      return false;
    if (sign === '=') return !/[,)]/.test(next);
    if (sign === ' ') return value.length >= 6;
    return sign.startsWith(':') && /^[\r\n]?$/.test(next) && value.length >= (/pass/i.test(name) ? 6 : 16);
  }
  return value.length >= (sign === '=' ? 3 : 6) && (sign !== ' ' || !value.startsWith('-'));
}

const unquoted = (of: 'variable' | 'field'): Shape => ({
  lead: ASSIGNED,
  guess: true,
  hint: NAME_ENDING,
  follows: (lead) => namesSecret(lead) && /^[A-Z\d_]+$/.test(lead[0] ?? '') === (of === 'variable'),
  // A variable's value may hold any sign. Elsewhere `&`, `;` and `,` begin the next field.
  extent: run(of === 'variable' ? String.raw`[^\s"'\x60]` : String.raw`[^\s"'\x60&;,]`),
  find(extent, next, [name = '', sign = '']) {
    const value = bare(extent);
    return (value.length >= SURELY || isLiteral(value, name, sign, extent.charAt(value.length) || next)) && all(value);
  },
});

export const SHAPES: readonly Shape[] = [
  privateKey,
  urlPassword,
  header,
  quoted('"', String.raw`(?:[^"\\\r\n]|\\.?)`),
  quoted("'", String.raw`[^'\r\n]`),
  quoted(String.raw`\\"`, String.raw`[^"\\\r\n]`),
  unquoted('variable'),
  unquoted('field'),
  telegram,
  webhook,
  token,
];
