import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { oneLine } from '../core/base/text.ts';
import { planError } from './story.ts';

const MAX_DEPTH = 100;

export const looksLikeJson = (text: string): boolean => /^\s*(?:\{|\[\s*(?:[{["]|\]\s*$))/.test(text);

/** Whether the text is a JSON object that has `stages` at the top and no list of stories. */
export function isWorkflow(text: string): boolean {
  if (!/^\s*\{/.test(text)) return false;
  const keys = readJson(text).children?.map(({ children }) => String(children?.[0]?.value)) ?? [];
  const has = (pattern: RegExp) => keys.some((key) => pattern.test(key));
  return has(/^stages$/i) && !has(/^(?:user_?stories|stories|tasks|features)$/i);
}

/**
 * Returns a function that gives the line number of an offset. It is fastest if offsets are asked for in rising order.
 */
export function lineFinder(text: string): (offset: number) => number {
  let [at, line] = [0, 1];
  return (offset) => {
    if (offset < at) [at, line] = [0, 1];
    for (; at < offset; at++) if (text[at] === '\n') line++;
    return line;
  };
}

/**
 * Throws on a duplicate key, which would hide one of its values. Keys that serve as comments, such as `//`, may repeat.
 */
function checkDuplicateKeys({ type, children = [] }: Node, lineOf: (offset: number) => number): void {
  const seen = new Set<string>();
  for (const child of children) {
    const key = type === 'object' ? String(child.children?.[0]?.value) : '';
    if (seen.has(key))
      throw planError([`Line ${lineOf(child.offset)}: the key "${oneLine(key, 100)}" comes twice in one object.`]);
    if (/^(?!comment)\p{L}/iu.test(key)) seen.add(key);
    checkDuplicateKeys(child, lineOf);
  }
}

/** The parser is recursive, so the depth is checked first with the scanner, which is not. */
export function checkDepth(text: string): void {
  const scanner = createScanner(text, true);
  let depth = 0;
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const character = text.charAt(scanner.getTokenOffset());
    if (/[{[]/.test(character)) depth++;
    else if (/[}\]]/.test(character) && depth > 0) depth--;
    if (depth > MAX_DEPTH) throw planError([`It is nested more than ${MAX_DEPTH} levels deep.`]);
  }
}

/** Parses strict JSON into a tree that has the offset of every value. An error names its line and column. */
export function readJson(text: string): Node {
  checkDepth(text);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { disallowComments: true });
  if (tree && errors.length === 0) {
    checkDuplicateKeys(tree, lineFinder(text));
    return tree;
  }
  const offset = errors[0]?.offset ?? 0;
  const why = errors[0] && printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
  const column = offset - text.slice(0, offset).lastIndexOf('\n');
  throw planError([
    `Line ${lineFinder(text)(offset)}, column ${column}: the JSON is broken (${why?.toLowerCase()}). It may hold no comment, code fence or trailing comma.`,
  ]);
}
