export const MASK = '[masked]';

/** How the name of a secret ends, in any case. Every part is bounded, since it is matched backwards from each place. */
export const NAME_ENDING =
  '(?:password|passwd|passphrase|secret|token|credentials?|key|key_base|[_.-]pass|[_.-]pwd|[_.-]auth|_pat)';

const KEY_OF_SECRET =
  /(?:api|access|secret|private|signing|encryption|master|license|auth|account|client|subscription)[_.-]?key(?:_base)?$/i;
const KEY_OF_DATA = /(?:PUBLIC|PUBLISHABLE|PRIMARY|FOREIGN|SORT|PARTITION|CACHE|STORAGE|QUERY|IDEMPOTENCY)_KEY$/;
const SECRET_NAME = new RegExp(`${NAME_ENDING}$`, 'i');

/** Most things called a key are not secret, unless they are environment variables. */
export function isSecretName(name: string): boolean {
  if (!/key(?:_base)?$/i.test(name)) return SECRET_NAME.test(name);
  return KEY_OF_SECRET.test(name) || (/^[A-Z\d_]+_KEY$/.test(name) && !KEY_OF_DATA.test(name));
}

/** A reference to a secret, a blank to fill in, or a plain setting. */
export const isStandIn = (value: string): boolean =>
  /^(?:\$[{(]|\$[A-Za-z_]+$|\$[A-Z_][A-Z\d_]*(?![a-z\d])|[<{]|%\w+%|%s$|#\{|process\.env|os\.(?:environ|getenv))/.test(
    value,
  ) || /^(?:[*.…]*|[*.…x]{3,}|true|false|null|nil|none|undefined|yes|no|on|off|include|omit|same-origin)$/i.test(value);
