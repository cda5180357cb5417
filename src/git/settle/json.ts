import { getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser';
import { changedSide, changedValue, Doubt, mapSides, type Sides } from './sides.ts';
import { checkMerged, entryKey, isInSameOrder, mergeOrder } from './values.ts';

// Merges JSON by key. The result is put together from the sides' own text, so layout and comments stay.

interface Value {
  node: Node;
  /** The whole file. */
  source: string;
}

/** A property or an array's entry, in the order of its text. A comma may follow the value. */
interface Member {
  /** White space and comments. */
  before: string;
  /** The key and its colon. Empty in an array. */
  label: string;
  value: Value;
  /** A comment on the rest of the line. */
  after: string;
}

interface Container {
  members: Map<string, Member>;
  hasTrailingComma: boolean;
  /** What comes before the closing bracket. */
  tail: string;
}

const NOTHING: Container = { members: new Map(), hasTrailingComma: false, tail: '' };

const endOf = (node: Node) => node.offset + node.length;
const textOf = (value?: Value) => value?.source.slice(value.node.offset, endOf(value.node));
const isSorted = (keys: string[]) => keys.every((key, i) => (keys[i - 1] ?? '') <= key);

function parse(source: string): Value {
  const errors: ParseError[] = [];
  const node = parseTree(source, errors, { allowTrailingComma: true });
  if (!node || errors.length > 0) throw new Doubt('it is not valid JSON');
  return { node, source };
}

/** Splits the text between two members into the comma, the rest of that line, and what leads up to the next member. */
function splitGap(gap: string) {
  const [, comma, after = '', before = ''] = /^(\s*,)?(?:([^\r\n]*)(?=\r?\n))?([\s\S]*)$/.exec(gap) ?? [];
  return { hasComma: comma !== undefined, after, before };
}

function containerOf({ node, source }: Value): Container {
  const children = node.children ?? [];
  const startOf = (i: number) => children[i]?.offset ?? endOf(node) - 1;
  const members = new Map<string, Member>();
  let gap = { hasComma: false, after: '', before: source.slice(node.offset + 1, startOf(0)) };
  for (const [i, child] of children.entries()) {
    const [name, value = child] = child.type === 'property' ? (child.children ?? []) : [];
    const key: string = name ? name.value : entryKey(getNodeValue(child));
    if (members.has(key)) throw new Doubt(`it has ${key} twice`);
    const { before } = gap;
    gap = splitGap(source.slice(endOf(child), startOf(i + 1)));
    const label = source.slice(child.offset, value.offset);
    members.set(key, { before, label, value: { node: value, source }, after: gap.after });
  }
  return { members, hasTrailingComma: gap.hasComma, tail: gap.before };
}

/** Layout and comments follow the side that changed them. Where both did, the landed layout stays. */
function mergeLayout({ base, landed, task }: Sides<string | undefined>): string {
  const sides = { base, landed: landed ?? base, task: task ?? base };
  const comments = mapSides(sides, (text = '') => text.trim());
  const side = changedSide(sides) ?? changedSide(comments);
  if (!side) throw new Doubt('both sides changed the same comment');
  return sides[side] ?? '';
}

function mergeKeys(containers: Sides<Container>, isObject: boolean): string[] {
  const keys = mapSides(containers, ({ members }) => [...members.keys()]);
  if (!isInSameOrder(keys.base, keys.task)) throw new Doubt('the task put keys in another order');
  const merged = mergeOrder(keys);
  return isObject && isSorted(keys.landed) && isSorted(keys.task) ? merged.sort() : merged;
}

/** A member that one side deleted takes its comments with it, so the other side must not have written any. */
function checkNoNewComment({ base, landed, task }: Sides<Member | undefined>): void {
  for (const part of ['before', 'label', 'after'] as const) {
    const text = (landed ?? task)?.[part].trim() ?? '';
    if (/\/[/*]/.test(text) && text !== base?.[part].trim())
      throw new Doubt('one side commented on what the other deleted');
  }
}

function mergeMembers(containers: Sides<Container>, isObject: boolean): string {
  const members = mergeKeys(containers, isObject).flatMap((key) => {
    const sides = mapSides(containers, (container) => container.members.get(key));
    const value = mergeText(mapSides(sides, (member) => member?.value));
    if (value === undefined) checkNoNewComment(sides);
    const layout = (part: 'before' | 'label' | 'after') => mergeLayout(mapSides(sides, (member) => member?.[part]));
    return value === undefined
      ? []
      : { before: layout('before'), text: layout('label') + value, after: layout('after') };
  });
  // On one line, the first member has other spacing than the rest.
  const spacing = Array.from(containers.landed.members.values(), ({ before }) => before);
  const hasTrailingComma = containers.landed.hasTrailingComma;
  const parts = members.map(({ before, text, after }, i) => {
    const isInline = /^ *$/.test(before + (spacing[0] ?? '\n'));
    const space = /^"[^"]*":\S/.test(text) ? '' : ' ';
    const comma = i < members.length - 1 || hasTrailingComma ? ',' : '';
    return (isInline ? (spacing[Math.min(i, 1)] ?? space) : before) + text + comma + after;
  });
  return parts.join('') + mergeLayout(mapSides(containers, ({ tail }) => tail));
}

/** Returns undefined for a value that has been deleted. */
function mergeText(values: Sides<Value | undefined>): string | undefined {
  const texts = mapSides(values, textOf);
  const side = changedSide(texts);
  if (side) return texts[side];
  const type = values.landed?.node.type;
  if (type !== values.task?.node.type || (type !== 'object' && type !== 'array'))
    throw new Doubt('both sides gave the same key different values');
  const containers = mapSides(values, (value) => (value?.node.type === type ? containerOf(value) : NOTHING));
  const members = mergeMembers(containers, type === 'object');
  return type === 'object' ? `{${members}}` : `[${members}]`;
}

export function mergeJson(texts: Sides<string>): string {
  const roots = mapSides(texts, parse);
  const above = changedValue(mapSides(roots, ({ node, source }) => source.slice(0, node.offset)));
  const below = changedValue(mapSides(roots, ({ node, source }) => source.slice(endOf(node))));
  const merged = above + mergeText(roots) + below;
  checkMerged(
    getNodeValue(parse(merged).node),
    mapSides(roots, ({ node }) => getNodeValue(node)),
  );
  return merged;
}
