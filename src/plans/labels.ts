import type { Row } from './rows.ts';

const LABEL_PATTERNS = {
  criteria:
    /^(acceptance(?: (criteri(a|on)|scenarios?|tests?|conditions))?|criteria|acs?|crit[eè]res d.accepta\w+|crit[eé]ri[oa]?s? d[ei] ac+e\w+(ção|ón)?|(akzeptanz|abnahme)kriterien|acceptatiecriteria|kryteria akceptacji|критерии при[её]мки|(如何|怎[么样])?验收(标准|条件|方式|方法)?|(如何)?驗收(標準|條件|方式)?|受け?入れ?(基準|条件)|(인수|수락|수용|완료) ?(기준|조건))$/,
  /** These labels give the criteria only in a story that has no acceptance criteria. */
  verification: /^(verify|verification|done when|definition of done|success criteria|how to (verify|accept))$/,
  dependencies:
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
  /** Absent if the label is not one that we know. */
  name?: keyof typeof LABEL_PATTERNS;
  value: string;
}

const bareWords = (words: string): string =>
  words
    .replace(/[(（].*/, '')
    .replace(/^[^\p{L}]+|[^\p{L}]+$/gu, '')
    .replace(/[\s_-]+/g, ' ')
    .toLowerCase();

export function labelNamed(words: string): Label['name'] {
  const bare = bareWords(words);
  if (/^\W*AC[- ]?\d/i.test(words)) return undefined;
  return (Object.keys(LABEL_PATTERNS) as (keyof typeof LABEL_PATTERNS)[]).find((name) =>
    LABEL_PATTERNS[name].test(bare),
  );
}

/** Splits a text that may start with a label into its words and its value. With `alone`, it needs no colon or bold type. */
function splitLabel(text: string, alone: boolean): { words: string; value: string } | undefined {
  const [, words, value = ''] =
    /^(?:\*\*|__)([^*]{1,60}?)(?:\*\*|__) ?[:：]?(.*)/.exec(text) ??
    /^([^:：]{1,60})[:：](.*)/.exec(text) ??
    /^\|([^|]{1,60})\|([^|]*)\|$/.exec(text) ??
    /^(depends on|blocked by) (.*)/i.exec(text) ??
    (alone ? /^(.{1,60})$/.exec(text) : null) ??
    [];
  if (words === undefined) return undefined;
  const [before = '', ...inside] = words.split(/[:：]/);
  const rest = `${inside.join(':')}${value}`
    .replace(/^[*_]+\s/, '')
    .trim()
    .replace(/^[*_]+$|\s[|·•]$/, '')
    .trim();
  return { words: before, value: rest };
}

/** Reads the label that a text starts with. With `alone`, a known label counts even with no colon or bold type. */
function labelIn(text: string, alone: boolean): Label | undefined {
  const label = splitLabel(text, alone);
  if (!label) return undefined;
  const name = labelNamed(label.words);
  return name || /^(\*\*|__)/.test(text) || text.endsWith(':') ? { name, value: label.value } : undefined;
}

const LETTER = /^(\*\*|__)?(?:[(（][a-z][)）]|[a-z][)）、]|[a-z]\.(?=\s))\s*/i;

/** Whether a line opens with a letter that numbers it, such as `(c)` or `c.`. */
export const isLettered = ({ text, box }: Row): boolean => !box && LETTER.test(text);

/** The label after such a letter. Only that of the criteria needs no colon, since a criterion may have a letter too. */
function letteredLabel({ text }: Row): Label | undefined {
  const rest = text.replace(LETTER, '$1').replace(/^(?:\*{4}|_{4})\s*/, '');
  const label = labelIn(rest, true);
  if (label?.name === 'criteria' || label?.name === 'verification')
    return { ...label, value: label.value.replace(/^[-–—](?:\s+|$)/, '') };
  return label?.name === 'dependencies' && /[:：]/.test(rest) ? label : undefined;
}

/** The labels on a line, such as `**Priority:** 1 | **Depends on:** US-001`. A line with a checkbox has none. */
export function labelsOf(row: Row): Label[] {
  const { kind, text, box } = row;
  if (box || !['heading', 'item', 'text'].includes(kind)) return [];
  const lettered = isLettered(row) && letteredLabel(row);
  if (lettered) return [lettered];
  const [first = '', ...others] = text.startsWith('|') ? [text] : text.split(NEXT_LABEL);
  const label = labelIn(first.trim(), kind !== 'item');
  return label ? [label, ...others.flatMap((part) => labelIn(part.trim(), false) ?? [])] : [];
}

/** Whether words such as `Within-component deps` end like a label for dependencies, but are none that we know. */
export const isUnknownDependencyLabel = (words: string): boolean =>
  /\b(?:deps?|dependenc(?:y|ies))$/.test(bareWords(words)) && !labelNamed(words);

/** The labels of that kind on a line. */
export function unknownDependencyLabels({ kind, text, box }: Row): { words: string; value: string }[] {
  if (box || !['heading', 'item', 'text'].includes(kind) || !/dep/i.test(text)) return [];
  const parts = text.startsWith('|') ? [text] : text.split(NEXT_LABEL).flatMap((part) => part.split(/ [|·•] /));
  return parts
    .flatMap((part) => splitLabel(part.trim(), kind === 'heading') ?? [])
    .filter(({ words }) => isUnknownDependencyLabel(words));
}

export const isLabel = (row: Row, name: Label['name']): boolean => labelsOf(row)[0]?.name === name;

export const isLetteredCriteria = (row: Row): boolean =>
  isLettered(row) && (isLabel(row, 'criteria') || isLabel(row, 'verification'));

/** Whether these rows are divided by letters. */
export const hasLetteredItems = (rows: Row[]): boolean => rows.filter(isLettered).length > 1;

/** Whether a line such as `a. Acceptance criteria: It is saved` is indented under an item, and states a criterion of it. */
export const isCriterionOfItem = (row: Row): boolean =>
  row.kind !== 'heading' && row.depth > 0 && isLetteredCriteria(row) && /[^:：]$/.test(labelsOf(row)[0]?.value ?? '');
