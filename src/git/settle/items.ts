import { isBalanced, namesIn } from './names.ts';

// Splits an added block of lines into its items: imports, definitions and statements, or headings and list entries.

export interface Item {
  /** With the blank lines, comments and decorators above it. */
  lines: string[];
  /** The same without surrounding white space, for comparing. */
  text: string;
  names: string[];
  isHeading: boolean;
}

export const isBlank = (line: string): boolean => /^[ \t\r\n]*$/.test(line);
export const indentOf = (line: string): number => line.search(/[^ \t]|$/);

/** A comment, decorator or attribute, which belongs to the item below it. */
export const PREAMBLE = /^\s*(?:@|#(?!define|include)|\/\/|\/\*|\*[ /\r\n]|<!--)/;
/** A line that carries on the item above it, although it is not indented further. */
export const CONTINUATION = /^\s*(?:[)\]}{]|<\/|\.\w|(?:else|elif|except|catch|finally|end|fi|done|esac)\b)/;

const HEADING = /^(?:#{1,6} .*|\[[^\]\n]+\]$|.+(?=\r?\n(?:={3,}|-{3,}|~{3,}|\^{3,})$))/m;
const LIST_ENTRY = /^(?:[-*+]|\d+\.) /;
const LINK_TARGET = /^(\[[^\]]+\]|\.\. _[^:]+):/;
const UNDERLINE = /^(?:={3,}|-{3,}|~{3,}|\^{3,})\s*$/;
const FENCE = /^\s*(?:```|~~~)/gm;

export const hasOpenFence = (text: string): boolean => (text.match(FENCE)?.length ?? 0) % 2 === 1;

/** `startsItem` is asked about lines at the block's own level, and gets the lines of the item so far. */
function split(block: string[], startsItem: (line: string, above: string[]) => boolean): string[][] {
  const level = indentOf(block.find((line) => !isBlank(line)) ?? '');
  const items: string[][] = [];
  let current: string[] = [];
  for (const line of block) {
    const end = current.findLastIndex((each) => !isBlank(each)) + 1;
    if (end > 0 && !isBlank(line) && indentOf(line) <= level && startsItem(line, current)) {
      items.push(current.slice(0, end));
      current = current.slice(end);
    }
    current.push(line);
  }
  return [...items, current];
}

/** The lines from the first that is at the item's own level and is no comment or decorator. */
function withoutPreamble(lines: string[]): string[] {
  const level = indentOf(lines.find((line) => !isBlank(line)) ?? '');
  const isHead = (line: string) =>
    !isBlank(line) && indentOf(line) <= level && !PREAMBLE.test(line) && !CONTINUATION.test(line);
  const start = lines.findIndex(isHead);
  return start < 0 ? [] : lines.slice(start);
}

export function codeItems(block: string[]): Item[] {
  const startsItem = (line: string, above: string[]) =>
    !CONTINUATION.test(line) && withoutPreamble(above).length > 0 && isBalanced(above.join(''));
  return split(block, startsItem).map((lines) => ({
    lines,
    text: lines.join('').trim(),
    names: namesIn(withoutPreamble(lines).join('').trim()),
    isHeading: /^\[[^\]\n]+\]$/.test(lines.join('').trim()),
  }));
}

export function proseItems(block: string[]): Item[] {
  function startsItem(line: string, above: string[]): boolean {
    if (UNDERLINE.test(line) || hasOpenFence(above.join(''))) return false;
    const previous = above.at(-1) ?? '';
    const isAfterBreak = isBlank(previous) || UNDERLINE.test(previous) || HEADING.test(previous);
    return isAfterBreak || [LIST_ENTRY, LINK_TARGET, HEADING].some((start) => start.test(line.trim()));
  }
  return split(block, startsItem).map((lines) => {
    const text = lines.join('').trim();
    const heading = HEADING.exec(text);
    const isHeading = heading?.index === 0;
    const name = isHeading ? heading[0] : (LINK_TARGET.exec(text)?.[1] ?? (LIST_ENTRY.test(text) && text));
    return { lines, text, names: name ? [name] : [], isHeading };
  });
}
