import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { type Edit, faulty } from './story.ts';

const MOST_LINES = 20_000;
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){33}|^[ \t]{200,}[-*+>\d]/m;
const MARGIN =
  /^([\s>]*)(?:([-*+•◦▪‣●·–—]|\d{1,9}[.)])(?:\s+|(?=\[[ x]\])))?(?:\\?\[( ?[xX✓✔] ?|[ /~!?>-]? ?|\u00A0)\\?\](?![(:[])|([☐☑☒✅⬜❌⏳🔲🚧])\uFE0F?)?\s*/u;
const FRONT_MATTER = /^\s*---[ \t]*\r?\n[\w-]+:[\s\S]*?\n---[ \t]*$/my;

/** Only blocks are wanted, and some inline constructs take quadratic time. */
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

/** One line of a Markdown file. Labels and criteria go by lines, where Markdown would join them into paragraphs. */
export interface Row {
  line: number;
  /** Where `source` starts in the file. */
  at: number;
  source: string;
  /** Without heading marks, bullet and box. */
  text: string;
  kind: 'heading' | 'item' | 'text' | 'blank' | 'rule' | 'verbatim';
  /** A heading's level, or else the indentation. */
  depth: number;
  box?: { ticked: boolean; tick: Edit };
}

function* blocks(node: Nodes): Generator<Nodes> {
  if (node.type === 'root' || node.type === 'list' || node.type === 'listItem' || node.type === 'blockquote') {
    for (const child of node.children) yield* blocks(child);
  } else yield node;
}

function fill(row: Row, from = 0): void {
  const [margin = '', indent = '', bullet, mark, sign] = MARGIN.exec(row.source.slice(from)) ?? [];
  row.text = row.source.slice(from + margin.length).trim();
  row.depth = indent.replaceAll('\t', '    ').length;
  row.kind = row.text === '' ? 'blank' : bullet || mark !== undefined || sign ? 'item' : 'text';
  const at = row.at + from;
  if (row.text === '') return;
  if (sign)
    row.box = { ticked: /[☑☒✅]/u.test(sign), tick: { at: at + margin.indexOf(sign), length: sign.length, text: '☑' } };
  else if (mark !== undefined)
    row.box = {
      ticked: /[x✓✔]/i.test(mark),
      tick: { at: at + margin.indexOf('[') + 1, length: mark.length, text: 'x' },
    };
}

function head(row: Row, depth: number): void {
  const from = /^[ \t>]*#*[ \t]*/.exec(row.source)?.[0].length;
  fill(row, from);
  const text = row.box ? row.text : row.source.slice(from);
  Object.assign(row, { kind: 'heading', depth, text: text.replace(/ #+ *$/, '').trim() });
}

export function rowsOf(text: string): Row[] {
  const rows = Array.from(text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g), ({ 1: source = '', index }, i): Row => {
    return { line: i + 1, at: index, source, text: '', kind: source.trim() ? 'verbatim' : 'blank', depth: 0 };
  });
  if (rows.length > MOST_LINES) throw faulty([`It has more than ${MOST_LINES} lines. Split it.`]);
  if (TOO_DEEP.test(text)) throw faulty(['Its lists or quotations are nested more than 32 levels deep.']);
  const body = text.replace(FRONT_MATTER, (matter) => matter.replace(/[^\r\n]/g, ''));

  for (const block of blocks(fromMarkdown(body, { extensions: [{ disable: { null: INLINE } }] }))) {
    const own = rows.slice((block.position?.start.line ?? 1) - 1, block.position?.end.line);
    const [first] = own;
    if (!first) continue;
    // A rule right below a label is meant as a rule, not as the underline of a heading.
    const underlined = block.type === 'heading' && own.length > 1;
    const ruled = underlined && (own.length > 2 || /^\s*(\*\*|__|[^\d]*:)/.test(first.source)) && block.depth === 2;
    const list = block.type === 'code' && /^\s+[-*+] /.test(first.source) && !/```|~~~/.test(first.source);
    const tagged = block.type === 'html' && !/^\s*<(!--|pre|script|style)/i.test(block.value);
    if (block.type === 'thematicBreak') first.kind = 'rule';
    else if (block.type === 'heading' && !ruled) head(first, block.depth);
    else if (block.type === 'paragraph' || ruled || list || tagged) {
      for (const row of own) {
        const marks = /^#{2,6}(?!#)/.exec(row.source)?.[0];
        if (marks) head(row, marks.length);
        else fill(row);
      }
    }
    if (underlined) Object.assign(own.at(-1) ?? {}, { kind: 'rule' });
  }
  return rows;
}

export const plain = (text: string): string =>
  text
    .replace(/`[^`]*`|\*\*|~~|^__|(?<=^__.{1,200})__|\\(?=[-.#_[\]()])/g, (mark) => (mark.startsWith('`') ? mark : ''))
    .trim();

/** The rows as they were written, less rules and blank lines at the ends. */
export function sourceOf(rows: Row[]): string {
  const said = ({ kind }: Row) => kind !== 'blank' && kind !== 'rule';
  return rows
    .slice(Math.max(0, rows.findIndex(said)), rows.findLastIndex(said) + 1)
    .map(({ source }) => source.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n');
}
