import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isCollection, isMap, isScalar, parseDocument } from 'yaml';
import { InputError } from '../core/base/errors.ts';
import { checkLayer, readLayer } from './layer.ts';
import { plain } from './spellings.ts';

const CHANGE = 'The change';

export interface Change {
  path: string[];
  /** Null removes the key, so that its default applies. */
  value: unknown;
}

/** Changes keys of a config file, keeping its comments and the way they are spelled. A bad value changes nothing. */
export function editConfig(file: string, changes: Change[]): void {
  readLayer(file);
  const target = existsSync(file) ? realpathSync(file) : file;
  const document = parseDocument(existsSync(target) ? readFileSync(target, 'utf8') : '', { merge: true });
  for (const { path, value } of changes) {
    const spelled: unknown[] = [];
    for (const name of path) {
      const parent = document.getIn(spelled, true);
      if (!isCollection(parent) && spelled.length > 0 && document.hasIn(spelled)) document.deleteIn(spelled);
      const keys = isMap(parent) ? parent.items.map(({ key }) => (isScalar(key) ? key.value : key)) : [];
      spelled.push(keys.find((key) => plain(String(key)) === plain(name)) ?? name);
    }
    if (value !== null) document.setIn(spelled, document.createNode(value));
    else if (document.hasIn(spelled)) document.deleteIn(spelled);
  }
  const known = readLayer(file)?.warnings.map((warning) => warning.replace(file, CHANGE)) ?? [];
  const stray = checkLayer(CHANGE, document.toJS()).warnings.find((warning) => !known.includes(warning));
  if (stray) throw new InputError(stray.replace(', and ignored', ''));
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  writeFileSync(`${target}.new`, String(document), { mode: 0o600 });
  renameSync(`${target}.new`, target);
}
