import { isPlaceholder, isSecretName, MASK, NAME_ENDING } from './names.ts';

// Text arrives in chunks, so what may be the start of a secret is held back until the rest has come.

/** The most characters that are held back for one secret. The rest of a longer one is dropped as it arrives. */
export const MAX_SECRET_LENGTH = 16_384;
/** No `lead` looks further back than this. */
export const MAX_LEAD_LENGTH = 160;
/** A candidate of this length counts as a secret without further tests, so that no long text is scanned twice. */
const CERTAIN_LENGTH = 200;

/** One kind of secret. The string fields are sources of regular expressions. */
export interface SecretPattern {
  /** Matches the text just before the secret. Its groups are passed to `acceptsLead` and `find`. */
  lead: string;
  /** Matches a part of every lead, in any letter case. Searching for it first is many times quicker. */
  hint?: string;
  /** A further test of the lead's groups, made before any text is held back. */
  acceptsLead?(lead: (string | undefined)[]): boolean;
  /**
   * Matches the start of the secret, if the lead alone would match nearly everywhere. It makes the search
   * case-sensitive.
   */
  start?: string;
  /**
   * Matches the text after the lead that may hold the secret. While the match reaches the end of the text so far,
   * nothing is decided. It must also match every prefix of a match, or the result would depend on the chunking.
   */
  candidate: string;
  /** Set if prose or code can also match the pattern. */
  heuristic?: true;
  /** The range of the candidate to mask, or false. `next` is the character after it, or `''` at the end of the text. */
  find(candidate: string, next: string, lead: (string | undefined)[]): [from: number, to: number] | false;
}

const repeated = (kind: string) => `${kind}{0,${MAX_SECRET_LENGTH}}`;
const wholeRange = (text: string): [number, number] | false => text !== '' && text !== MASK && [0, text.length];

/** Removes trailing punctuation, which belongs to the sentence or code around the secret. */
function trimPunctuation(text: string): string {
  let end = text.length;
  while (end > 0 && '.,;:)}\\'.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

const TOKENS: [prefixes: string, rest: RegExp][] = [
  // GitHub, GitLab, DigitalOcean, Shopify, Stripe's webhooks, Linear, Docker
  ['ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- dop_v1_ shpat_ whsec_ lin_api_ dckr_pat_', /^[\w-]{16}/],
  // Stripe, Anthropic, OpenAI, Google's OAuth
  ['sk_live_ sk_test_ rk_live_ rk_test_ sk-ant- sk-proj- GOCSPX- ya29.', /^[\w-]{10}/],
  // Slack
  ['xoxb- xoxp- xoxa- xoxr- xoxs- xapp-', /^\d[\w-]{9}/],
  // OpenAI's older keys, and the many that look like them
  ['sk-', /^[\w-]{0,40}[A-Za-z\d]{16}|^(?=[\w-]{20})[\w-]{0,40}[A-Z]/],
  // npm, Hugging Face, Groq, xAI, Perplexity, Replicate
  ['npm_ hf_ gsk_ xai- pplx- r8_', /^[A-Za-z\d]{30}/],
  ['pypi-', /^AgE[\w-]{30}/],
  // AWS
  ['AKIA ASIA', /^[A-Z\d]{16}(?![A-Za-z\d])/],
  // Google's API keys
  ['AIza', /^[\w-]{30}/],
  // SendGrid
  ['SG.', /^[\w-]{16,40}\.[\w-]{16}/],
  // JSON Web Tokens
  ['eyJ', /^[\w-]{8,}\.[\w-]{2,}\./],
];
const PREFIXES = TOKENS.flatMap(([prefixes, rest]) => prefixes.split(' ').map((prefix) => ({ prefix, rest })));
const anyOf = (texts: string[]) => `(?:${[...new Set(texts)].join('|').replaceAll('.', '\\.')})`;
const PARTIAL_PREFIXES = PREFIXES.flatMap(({ prefix }) => Array.from(prefix, (_, at) => prefix.slice(0, at + 1)));
const PREFIX = `(?:${anyOf(PREFIXES.map(({ prefix }) => prefix))}|${anyOf(PARTIAL_PREFIXES)}$)`;

const token: SecretPattern = {
  // The start of a word, also after an escaped line break or a colour code.
  lead: String.raw`(?<![A-Za-z\d])|\\[nrt]|\[[\d;]{1,12}m`,
  start: PREFIX,
  candidate: repeated('[\\w.-]'),
  find(candidate) {
    const fits = PREFIXES.some(
      ({ prefix, rest }) => candidate.startsWith(prefix) && rest.test(candidate.slice(prefix.length)),
    );
    return (fits || candidate.length >= CERTAIN_LENGTH) && wholeRange(trimPunctuation(candidate));
  },
};

const telegram: SecretPattern = {
  lead: String.raw`\d{8}:`,
  hint: String.raw`\d:`,
  candidate: repeated('[\\w-]'),
  find: (candidate) => (/^AA[\w-]{30}/.test(candidate) || candidate.length >= CERTAIN_LENGTH) && wholeRange(candidate),
};

const webhook: SecretPattern = {
  lead: String.raw`hooks\.slack\.com/services/|discord\.com/api/webhooks/`,
  hint: 'hooks',
  candidate: repeated('[\\w/-]'),
  find: (candidate) => candidate.length >= 20 && wholeRange(candidate),
};

const privateKey: SecretPattern = {
  lead: '-----BEGIN [A-Z\\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----',
  hint: '-----',
  // Up to the closing line, or to a word of prose if the key was cut short or only mentioned.
  candidate: repeated('(?:(?!-----| [a-z]{2,12} )[^])'),
  find(candidate, next) {
    const body = candidate.trim();
    const from = candidate.length - candidate.trimStart().length;
    if (next === '-' && /[\w+/]{16}|^[\w+/=\r\n]{4,}$/.test(body)) return [from, from + body.length];
    const last = [...candidate.matchAll(/[A-Za-z\d+/=]{20,}/g)].at(-1);
    return last !== undefined && [from, last.index + last[0].length];
  },
};

const urlPassword: SecretPattern = {
  lead: String.raw`://[^\s/:"'<>]{0,100}:`,
  hint: '://',
  candidate: String.raw`[^\s/"'<>]{0,1000}`,
  find(candidate) {
    const password = candidate.slice(0, Math.max(0, candidate.lastIndexOf('@')));
    return !isPlaceholder(password) && wholeRange(password);
  },
};

const header: SecretPattern = {
  lead: String.raw`(authorization\\?["']?[:=,] {0,2}\\?["']?)(?:bearer|basic|token|bot) |\b(?:bearer|basic) `,
  heuristic: true,
  hint: 'bearer|basic|token|bot',
  candidate: repeated('[\\w.~+/=-]'),
  find(candidate, next, [named]) {
    // The candidate is followed by `[masked]`, so it is the name of a value that has been masked already.
    if (next === '[') return false;
    const value = trimPunctuation(candidate);
    const random = /^(?=.*\d)(?=.*[A-Za-z]).{12}|[a-z][A-Z]{2}.*[a-z][A-Z]|.{6}=$/.test(value.slice(0, CERTAIN_LENGTH));
    return (
      (named ? value.length >= 4 && !isPlaceholder(value) : random || value.length >= CERTAIN_LENGTH) &&
      wholeRange(value)
    );
  },
};

const NAME = String.raw`([\w.-]{0,60}${NAME_ENDING})`;
const ASSIGNED = String.raw`${NAME}(\\?["']?\]?[ \t]{0,8}(?:=>|:=|[=:])[ \t]{0,8}|(?<=--[\w-]{1,40}) )`;

/** A space counts as the separator of name and value only after a command-line option. */
const namesSecret = ([name = '', separator]: (string | undefined)[]) =>
  isSecretName(name) && (separator !== ' ' || name.startsWith('--'));

const quoted = (opening: string, inside: string): SecretPattern => ({
  lead: ASSIGNED + opening,
  heuristic: true,
  hint: NAME_ENDING,
  acceptsLead: namesSecret,
  candidate: repeated(inside),
  find(candidate) {
    // In `ask("Password: ")` the quote closes a string.
    const isValue = candidate.length >= CERTAIN_LENGTH || (!/^[\s,;)]/.test(candidate) && !isPlaceholder(candidate));
    return isValue && candidate.length >= 3 && wholeRange(candidate);
  },
});

const PLAIN_WORDS =
  /^(?:string|number|boolean|object|unknown|required|optional|missing|invalid|expired|incorrect|option|argument|parameter|instead|before|should|switch)$/i;

/** Whether an unquoted value of letters alone is a secret, rather than an identifier or a word of a sentence. */
function isSecretWord(word: string, name: string, separator: string, next: string): boolean {
  const isIdentifier =
    /pass|secret|token|key|cred/i.test(word) && /^[A-Za-z]+[A-Z_]|^(?:password|secret|token|key)$/.test(word);
  if (isIdentifier) return false;
  if (separator === '=') return !/[,)]/.test(next);
  if (separator === ' ') return word.length >= 6;
  const endsLine = /^[\r\n]?$/.test(next);
  return separator.startsWith(':') && endsLine && word.length >= (/pass/i.test(name) ? 6 : 16);
}

