import type { Word, WordPart } from 'unbash';
import { type PathContext, UNKNOWN } from './paths.ts';

/** What is known of the shell at one point of a command. */
export interface ShellState {
  /** The folders that the shell may be in, the likeliest first. There can be several, because a `cd` can fail. */
  folders: string[];
  variables: ReadonlyMap<string, string>;
}

const MAX_WORDS = 64;
const MAX_VALUE_LENGTH = 4096;
/** The most characters that one word or here-document may expand to. */
const MAX_EXPANSION_LENGTH = 2_000_000;
/** Marks where the shell splits the value of an unquoted variable into separate words. */
const WORD_BREAK = '\x01';
/** Stands for a number or a date: its value is unknown, but as part of a path it can't lead to another folder. */
const ANY_FILE_NAME = '*';

function variableValue(name: string, state: ShellState, context: PathContext): string {
  const value = state.variables.get(name);
  if (value !== undefined) return value.length > MAX_VALUE_LENGTH ? UNKNOWN : value;
  if (name === 'HOME') return context.home;
  if (name === 'PWD') return state.folders.length === 1 ? (state.folders[0] ?? UNKNOWN) : UNKNOWN;
  return ['$', '?', '!', '#', 'RANDOM'].includes(name) ? ANY_FILE_NAME : UNKNOWN;
}

/** The output of a command substitution, for the few commands whose output can be predicted. */
function substitutionOutput(source: string, state: ShellState, context: PathContext): string {
  const command = source.replace(/^(?:\$\(|`)|[)`]$/g, '').trim();
  if (command === 'pwd') return variableValue('PWD', state, context);
  if (command === 'git rev-parse --show-toplevel' && state.folders.every((folder) => folder.startsWith(context.root))) {
    return context.root;
  }
  return /^(?:nproc|date(?: [\w%+:'" -]*)?)$/.test(command) ? ANY_FILE_NAME : UNKNOWN;
}

function expandBraces(text: string): string[] {
  if (/^\{\w+\.\.\w+\}$/.test(text)) return [ANY_FILE_NAME];
  return /^\{[^{}$`'"\\~]*\}$/.test(text) ? text.slice(1, -1).split(',') : [UNKNOWN];
}

function partValues(part: WordPart, state: ShellState, context: PathContext, split: boolean): string[] {
  const markBreaks = (value: string) => [split ? value.replace(/\s+/g, WORD_BREAK) : value];
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
    case 'Glob':
      return [part.value];
    case 'DoubleQuoted':
    case 'LocaleString':
      return [expandToText(part.parts, state, context)];
    case 'SimpleExpansion':
      return markBreaks(variableValue(part.text.slice(1), state, context));
    case 'ParameterExpansion':
      return part.operation || part.prefix || part.index
        ? [UNKNOWN]
        : markBreaks(variableValue(part.parameter, state, context));
    case 'CommandExpansion':
      return markBreaks(substitutionOutput(part.text, state, context));
    case 'ArithmeticExpansion':
      return [ANY_FILE_NAME];
    case 'ProcessSubstitution':
      return ['/dev/fd/63'];
    case 'BraceExpansion':
      return expandBraces(part.text);
    case 'ExtendedGlob':
      return [UNKNOWN];
  }
}

const totalLength = (values: string[]) => values.reduce((sum, value) => sum + value.length, 0);

/** Expands parts to one string, as inside double quotes, where the shell does not split words. */
export function expandToText(parts: readonly WordPart[], state: ShellState, context: PathContext): string {
  const values = parts.map((part) => partValues(part, state, context, false)[0] ?? '');
  return totalLength(values) > MAX_EXPANSION_LENGTH ? UNKNOWN : values.join('');
}

/** Expands a word to the arguments that it becomes. Globs are not expanded. */
export function expandWord(word: Word, state: ShellState, context: PathContext, split = true): string[] {
  let values = word.parts ? [''] : [word.value];
  for (const part of word.parts ?? []) {
    const endings = partValues(part, state, context, split);
    if (values.length * endings.length > MAX_WORDS) return [UNKNOWN];
    values = values.flatMap((start) => endings.map((ending) => start + ending));
    if (totalLength(values) > MAX_EXPANSION_LENGTH) return [UNKNOWN];
  }
  if (word.text.startsWith('~')) {
    const home = variableValue('HOME', state, context);
    values = values.map((value) => value.replace(/^~[^/]*/, (tilde) => (tilde === '~' ? home : `/${UNKNOWN}`)));
  }
  const quoted = /['"]/.test(word.text);
  return split ? values.flatMap((value) => value.split(WORD_BREAK)).filter((value) => quoted || value !== '') : values;
}

/** Merges the states at the ends of several branches. A variable on which they differ becomes unknown. */
export function mergeStates(first: ShellState, ...others: (ShellState | undefined)[]): ShellState {
  const rest = others.filter((state) => state !== undefined);
  if (rest.every((state) => state === first)) return first;
  const all = [first, ...rest];
  const folders = [...new Set(all.flatMap((state) => state.folders))];
  const variables = new Map(first.variables);
  for (const name of all.flatMap((state) => [...state.variables.keys()])) {
    if (rest.some((state) => state.variables.get(name) !== first.variables.get(name))) variables.set(name, UNKNOWN);
  }
  return { folders: folders.length > 8 ? [...folders.slice(0, 7), UNKNOWN] : folders, variables };
}
