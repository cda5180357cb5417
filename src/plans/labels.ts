import type { Row } from './rows.ts';
import { entriesIn } from './tables.ts';

const NAMES = {
  criteria:
    /^(acceptance(?: (criteri(a|on)|scenarios?|tests?|conditions))?|criteria|acs?|crit[eè]res d.accepta\w+|crit[eé]ri[oa]?s? d[ei] ac+e\w+(ção|ón)?|(akzeptanz|abnahme)kriterien|acceptatiecriteria|kryteria akceptacji|критерии при[её]мки|验收(标准|条件)|驗收(標準|條件)|受け?入れ?(基準|条件)|(인수|수락|수용|완료) ?(기준|조건))$/,
  /** These count only in a story that has no acceptance criteria. */
  proof: /^(verify|verification|done when|definition of done|success criteria)$/,
  needs:
    /^(depends(?: ?on| upon)?( stor(y|ies)| tasks?)?|dependent on|(story |task )?dependenc(y|ies)|deps|blocked ?by|requires|prerequisites?|dépendances?|dépend de|dependencias|dependências|depende de|abhängigkeiten|зависимости|依[赖賴](关系|项)?|依存(関係)?|의존성)$/,
  blocks: /^(blocks|unblocks|required by)$/,
  files:
    /^((?:key |affected |relevant )?files?(?: to (change|modify|create|touch)| affected| changed)?|fichiers|文件)$/,
  priority: /^(priority|priorité|prioridade?|priorität|приоритет|优先级|優先度)$/,
  status: /^(status|state|passes|statut|estado|статус|状态)$/,
  other: /^(description|notes?|(technical|implementation) \w+|(sub)?tasks|tests?|tdd|estimate|effort|out of scope|do)$/,
};

const NEXT_LABEL =
  /<br ?\/?>|(?<=\s)(?=\*\*[^*]{1,40}(?::\*\*|\*\*:))|[|·•,;.] (?=(?:depends on|dependencies|blocked by|priority|status):)/i;

export interface Label {
  /** Absent for one that is not known. */
  name?: keyof typeof NAMES;
  value: string;
}