/** Whether an unquoted value after a secret's name is the secret itself. It may just as well be code or prose. */
function isLiteral(value: string, name: string, separator: string, next: string): boolean {
  if (isPlaceholder(value) || /^[=>:]/.test(value)) return false;
  if (separator === '=' && (/^[A-Z\d_]+$/.test(name) || name.startsWith('--'))) return true;
  const isCode = /^[!&*]?[\w$.?:]*[([<]|^[A-Za-z_$][\w$]{0,20}(?:(?:\??\.|::|->)[A-Za-z_$][\w$]{0,30})+!?$/.test(value);
  if (isCode || PLAIN_WORDS.test(value)) return false;
  if (/^[A-Za-z_]+[?!]?$/.test(value)) return isSecretWord(value, name, separator, next);
  return value.length >= (separator === '=' ? 3 : 6) && (separator !== ' ' || !value.startsWith('-'));
}

const unquoted = (of: 'variable' | 'field'): SecretPattern => ({
  lead: ASSIGNED,
  heuristic: true,
  hint: NAME_ENDING,
  acceptsLead: (lead) => namesSecret(lead) && /^[A-Z\d_]+$/.test(lead[0] ?? '') === (of === 'variable'),
  // An environment variable's value may contain any punctuation. Elsewhere `&`, `;` and `,` begin the next field.
  candidate: repeated(of === 'variable' ? String.raw`[^\s"'\x60]` : String.raw`[^\s"'\x60&;,]`),
  find(candidate, next, [name = '', separator = '']) {
    const value = trimPunctuation(candidate);
    return (
      (value.length >= CERTAIN_LENGTH || isLiteral(value, name, separator, candidate.charAt(value.length) || next)) &&
      wholeRange(value)
    );
  },
});

export const SECRET_PATTERNS: readonly SecretPattern[] = [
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
