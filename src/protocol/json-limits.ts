// JSON from agents is checked against these limits on arrival, so that later code can safely recurse over it and copy
// it.

const MAX_DEPTH = 500;
const MAX_VALUES = 250_000;

function exceededLimit(levels: number, values: number): string | undefined {
  if (levels > MAX_DEPTH) return `is nested more than ${MAX_DEPTH} levels deep`;
  return values > MAX_VALUES ? 'holds more than 250,000 values' : undefined;
}

/** The position of the quote that closes a string, or the end of the text. */
function endOfString(json: string, opening: number): number {
  let at = opening + 1;
  while (at < json.length && json[at] !== '"') at += json[at] === '\\' ? 2 : 1;
  return at;
}

/**
 * Describes the limit that a JSON text exceeds, as in "is nested more than 500 levels deep", or returns undefined. It
 * does not parse the text, which could itself take gigabytes of memory.
 */
export function excessInJson(json: string): string | undefined {
  let [levels, values] = [0, 0];
  for (let at = 0; at < json.length && exceededLimit(levels, values) === undefined; at++) {
    const character = json[at];
    if (character === '"') at = endOfString(json, at);
    else if (character === ']' || character === '}') levels--;
    else if (character === ',') values++;
    else if (character === '[' || character === '{') [levels, values] = [levels + 1, values + 1];
  }
  return exceededLimit(levels, values);
}

const isContainer = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** The same limits, for JSON that a library has parsed already. */
export function excessInValue(value: unknown): string | undefined {
  let [levels, values] = [0, 0];
  let containers = [value].filter(isContainer);
  while (containers.length > 0 && exceededLimit(levels, values) === undefined) {
    const children = containers.flatMap((container): unknown[] => Object.values(container));
    levels++;
    values += children.length;
    containers = children.filter(isContainer);
  }
  return exceededLimit(levels, values);
}