export function labelNamed(words: string): Label['name'] {
  const bare = words
    .replace(/[(（].*/, '')
    .replace(/^[^\p{L}]+|[^\p{L}]+$/gu, '')
    .replace(/[\s_-]+/g, ' ')
    .toLowerCase();
  if (/^\W*AC[- ]?\d/i.test(words)) return undefined;
  return (Object.keys(NAMES) as (keyof typeof NAMES)[]).find((name) => NAMES[name].test(bare));
}

function labelIn(text: string, alone: boolean): Label | undefined {
  const [, words, value = ''] =
    /^(?:\*\*|__)([^*]{1,60}?)(?:\*\*|__) ?[:：]?(.*)/.exec(text) ??
    /^([^:：]{1,60})[:：](.*)/.exec(text) ??
    /^\|([^|]{1,60})\|([^|]*)\|$/.exec(text) ??
    /^(depends on|blocked by) (.*)/i.exec(text) ??
    (alone ? /^(.{1,60})$/.exec(text) : null) ??
    [];
  if (words === undefined) return undefined;
  const [before = '', ...inside] = words.split(/[:：]/);
  const name = labelNamed(before);
  const rest = `${inside.join(':')}${value}`
    .replace(/^[*_]+\s/, '')
    .trim()
    .replace(/^[*_]+$|\s[|·•]$/, '')
    .trim();
  return name || /^(\*\*|__)/.test(text) || text.endsWith(':') ? { name, value: rest } : undefined;
}

/** The labels on a line, such as `**Priority:** 1 | **Depends on:** US-001`. A box is never one. */
export function labelsOf({ kind, text, box }: Row): Label[] {
  if (box || !['heading', 'item', 'text'].includes(kind)) return [];
  const [first = '', ...others] = text.startsWith('|') ? [text] : text.split(NEXT_LABEL);
  const label = labelIn(first.trim(), kind !== 'item');
  return label ? [label, ...others.flatMap((part) => labelIn(part.trim(), false) ?? [])] : [];
}

export const isLabel = (row: Row, name: Label['name']): boolean => labelsOf(row)[0]?.name === name;

/** The rows that belong to the label in the first of `rows`: its list, with any sub-headings, or else its prose. */
function below([label, ...rows]: Row[]): Row[] {
  const taken: Row[] = [];
  const first = rows.find(({ kind }) => kind !== 'blank');
  const nested = label?.kind === 'item' && !(first?.box && first.depth === label.depth);
  const grouped =
    first !== undefined && first.kind !== 'item' && (first.kind === 'heading' || labelsOf(first)[0]?.value === '');
  /** A labelled item is one more criterion if an unlabelled one follows it. */
  const isAmongCriteria = (row: Row) => {
    const next = rows.slice(rows.indexOf(row) + 1).find(({ kind }) => kind !== 'blank');
    return (
      taken.some(({ kind }) => kind === 'item') &&
      !isLabel(row, 'needs') &&
      next?.kind === 'item' &&
      next.depth === row.depth &&
      !/^(?:\*\*|__)[^:：]{1,60}[:：]/.test(next.text) &&
      !isLabel(next, 'needs')
    );
  };
  let listed = false;
  let previous = label;
  for (const row of rows) {
    const [own] = labelsOf(row);
    const top = taken.find(({ kind }) => kind === 'item')?.depth ?? row.depth;
    const inside = row.kind !== 'heading' && listed && row.depth > top;
    const continues = row.kind === 'text' && previous?.kind !== 'blank' && !own;
    const field =
      row.kind === 'item' &&
      /^(?:(?:\*\*|__)[^:：]{1,60}[:：]|depends on|dependencies:)/i.test(row.text) &&
      !isAmongCriteria(row) &&
      own?.name !== 'other' &&
      own?.name !== 'proof' &&
      own?.name;
    if (row.kind === 'rule') break;
    if (row.kind !== 'blank' && row.kind !== 'verbatim' && !inside) {
      if (nested && row.depth <= label.depth) break;
      if (row.kind === 'item' ? field || (own?.name && taken.some(({ box }) => box)) : own?.name) break;
      if (row.kind === 'heading' && (!grouped || (label?.kind === 'heading' && row.depth <= label.depth))) break;
      if (row.kind === 'text' && listed && !continues && !(grouped && own)) break;
    }
    listed ||= row.kind === 'item';
    taken.push(row);
    previous = row;
  }
  return taken;
}

/** Each item with what continues it. A plain bullet above boxes only groups them. */
export function itemsIn(rows: Row[]): { text: string; rows: Row[] }[] {
  const items: { text: string; rows: Row[] }[] = [];
  let open: (typeof items)[number] | undefined;
  for (const row of rows) {
    const head = open?.rows[0];
    const inside =
      head && row.kind !== 'heading' && (row.depth > head.depth || (row.kind === 'text' && labelsOf(row).length === 0));
    if (row.kind === 'blank' || row.kind === 'verbatim') continue;
    if (open && inside && !(row.box && !head.box)) {
      open.text += `${row.kind === 'item' ? '\n  - ' : ' '}${row.text}`;
      open.rows.push(row);
      continue;
    }
    if (inside) items.pop();
    open = row.kind === 'item' ? { text: row.text, rows: [row] } : undefined;
    if (open) items.push(open);
  }
  return items;
}

export interface Field {
  row: Row;
  values: string[];
  /** All that it takes up, where nothing else is said there. */
  rows: Row[];
  items?: { rows: Row[] }[];
}

/** A value that breaks off at a comma or an "and" goes on in the next line. */
function unwrapped(value: string, [next, ...rows]: Row[]): string {
  const goesOn = next?.kind === 'text' && labelsOf(next).length === 0;
  return goesOn && (/(?:,|\band)$|\([^)]*$/i.test(value) || /^and\b/i.test(next.text))
    ? unwrapped(`${value} ${next.text}`, rows)
    : value;
}

/** Every place where a story's rows have that label, with what stands after or below it. */
export function fieldsIn(rows: Row[], name: Label['name']): Field[] {
  return rows.flatMap((row, i): Field[] => {
    const value = labelsOf(row).find((label) => label.name === name)?.value;
    if (value === undefined) return [];
    const own = value && name !== 'criteria' ? [] : below(rows.slice(i, i + 1000));
    const items = itemsIn(own);
    if (items.length > 0) {
      const whole =
        !value && own.every((each) => each.kind === 'blank' || items.some((item) => item.rows.includes(each)));
      const inline = value && !/[:：]$/.test(value) && /^[\p{L}\d`]/u.test(value) ? [value] : [];
      return [{ row, values: [...inline, ...items.map(({ text }) => text)], rows: whole ? [row, ...own] : [], items }];
    }
    const entries = name === 'criteria' ? entriesIn(own) : [];
    if (entries.length > 0) return [{ row, values: entries.map(({ cells }) => cells.join(' | ')), rows: [] }];
    if (value && name === 'needs') return [{ row, values: [unwrapped(value, rows.slice(i + 1, i + 20))], rows: [] }];
    const prose = own
      .map(({ kind, text, source }) => (kind === 'verbatim' ? source.replace(/^\s*(```|~~~|<!--).*/, '') : text))
      .join('\n')
      .split(/\n{2,}|\n(?=\W*AC[- ]?\d|Scenario\b)/);
    return [{ row, values: value ? [value] : prose.map((text) => text.trim()).filter(Boolean), rows: [] }];
  });
}
