import { oneLine } from '../core/base/text.ts';
import { itemsIn } from './fields.ts';
import { bodyOf } from './prd-markdown.ts';
import { type Row, stripFormatting } from './rows.ts';
import { tableRowsIn } from './tables.ts';

const TITLE = /^[^\p{L}]*quality gates?(?: ?\([^()]*\))?\W*$/iu;
/**
 * Matches a command in backticks at the start of an item. A single word counts only if the sentence does not go on to
 * say something else about it, as "`any` is banned" does.
 */
const COMMAND =
  /^(?:[^`:]{1,40}: *|run |,? *and |, *)?`([^`\s]+ [^`]+|\.\/[^`]+|[\w-]+(?=`(?: *(?:$|[-–—:(,])| (?:must )?(?:pass|succeed))))`/i;
const FENCE = /^\s*(?:```|~~~)/;

function commandsIn(text: string): string[] {
  const commands: string[] = [];
  let rest = text.replace(/^(\*\*|__)(.*?)\1/, '$2');
  for (let found = COMMAND.exec(rest); found?.[1]; found = /^(?:,| and )/i.test(rest) ? COMMAND.exec(rest) : null) {
    commands.push(found[1]);
    rest = rest.slice(found[0].length);
  }
  return commands;
}

/**
 * The commands in the code block that these rows start with. If a line such as `cd` affects later ones, they stay
 * together as one script.
 */
function commandsInCodeBlock([, ...rows]: Row[]): string[] {
  const end = rows.findIndex(({ source }) => FENCE.test(source));
  const commands = rows
    .slice(0, Math.max(0, end))
    .map(({ source }) => source.trim().replace(/^\$ /, ''))
    .join('\n')
    .replace(/ *\\\n/g, ' ')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'));
  const dependOnEachOther = commands
    .slice(0, -1)
    .some((line) => /^(?:cd|export|source|\.|for|if|while) |^\w+=\S*$/.test(line));
  return dependOnEachOther ? [['set -e', ...commands].join('\n')] : commands;
}

/**
 * The commands in the first list, table or code block under "Quality gates". Later ones are ignored, because they
 * usually apply to some stories only.
 */
export function gatesIn(rows: Row[], outside: Row[], warnings: string[]): string[] {
  const head = outside.find(({ kind, text }) => (kind === 'heading' || kind === 'text') && TITLE.test(text));
  if (!head) return [];
  const body = bodyOf(rows, head.kind === 'heading' ? head : { ...head, depth: 7 });
  const start = body.findIndex(({ kind, source }) => kind === 'item' || FENCE.test(source) || /^\s*\|/.test(source));
  const block = start < 0 ? [] : body.slice(start);
  const end = block.findIndex(
    ({ kind, depth, text }) => kind === 'heading' || (kind === 'text' && depth === 0 && !text.startsWith('|')),
  );
  const list = end < 0 ? block : block.slice(0, end);
  const items = [
    ...itemsIn(list).map(({ text, rows: [row = head] }) => ({ row, text, commands: commandsIn(text) })),
    ...tableRowsIn(list).map(({ row, cells }) => ({
      row,
      text: row.text,
      commands: cells.map(commandsIn).find(({ length }) => length > 0) ?? [],
    })),
  ];
  const fenced = FENCE.test(block[0]?.source ?? '');
  const gates = fenced ? commandsInCodeBlock(block) : items.flatMap(({ commands }) => commands);
  if (gates.length === 0) warnings.push(`Line ${head.line}: no command was found here, so nothing joins the checks.`);
  else if (!fenced)
    for (const { row, text } of items.filter(({ commands }) => commands.length === 0))
      warnings.push(
        `Line ${row.line}: "${oneLine(stripFormatting(text), 100)}" opens with no command in backticks, so it is no check.`,
      );
  return gates;
}
