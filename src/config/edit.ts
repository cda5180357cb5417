import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { InputError } from '../core/base/errors.ts';
import { invalidValues, type Problem } from '../core/base/problems.ts';
import { lines } from '../core/base/text.ts';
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

const commentsOn = (node: unknown): string => (isNode(node) ? lines(node.commentBefore, node.comment) : '');

/** Entries that stay in a list keep their comments. Those of the others go to its end, as they may be about more. */
function keepEntryComments(old: YAMLSeq, list: YAMLSeq): void {
  const left = [...old.items];
  list.items = list.items.map((entry) => {
    const at = left.findIndex((earlier) => String(earlier) === String(entry));
    return at < 0 ? entry : left.splice(at, 1)[0];
  });
  list.comment = lines(...left.map(commentsOn)) || undefined;
}

/** Puts a node at a path. The key stays as it is, and the comments on the old value go to the new one. */
function replace(document: Document, path: unknown[], node: Node): void {
  const old = document.getIn(path, true);
  if (isScalar(old) && isScalar(node)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
  else node.commentBefore = commentsOn(old) || undefined;
  if (isSeq(old) && isSeq(node)) keepEntryComments(old, node);
  document.setIn(path, node);
}

/** Removes a key. The comments around it may be about more than that key, so they stay in its place. */
function remove(document: Document, path: unknown[]): void {
  const parent = document.getIn(path.slice(0, -1), true);
  if (!document.hasIn(path)) return;
  if (isMap(parent)) {
    const at = parent.items.findIndex(({ key }) => (isScalar(key) ? key.value : key) === path.at(-1));
    const [pair, next] = parent.items.slice(at);
    const kept = lines(commentsOn(pair?.key), commentsOn(pair?.value));
    if (kept && isNode(next?.key)) next.key.commentBefore = lines(kept, next.key.commentBefore);
    else if (kept) parent.comment = lines(kept, parent.comment);
  }
  document.deleteIn(path);
}

function applyChange(document: Document, { path, value }: Change): void {
  // Such a key would be written, and then left out whenever the file is read.
  if (path.includes('__proto__')) throw new InputError('"__proto__" can\'t be a name. Choose another.');
  const written: unknown[] = [];
  for (const name of path) {
    const parent = document.getIn(written, true);
    if (!isCollection(parent) && written.length > 0 && document.hasIn(written)) {
      // An empty key has nothing to remove below it, and has to become a mapping before keys can be set there.
      if (value === null && isScalar(parent) && parent.value === null) return;
      replace(document, written, new YAMLMap());
    }
    written.push(keyAsWritten(parent, name));
  }
  if (value === null) remove(document, written);
  else replace(document, written, document.createNode(value));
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
