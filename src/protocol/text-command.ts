import { oneLine } from '../core/base/text.ts';
import { excessInJson } from './json-limits.ts';
import type { Parse, StreamReader } from './stream-reader.ts';

/**
 * A parsed command, or the error to tell the agent. The name is as written, and `args` is `{}` if no JSON was given.
 */
export type TextCommand = { name: string; args: unknown } | { error: string };

export const OPEN = '⟦';
const CLOSE = '⟧';
/** The most characters that one command may have, and that the parser looks ahead for anything else. */
export const MAX_COMMAND_LENGTH = 2 * 1024 * 1024;

const JSON_START = /[{[]/;
/** The quote that opens a string, and the characters other than white space that JSON may have outside strings. */
const JSON_CHARACTER = /["{}[\],:\d.+\-Etruefalsn]/;

interface ReadResult {
  command: TextCommand;
  /** The position at which the reply continues. */
  next: number;
}

/** What a string contains that helps to guess where the reply continues if its closing quote turns out to be missing. */
interface RecoveryPoints {
  /** Where the broken command seems to end: after its `⟧⟧`, or at a line break that comes before another `⟦⟦`. */
  commandEnd?: number;
  /** The last `⟦⟦` that has no `⟧⟧` after it. */
  nextCommand?: number;
  firstLineBreak?: number;
}

/** Notes a pair of command brackets inside a string. */
function noteBrackets(points: RecoveryPoints, bracket: string, at: number): void {
  if (bracket === OPEN) {
    points.commandEnd ??= points.firstLineBreak;
    points.nextCommand = at;
    return;
  }
  if (points.nextCommand === undefined) points.commandEnd ??= at + 2;
  points.nextCommand = undefined;
}

/** Scans a string up to its closing quote, the end of the reply or `limit`, and returns that position as `end`. */
function* scanString(reader: StreamReader, quote: number, limit: number): Parse<RecoveryPoints & { end: number }> {
  const points: RecoveryPoints = {};
  let at = quote + 1;
  for (; at < limit; at++) {
    const character = yield* reader.at(at);
    if (character === '' || character === '"') break;
    if (character === '\\' && (yield* reader.at(at + 1)) !== '\n') at++;
    else if (character === '\n') points.firstLineBreak ??= at;
    else if ((character === OPEN || character === CLOSE) && (yield* reader.doubled(at, character))) {
      noteBrackets(points, character, at);
      at++;
    }
  }
  return { ...points, end: at };
}

/**
 * Reads a JSON string from its opening quote. It is valid if the text after it can be JSON. Otherwise its closing quote
 * is probably missing, and `next` is our best guess at where the reply continues.
 */
function* readString(reader: StreamReader, quote: number, limit: number): Parse<{ valid: boolean; next: number }> {
  const { end, commandEnd, nextCommand, firstLineBreak } = yield* scanString(reader, quote, limit);
  if (end >= limit) return { valid: false, next: commandEnd ?? firstLineBreak ?? (yield* skipString(reader, end)) };
  const following = yield* reader.at(yield* reader.skip(end + 1, /\s/, 1000));
  if (/[,:}\]⟧]/.test(following)) return { valid: true, next: end + 1 };
  return { valid: false, next: commandEnd ?? nextCommand ?? firstLineBreak ?? end + 1 };
}

/** Passes over the rest of a string that is too long to keep. */
function* skipString(reader: StreamReader, from: number): Parse<number> {
  for (let at = from; ; at++) {
    reader.release(at);
    const character = yield* reader.at(at);
    if (character === '"') return at + 1;
    if (character === '' || character === '\n') return at;
    if (character === '\\') at++;
  }
}

const malformed = (problem: string, next: number): ReadResult => ({
  command: { error: `${problem} Nothing was done. Write a command as ⟦⟦ NAME {"field": "value"} ⟧⟧.` },
  next,
});

function parseCommand(name: string, json: string, next: number): ReadResult {
  const excess = excessInJson(json);
  if (excess) return malformed(`The JSON of ${name} ${excess}.`, next);
  try {
    return { command: { name, args: JSON.parse(json) }, next };
  } catch (error) {
    return malformed(`The JSON of ${name} is not valid: ${oneLine(String(error), 160)}.`, next);
  }
}

/** Reads a command's JSON, if it has any, and its closing brackets. `start` is the position after its name. */
function* readArguments(reader: StreamReader, name: string, start: number, limit: number): Parse<ReadResult> {
  let at = start;
  while (at < limit) {
    const token = yield* reader.skip(at, /\s/, limit - at);
    if (yield* reader.doubled(token, CLOSE)) {
      return parseCommand(name, reader.slice(start, token).trim() || '{}', token + 2);
    }
    const character = yield* reader.at(token);
    const expected = at === start ? JSON_START : JSON_CHARACTER;
    if (!expected.test(character)) return malformed(`${name} is not followed by valid JSON and ⟧⟧.`, at);
    if (character !== '"') {
      at = token + 1;
      continue;
    }
    const { valid, next } = yield* readString(reader, token, limit);
    at = next;
    if (!valid && at < limit) return malformed(`A string in ${name} is not closed, or has an unescaped quote.`, at);
  }
  return malformed(`${name} is longer than 2 MB.`, at);
}

/** Reads the command whose opening brackets end at `start`. */
export function* readCommand(reader: StreamReader, start: number): Parse<ReadResult> {
  const nameStart = yield* reader.skip(start, /\s/, 1000);
  const nameEnd = yield* reader.skip(nameStart, /\w/, 64);
  const name = reader.slice(nameStart, nameEnd);
  if (name === '') return malformed('A ⟦⟦ is not followed by the name of a command.', start);
  return yield* readArguments(reader, name, nameEnd, start + MAX_COMMAND_LENGTH);
}
