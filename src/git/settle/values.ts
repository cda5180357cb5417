import { isDeepStrictEqual } from 'node:util';
import { changedSide, Doubt, mapSides, type Sides } from './sides.ts';

// A three-way merge of parsed JSON, YAML or TOML. A key that is absent has the value undefined.

type Table = Record<string, unknown>;

const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);

/** The keys of both sides. The task's new keys follow the key that they follow in the task, after any landed there. */
export function mergeOrder({ base, landed, task }: Sides<string[]>): string[] {
  const [inBase, inTask] = [new Set(base), new Set(task)];
  const positions = new Map(landed.map((key, i) => [key, i]));
  const isLandedAddition = (key?: string) => key !== undefined && !inBase.has(key) && !inTask.has(key);
  const added = Array.from({ length: landed.length + 1 }, (): string[] => []);
  let position = 0;
  for (const key of task) {
    position = (positions.get(key) ?? position - 1) + 1;
    while (isLandedAddition(landed[position])) position++;
    if (!positions.has(key)) added[position]?.push(key);
  }
  return added.flatMap((keys, i) => [...keys, ...landed.slice(i, i + 1)]);
}

/** Whether the keys that both lists have come in the same order in both. */
export function isInSameOrder(a: string[], b: string[]): boolean {
  const [inA, inB] = [new Set(a), new Set(b)];
  return isDeepStrictEqual(
    a.filter((key) => inB.has(key)),
    b.filter((key) => inA.has(key)),
  );
}

export const entryKey = (entry: unknown): string =>
  JSON.stringify(entry, (_, value) => (typeof value === 'bigint' ? String(value) : value));

/** What an entry of a list is about: a table's name, or the `requests` of `requests>=2`. */
function subjectOf(entry: unknown): unknown {
  if (isTable(entry)) return entry.id ?? entry.name ?? entry.key ?? entry.path ?? entryKey(entry);
  if (typeof entry === 'string') return /^(@?[\w./-]+)\s*[[<>=~!@(]/.exec(entry)?.[1] ?? entry;
  throw new Doubt('both sides changed a list whose entries have no names');
}

/** Merges lists to which both sides have only added. */
function mergeLists(lists: Sides<unknown[]>): unknown[] {
  const keys = mapSides(lists, (list) => list.map(entryKey));
  for (const side of [keys.landed, keys.task]) {
    const inSide = new Set(side);
    const onlyAdds = keys.base.every((key) => inSide.has(key)) && isInSameOrder(keys.base, side);
    if (!onlyAdds || inSide.size < side.length) throw new Doubt('both sides changed the same list');
  }
  const addedTo = (list: unknown[], other: Set<string>) => list.filter((entry) => !other.has(entryKey(entry)));
  const subjects = new Set(addedTo(lists.landed, new Set(keys.task)).map(subjectOf));
  if (addedTo(lists.task, new Set(keys.landed)).some((entry) => subjects.has(subjectOf(entry))))
    throw new Doubt('both sides added an entry for the same name');
  const entries = new Map([...lists.task, ...lists.landed].map((entry) => [entryKey(entry), entry]));
  return mergeOrder(keys).map((key) => entries.get(key));
}

function mergeTables(tables: Sides<Table>): Table {
  const maps = mapSides(tables, (table) => new Map(Object.entries(table)));
  const keys = new Set([...maps.landed.keys(), ...maps.task.keys()]);
  const entries = Array.from(keys, (key) => [key, mergeValues(mapSides(maps, (map) => map.get(key)))]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function mergeValues(values: Sides<unknown>): unknown {
  const side = changedSide(values, isDeepStrictEqual);
  if (side) return values[side];
  const { base, landed, task } = values;
  if (Array.isArray(base) && Array.isArray(landed) && Array.isArray(task)) return mergeLists({ base, landed, task });
  const baseTable = base ?? {};
  if (isTable(baseTable) && isTable(landed) && isTable(task)) return mergeTables({ base: baseTable, landed, task });
  throw new Doubt('both sides gave the same key different values');
}

/** Throws unless a merged file reads as the merge of what its sides read as. */
export function checkMerged(merged: unknown, values: Sides<unknown>): void {
  // Cloning gives all tables the same prototype, whichever parser made them.
  if (!isDeepStrictEqual(structuredClone(merged), mergeValues(structuredClone(values))))
    throw new Doubt('the merged text does not hold the merged values');
}
