import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { type Edit, planError } from './story.ts';

const MAX_LINES = 20_000;
const MAX_LEVELS = 32;
/** The parser is slow on very deep nesting, so the plainest forms of it are refused before it runs. */
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){33}|^[ \t]{200,}[-*+>\d]/m;
/** Matches the start of a line. Its groups are the indentation, the bullet, the mark in `[ ]` and a checkbox emoji. */
const MARGIN =
  /^([\s>]*)(?:([-*+•◦▪‣●·–—]|(?:\d{1,9}|i{1,3}|iv|vi{0,3}|i?x)[.)])(?:\s+|(?=\[[ x]\])))?(?:\\?\[( ?[xX✓✔] ?|[ /~!?>-]? ?|\u00A0)\\?\](?![(:[])|([☐☑☒✅⬜❌⏳🔲🚧])\uFE0F?)?\s*/u;
const FRONT_MATTER = /^\s*---[ \t]*\r?\n[\w-]+:[\s\S]*?\n---[ \t]*$/my;

/** These inline constructs are turned off: only the block structure is needed, and some of them take quadratic time. */
const INLINE = [
  'attention',
  'autolink',
  'codeText',
  'htmlText',
  'labelEnd',
  'labelStartImage',
  'labelStartLink',
  'definition',
];

/** The parser takes quadratic time in the number of lists, so it gets about this many lines at a time. */
const PART_LINES = 200;
/** Outside code and HTML, such a line ends every block before it, so a part may start there. */
const STARTS_BLOCK = /^(?:#{1,6}|[-*+]) +\S/;

/** One line of a Markdown file. Plans are read line by line, because Markdown would join labels into one paragraph. */
export interface Row {
  line: number;
  /** Where `source` starts in the file. */
  at: number;
  source: string;
  /** The text without heading marks, bullet and checkbox. */
  text: string;
  kind: 'heading' | 'item' | 'text' | 'blank' | 'rule' | 'verbatim';
  /** A heading's level, or else the indentation. */
  depth: number;
  /** The line's checkbox, with the edit that would tick it. */
  box?: { ticked: boolean; tick: Edit };
}

const tooDeep = () => planError([`Its lists or quotations are nested more than ${MAX_LEVELS} levels deep.`]);

function* blocks(node: Nodes, levels = 0): Generator<Nodes> {
  if (levels > MAX_LEVELS) throw tooDeep();
  if (node.type === 'root' || node.type === 'list') {
    for (const child of node.children) yield* blocks(child, levels);
  } else if (node.type === 'listItem' || node.type === 'blockquote') {
    for (const child of node.children) yield* blocks(child, levels + 1);
  } else yield node;
}

/** Fills in a row as a list item, text or blank line, reading its source from the offset `from`. */
function readAsText(row: Row, from = 0): void {
  const [margin = '', indent = '', bullet, mark, emoji] = MARGIN.exec(row.source.slice(from)) ?? [];
  row.text = row.source.slice(from + margin.length).trim();
  row.depth = indent.replaceAll('\t', '    ').length;
  if (row.text === '') {
    row.kind = 'blank';
    return;
  }
  row.kind = bullet || mark !== undefined || emoji ? 'item' : 'text';
  const start = row.at + from;
  if (emoji) {
    const tick = { at: start + margin.indexOf(emoji), length: emoji.length, text: '☑' };
    row.box = { ticked: /[☑☒✅]/u.test(emoji), tick };
  } else if (mark !== undefined) {
    const tick = { at: start + margin.indexOf('[') + 1, length: mark.length, text: 'x' };
    row.box = { ticked: /[x✓✔]/i.test(mark), tick };
  }
}

function readAsHeading(row: Row, depth: number): void {
  const from = /^[ \t>]*#*[ \t]*/.exec(row.source)?.[0].length;
  readAsText(row, from);
  const text = row.box ? row.text : row.source.slice(from);
  Object.assign(row, { kind: 'heading', depth, text: text.replace(/ #+ *$/, '').trim() });
}

/** Reads lines of prose. One that starts with `##` is a heading even if the space after the marks is missing. */
function readAsProse(rows: Row[]): void {
  for (const row of rows) {
    const marks = /^#{2,6}(?!#)/.exec(row.source)?.[0];
    if (marks) readAsHeading(row, marks.length);
    else readAsText(row);
  }
}

/** Whether a block holds prose. That includes a list that is indented so far that it parses as code, and most HTML. */
function isProse(block: Nodes, { source }: Row): boolean {
  if (block.type === 'code') return /^\s+[-*+] /.test(source) && !/```|~~~/.test(source);
  if (block.type === 'html') return !/^\s*<(!--|pre|script|style)/i.test(block.value);
  return block.type === 'paragraph';
}

/** Fills in the rows of one block. Those of code and comments stay `verbatim`. */
function readBlock(block: Nodes, rows: Row[]): void {
  const [first] = rows;
  if (!first) return;
  if (block.type === 'thematicBreak') first.kind = 'rule';
  if (isProse(block, first)) readAsProse(rows);
  if (block.type !== 'heading') return;
  const isUnderlined = rows.length > 1;
  // Dashes right below a label or a longer paragraph are meant as a rule, though Markdown reads them as an underline.
  const isAboveRule =
    isUnderlined && block.depth === 2 && (rows.length > 2 || /^\s*(\*\*|__|[^\d]*:)/.test(first.source));
  if (isAboveRule) readAsProse(rows);
  else readAsHeading(first, block.depth);
  if (isUnderlined) Object.assign(rows.at(-1) ?? {}, { kind: 'rule' });
}

/** The index of the first line from `from` on at which a part may start. It is past the last line if there is none. */
function nextBlockStart(lines: string[], from: number): number {
  let at = from;
  while (at < lines.length && !STARTS_BLOCK.test(lines[at] ?? '')) at++;
  return at;
}

/** The outermost blocks of a text, each with the number of lines before the part that its position refers to. */
function* parseInParts(text: string): Generator<{ node: Nodes; skipped: number }> {
  const lines = text.split(/\r\n?|\n/);
  let size = PART_LINES;
  for (let from = 0; from < lines.length; ) {
    const to = nextBlockStart(lines, from + size);
    const { children } = fromMarkdown(lines.slice(from, to).join('\n'), {
      extensions: [{ disable: { null: INLINE } }],
    });
    // Code or HTML at the end of a part may go on after it, so it is read again with the next.
    const last = children.at(-1);
    const isOpen = to < lines.length && (last?.type === 'code' || last?.type === 'html');
    for (const node of isOpen ? children.slice(0, -1) : children) yield { node, skipped: from };
    const next = isOpen ? from + (last.position?.start.line ?? 1) - 1 : to;
    size = next === from ? size * 2 : PART_LINES;
    from = next;
  }
}

/** The lines of a file without their line breaks, and where each starts. It throws at the first one past `max`. */
export function linesOf(text: string, max: number): { source: string; at: number }[] {
  const found = [];
  for (const { 1: source = '', index: at } of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    // The last match is the empty one at the end of the text.
    if (found.length === max && at < text.length) throw planError([`It has more than ${max} lines. Split it.`]);
    found.push({ source, at });
  }
  return found;
}

export function rowsOf(text: string): Row[] {
  const rows = linesOf(text, MAX_LINES).map(({ source, at }, i): Row => {
    return { line: i + 1, at, source, text: '', kind: source.trim() ? 'verbatim' : 'blank', depth: 0 };
  });
  if (TOO_DEEP.test(text)) throw tooDeep();
  const body = text.replace(FRONT_MATTER, (matter) => matter.replace(/[^\r\n]/g, ''));

  for (const { node, skipped } of parseInParts(body)) {
    for (const block of blocks(node)) {
      const { start, end } = block.position ?? {};
      if (start && end) readBlock(block, rows.slice(skipped + start.line - 1, skipped + end.line));
    }
  }
  return rows;
}

/** Removes bold, strike-through, escapes and non-breaking spaces, but leaves the marks of inline code. */
export const stripFormatting = (text: string): string =>
  text
    .replaceAll('\u00A0', ' ')
    .replace(/`[^`]*`|\*\*|~~|^__|(?<=^__.{1,200})__|\\(?=[-.#_[\]()])/g, (mark) => (mark.startsWith('`') ? mark : ''))
    .trim();

/** The rows as they were written, without the rules and blank lines at either end. */
export function sourceOf(rows: Row[]): string {
  const hasContent = ({ kind }: Row) => kind !== 'blank' && kind !== 'rule';
  return rows
    .slice(Math.max(0, rows.findIndex(hasContent)), rows.findLastIndex(hasContent) + 1)
    .map(({ source }) => source.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n');
}
