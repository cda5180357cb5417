import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { oneLine } from '../core/base/text.ts';
import { faulty } from './story.ts';

const MOST_LEVELS = 100;

export const looksLikeJson = (text: string): boolean => /^\s*(?:\{|\[\s*(?:[{["]|\]\s*$))/.test(text);

/** Is it a JSON object with `stages` at the top, and no list of stories? */
export function isWorkflow(text: string): boolean {
  if (!/^\s*\{/.test(text)) return false;
  const keys = readJson(text).children?.map(({ children }) => String(children?.[0]?.value)) ?? [];
  const has = (pattern: RegExp) => keys.some((key) => pattern.test(key));
  return has(/^stages$/i) && !has(/^(?:user_?stories|stories|tasks|features)$/i);
}

/** Gives the line of an offset. */
export function lineFinder(text: string): (offset: number) => number {
  let [at, line] = [0, 1];
  return (offset) => {
    if (offset < at) [at, line] = [0, 1];
    for (; at < offset; at++) if (text[at] === '\n') line++;
    return line;
  };
}

/** A key that comes twice would hide one of its values. Those that stand in for comments may. */
function refuseRepeats({ type, children = [] }: Node, lineOf: (offset: number) => number): void {
  const seen = new Set<string>();
  for (const child of children) {
    const key = type === 'object' ? String(child.children?.[0]?.value) : '';
    if (seen.has(key))
      throw faulty([`Line ${lineOf(child.offset)}: the key "${oneLine(key, 100)}" comes twice in one object.`]);
    if (/^(?!comment)\p{L}/iu.test(key)) seen.add(key);
    refuseRepeats(child, lineOf);
  }
}

/** Strict JSON, with the place of every value. */
export function readJson(text: string): Node {
  const scanner = createScanner(text, true);
  for (let depth = 0; scanner.getPosition() < text.length; ) {
    scanner.scan();
    const sign = text.charAt(scanner.getTokenOffset());
    depth += /[{[]/.test(sign) ? 1 : /[}\]]/.test(sign) && depth > 0 ? -1 : 0;
    if (depth > MOST_LEVELS) throw faulty([`It is nested more than ${MOST_LEVELS} levels deep.`]);
  }
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { disallowComments: true });
  if (tree && errors.length === 0) {
    refuseRepeats(tree, lineFinder(text));
    return tree;
  }
  const offset = errors[0]?.offset ?? 0;
  const why = errors[0] && printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
  const column = offset - text.slice(0, offset).lastIndexOf('\n');
  throw faulty([
    `Line ${lineFinder(text)(offset)}, column ${column}: the JSON is broken (${why?.toLowerCase()}). It may hold no comment, code fence or trailing comma.`,
  ]);
}
