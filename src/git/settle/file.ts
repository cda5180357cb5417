import type { Git } from '../git.ts';
import { mergeAdditions } from './additions.ts';
import { mergeJson } from './json.ts';
import { mergeKeyedLines } from './keyed-lines.ts';
import { readEdits } from './lines.ts';
import { changedValue, Doubt, mapSides, type Sides } from './sides.ts';

// Settles one text file. Texts hold one byte in each character, so any encoding that extends ASCII comes back intact.

const JSON_FILE = /\.(jsonc?|ipynb|webmanifest|code-workspace|babelrc|swcrc)$/i;
const BYTE_ORDER_MARK = '\xef\xbb\xbf';
/** Longer lines are generated or minified, and would make the patterns that read code slow. */
const MAX_LINE_BYTES = 2000;
const MAX_CHANGED_LINES = 5000;

export interface Settled {
  text: string;
  how: string;
}

async function mergeByFormat(git: Git, path: string, texts: Sides<string>): Promise<Settled> {
  if (JSON_FILE.test(path)) return { text: mergeJson(texts), how: 'merged by key' };
  const edits = await readEdits(git, texts);
  const changed = [...edits.landed, ...edits.task].flatMap(({ lines }) => lines);
  if (changed.length > MAX_CHANGED_LINES || changed.some((line) => line.replace(/\r?\n$/, '').length > MAX_LINE_BYTES))
    throw new Doubt('the changes are too large');
  if (/\.ya?ml$/i.test(path)) return { text: mergeKeyedLines('yaml', texts, edits), how: 'merged by key' };
  if (/\.toml$/i.test(path)) return { text: mergeKeyedLines('toml', texts, edits), how: 'merged by key' };
  return { text: mergeAdditions(path, edits), how: 'kept the additions of both sides' };
}

/**
 * The byte order mark and the last line break are merged apart from the lines. Otherwise an addition at either end of
 * the file would look like a change of the line next to it.
 */
export async function settleFile(git: Git, path: string, texts: Sides<string>): Promise<Settled> {
  const mark = mapSides(texts, (text) => (text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : ''));
  const isOpenEnded = (text: string) => text !== '' && !text.endsWith('\n');
  const lineBreak = texts.landed.includes('\r\n') ? '\r\n' : '\n';
  const bodies = mapSides(texts, (text) => {
    const body = text.startsWith(BYTE_ORDER_MARK) ? text.slice(BYTE_ORDER_MARK.length) : text;
    return isOpenEnded(body) ? body + lineBreak : body;
  });
  const { text, how } = await mergeByFormat(git, path, bodies);
  const body = changedValue(mapSides(texts, isOpenEnded)) ? text.replace(/\r?\n$/, '') : text;
  return { text: changedValue(mark) + body, how };
}
