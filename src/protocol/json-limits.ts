// JSON from agents is held to these limits where it comes in, so that later code may recurse over it and copy it.

const MOST_LEVELS = 500;
const MOST_VALUES = 250_000;

function excess(levels: number, values: number): string | undefined {
  if (levels > MOST_LEVELS) return `is nested more than ${MOST_LEVELS} levels deep`;
  return values > MOST_VALUES ? 'holds more than 250,000 values' : undefined;
}

/** The position of the quote that closes a string, or the end of the text. */
function endOfString(json: string, opening: number): number {
  let at = opening + 1;
  while (at < json.length && json[at] !== '"') at += json[at] === '\\' ? 2 : 1;
  return at;
}

/**
 * Which limit the text is past, as in "is nested more than 500 levels deep". It needs no parsing, which for a long
 * text of tiny values would itself take gigabytes.
 */
export function excessInJson(json: string): string | undefined {
  let [levels, values] = [0, 0];
  for (let at = 0; at < json.length && excess(levels, values) === undefined; at++) {
    const character = json[at];
    if (character === '"') at = endOfString(json, at);
    else if (character === ']' || character === '}') levels--;
    else if (character === ',') values++;
    else if (character === '[' || character === '{') [levels, values] = [levels + 1, values + 1];
  }
  return excess(levels, values);
}

const isContainer = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** The same limits, for JSON that a library has parsed already. */
export function excessInValue(value: unknown): string | undefined {
  let [levels, values] = [0, 0];
  let containers = [value].filter(isContainer);
  while (containers.length > 0 && excess(levels, values) === undefined) {
    const children = containers.flatMap((container): unknown[] => Object.values(container));
    levels++;
    values += children.length;
    containers = children.filter(isContainer);
  }
  return excess(levels, values);
}
