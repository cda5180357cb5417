import { oneLine } from '../core/base/text.ts';
import { excessInJson } from './json-limits.ts';
import type { Parse, StreamReader } from './stream-reader.ts';

/** The name is as the agent wrote it. A command without JSON has `{}` for its arguments. */
export type TextCommand = { name: string; args: unknown } | { error: string };

export const OPEN = '⟦';
const CLOSE = '⟧';
/** In characters, for one command and for any other look ahead. */
export const LONGEST = 2 * 1024 * 1024;

/** All that JSON holds outside its strings. */
const JSON_SIGN = /[{}[\],:\d.+\-Etruefalsn]/;

interface Read {
  command: TextCommand;
  /** Where the reply goes on. */
  next: number;
}

/**
 * Reads a JSON string from its opening quote. It is sound if what follows it fits JSON. If not, its closing quote
 * is probably missing, and `next` is our best guess at where the reply goes on.
 */
function* readString(reader: StreamReader, quote: number, limit: number): Parse<{ sound: boolean; next: number }> {
  let resume: number | undefined;
  let unclosed: number | undefined;
  let lineBreak: number | undefined;
  let at = quote + 1;
  for (; at < limit; at++) {
    const character = yield* reader.at(at);
    if (character === '' || character === '"') break;
    if (character === '\\' && (yield* reader.at(at + 1)) !== '\n') at++;
    else if (character === '\n') lineBreak ??= at;
    else if (character === OPEN && (yield* reader.doubled(at, OPEN))) {
      resume ??= lineBreak;
      unclosed = at++;
    } else if (character === CLOSE && (yield* reader.doubled(at, CLOSE))) {
      if (unclosed === undefined) resume ??= at + 2;
      unclosed = undefined;
      at++;
    }
  }
  if (at >= limit) return { sound: false, next: resume ?? lineBreak ?? (yield* skipString(reader, at)) };
  const follower = yield* reader.at(yield* reader.skip(at + 1, /\s/, 1000));
  if (/[,:}\]⟧]/.test(follower)) return { sound: true, next: at + 1 };
  return { sound: false, next: resume ?? unclosed ?? lineBreak ?? at + 1 };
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

function parseArguments(json: string): { args: unknown } | { fault: string } {
  const excess = excessInJson(json);
  if (excess) return { fault: excess };
  try {
    return { args: JSON.parse(json) };
  } catch (error) {
    return { fault: `is not valid: ${oneLine(String(error), 160)}` };
  }
}

/** Reads the command whose opening brackets end at `start`. */
export function* readCommand(reader: StreamReader, start: number): Parse<Read> {
  const nameStart = yield* reader.skip(start, /\s/, 1000);
  const nameEnd = yield* reader.skip(nameStart, /\w/, 64);
  const name = reader.slice(nameStart, nameEnd);
  const broken = (problem: string, next: number): Read => ({
    command: { error: `${problem} Nothing was done. Write a command as ⟦⟦ NAME {"field": "value"} ⟧⟧.` },
    next,
  });
  if (name === '') return broken('A ⟦⟦ is not followed by the name of a command.', start);

  const limit = start + LONGEST;
  let at = nameEnd;
  while (at < limit) {
    const sign = yield* reader.skip(at, /\s/, limit - at);
    const character = yield* reader.at(sign);
    if (yield* reader.doubled(sign, CLOSE)) {
      const parsed = parseArguments(reader.slice(nameEnd, sign).trim() || '{}');
      if ('fault' in parsed) return broken(`The JSON of ${name} ${parsed.fault}.`, sign + 2);
      return { command: { name, args: parsed.args }, next: sign + 2 };
    }
    if (character === '"' && at > nameEnd) {
      const { sound, next } = yield* readString(reader, sign, limit);
      at = next;
      if (!sound && at < limit) return broken(`A string in ${name} is not closed, or has an unescaped quote.`, at);
    } else if (at === nameEnd ? character === '{' || character === '[' : JSON_SIGN.test(character)) at = sign + 1;
    else return broken(`${name} is not followed by valid JSON and ⟧⟧.`, at);
  }
  return broken(`${name} is longer than 2 MB.`, at);
}
