import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { type Document, isCollection, isMap, isScalar, parseDocument } from 'yaml';
import { InputError } from '../core/base/errors.ts';
import { invalidValues, type Problem } from '../core/base/problems.ts';
import { checkLayer, readLayer } from './layer.ts';
import { type Config, configSchema } from './schema.ts';
import { normalizeKey } from './shorthands.ts';

/** What messages call the edited document, in place of a file name. */
const SOURCE = 'The change';

export interface Change {
  path: string[];
  /** Null removes the key, so that its default applies. */
  value: unknown;
}

/** The key of a YAML mapping that is `name` in any spelling, or `name` itself if there is none. */
function keyAsWritten(parent: unknown, name: string): unknown {
  const keys = isMap(parent) ? parent.items.map(({ key }) => (isScalar(key) ? key.value : key)) : [];
  return keys.find((key) => normalizeKey(String(key)) === normalizeKey(name)) ?? name;
}

function applyChange(document: Document, { path, value }: Change): void {
  const written: unknown[] = [];
  for (const name of path) {
    const parent = document.getIn(written, true);
    // A scalar, such as that of an empty key, has to go before keys can be set below it.
    if (!isCollection(parent) && written.length > 0 && document.hasIn(written)) document.deleteIn(written);
    written.push(keyAsWritten(parent, name));
  }
  if (value !== null) document.setIn(written, document.createNode(value));
  else if (document.hasIn(written)) document.deleteIn(written);
}

/**
 * Changes keys of a config file, keeping its comments and the spelling of its keys. If a value is invalid, a key is
 * unknown or `check` finds a problem that the file did not have before, it throws and leaves the file as it was.
 */
export function editConfig(file: string, changes: Change[], check: (config: Config) => Problem[]): void {
  const before = readLayer(file);
  const document = parseDocument(existsSync(file) ? readFileSync(file, 'utf8') : '', { merge: true });
  for (const change of changes) applyChange(document, change);
  const after = checkLayer(SOURCE, document.toJS());

  const oldWarnings = before?.warnings.map((warning) => warning.replace(file, SOURCE)) ?? [];
  const newWarning = after.warnings.find((warning) => !oldWarnings.includes(warning));
  if (newWarning) throw new InputError(newWarning.replace(', and ignored', ''));

  // A message lists the names that do exist after its first sentence, and the change may add to those.
  const identity = ({ key, message }: Problem) => `${key} ${message.split('. ')[0]}`;
  const oldProblems = check(configSchema.parse(before?.layer ?? {})).map(identity);
  const problems = check(configSchema.parse(after.layer)).filter((each) => !oldProblems.includes(identity(each)));
  if (problems.length > 0) throw invalidValues(`${SOURCE} would leave a name that does not exist.`, problems);

  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, String(document), { mode: 0o600 });
}
