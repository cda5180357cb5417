import { getNodeValue, type Node } from 'jsonc-parser';
import { lines } from '../core/base/text.ts';
import type { Edit } from './story.ts';

/**
 * An object's fields, looked up without regard to letter case, `-`, `_` and spaces. Null and empty ones are left out.
 * Taking a field removes it, so that `rest` can list those that were not understood.
 */
export class Fields {
  readonly #remaining = new Map<string, { key: string; value: Node }>();

  constructor(node: Node) {
    for (const { children: [key, value] = [] } of node.type === 'object' ? (node.children ?? []) : []) {
      if (key && value && value.type !== 'null' && value.children?.length !== 0)
        this.#remaining.set(key.value.toLowerCase().replace(/[-_ ]/g, ''), { key: key.value, value });
    }
  }

  /** Takes every one of these fields that is present. */
  all(...names: string[]): Node[] {
    return names.flatMap((name) => this.take(name) ?? []);
  }

  /** Takes the first of these fields that is present. */
  take(...names: string[]): Node | undefined {
    const name = names.find((each) => this.#remaining.has(each)) ?? '';
    const found = this.#remaining.get(name);
    this.#remaining.delete(name);
    return found?.value;
  }

  /** The keys of the remaining lists that have an item for which `test` holds. */
  listsWith(test: (item: Node) => boolean): string[] {
    return [...this.#remaining.values()].filter(({ value }) => value.children?.some(test)).map(({ key }) => key);
  }

  rest(): string {
    const rows = Array.from(this.#remaining.values(), ({ key, value }) => textOf(value) && `${key}: ${textOf(value)}`);
    return lines(...rows);
  }
}

export function textOf(node?: Node): string {
  if (!node || node.type === 'null') return '';
  return node.children ? JSON.stringify(getNodeValue(node)) : String(node.value).trim();
}

/** The items of an array. Any other value counts as a list of one. */
export function itemsOf(node?: Node): Node[] {
  if (!node) return [];
  return node.type === 'array' ? (node.children ?? []) : [node];
}

export const valuesOf = (node: Node): Node[] => (node.children ?? []).flatMap(({ children }) => children?.[1] ?? []);

/**
 * Reads a list of strings, or of objects that have a string under one of `names`. An object of such lists is flattened.
 */
export function textsOf(node: Node | undefined, ...names: string[]): string[] {
  const groups = node?.type === 'object' ? valuesOf(node) : [];
  const grouped = groups.length > 0 && groups.every(({ type }) => type === 'array');
  return (grouped ? groups.flatMap(itemsOf) : itemsOf(node))
    .map((item) => {
      const fields = new Fields(item);
      return textOf(fields.take(...names)) || (item.type === 'object' ? fields.rest() : textOf(item));
    })
    .filter(Boolean);
}

/** Reads the criteria from a list, or from one string with a criterion on each line. */
export function acceptanceOf(criteria: Node | undefined): string[] {
  if (criteria?.type !== 'string') return textsOf(criteria, 'text', 'description', 'criterion', 'criteria', 'title');
  return textOf(criteria)
    .split('\n')
    .map((row) => row.trim().replace(/^[-*+•] /, ''))
    .filter(Boolean);
}

/**
 * The edit that sets a field of an object to a string. If there is no such field, it is added after the last. Of two
 * with the same name, the later is set, since that is the one that is read.
 */
export function setField(source: string, object: Node, name: string, value: string): Edit {
  const fields = object.children ?? [];
  const text = JSON.stringify(value);
  const old = fields.findLast(({ children }) => textOf(children?.[0]).toLowerCase() === name)?.children?.[1];
  if (old) return { at: old.offset, length: old.length, text };
  const last = fields.at(-1) ?? object;
  const gap = /\s*$/.exec(source.slice(Math.max(0, last.offset - 200), last.offset))?.[0];
  return { at: last.offset + last.length, length: 0, text: `,${gap}"${name}":${gap && ' '}${text}` };
}
