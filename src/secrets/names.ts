export const MASK = '[masked]';

/**
 * The endings of names of secrets, to be matched in any letter case. Every part has a bounded length, because the
 * pattern is used in a lookbehind that is tried at each position.
 */
export const NAME_ENDING =
  '(?:password|passwd|passphrase|secret|token|credentials?|key|key_base|[_.-]pass|[_.-]pwd|[_.-]auth|_pat)';

const KEY_OF_SECRET =
  /(?:api|access|secret|private|signing|encryption|master|license|auth|account|client|subscription)[_.-]?key(?:_base)?$/i;
const KEY_OF_DATA = /(?:PUBLIC|PUBLISHABLE|PRIMARY|FOREIGN|SORT|PARTITION|CACHE|STORAGE|QUERY|IDEMPOTENCY)_KEY$/;
const SECRET_NAME = new RegExp(`${NAME_ENDING}$`, 'i');

/**
 * Whether a name is that of a secret. A name that ends in "key" counts only if it is a known kind of secret key or is
 * written like an environment variable.
 */
export function isSecretName(name: string): boolean {
  if (!/key(?:_base)?$/i.test(name)) return SECRET_NAME.test(name);
  return KEY_OF_SECRET.test(name) || (/^[A-Z\d_]+_KEY$/.test(name) && !KEY_OF_DATA.test(name));
}

/** Whether a value is no secret itself: a reference such as `$TOKEN`, a blank to fill in, or a word such as `true`. */
export const isPlaceholder = (value: string): boolean =>
  /^(?:\$[{(]|\$[A-Za-z_]+$|\$[A-Z_][A-Z\d_]*(?![a-z\d])|[<{]|%\w+%|%s$|#\{|process\.env|os\.(?:environ|getenv))/.test(
    value,
  ) || /^(?:[*.…]*|[*.…x]{3,}|true|false|null|nil|none|undefined|yes|no|on|off|include|omit|same-origin)$/i.test(value);

/** The variables in which the users of each forge keep its token, in the order in which they are read. */
export const FORGE_TOKEN_VARIABLES = {
  github: ['GH_TOKEN', 'GITHUB_TOKEN'],
  githubEnterprise: ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
  gitlab: ['GITLAB_TOKEN', 'GITLAB_ACCESS_TOKEN', 'GL_TOKEN'],
  gitea: ['GITEA_TOKEN', 'GITEA_SERVER_TOKEN', 'FORGEJO_TOKEN'],
};
