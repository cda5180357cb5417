import type { Word, WordPart } from 'unbash';
import { type Ground, UNKNOWN } from './places.ts';

/** What is known of the shell at one point of a command. */
export interface Scope {
  /** Where it may be, the likeliest first: a `cd` can fail. */
  folders: string[];
  variables: ReadonlyMap<string, string>;
}

const MOST_WORDS = 64;
const LONGEST_VALUE = 4096;
/** In characters, for all that one word or here-document becomes. */
const LONGEST_EXPANSION = 2_000_000;
/** Marks where an unquoted variable's value falls into separate words. */
const BREAK = '\x01';
/** A number or a date: unknown, but it leads to no other folder. */
const SOME_NAME = '*';

function variable(name: string, scope: Scope, ground: Ground): string {
  const value = scope.variables.get(name);
  if (value !== undefined) return value.length > LONGEST_VALUE ? UNKNOWN : value;
  if (name === 'HOME') return ground.home;
  if (name === 'PWD') return scope.folders.length === 1 ? (scope.folders[0] ?? UNKNOWN) : UNKNOWN;
  return ['$', '?', '!', '#', 'RANDOM'].includes(name) ? SOME_NAME : UNKNOWN;
}

function output(source: string, scope: Scope, ground: Ground): string {
  const command = source.replace(/^(?:\$\(|`)|[)`]$/g, '').trim();
  if (command === 'pwd') return variable('PWD', scope, ground);
  if (command === 'git rev-parse --show-toplevel' && scope.folders.every((folder) => folder.startsWith(ground.root))) {
    return ground.root;
  }
  return /^(?:nproc|date(?: [\w%+:'" -]*)?)$/.test(command) ? SOME_NAME : UNKNOWN;
}

function braces(text: string): string[] {
  if (/^\{\w+\.\.\w+\}$/.test(text)) return [SOME_NAME];
  return /^\{[^{}$`'"\\~]*\}$/.test(text) ? text.slice(1, -1).split(',') : [UNKNOWN];
}

function partValues(part: WordPart, scope: Scope, ground: Ground, split: boolean): string[] {
  const loose = (value: string) => [split ? value.replace(/\s+/g, BREAK) : value];
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
    case 'Glob':
      return [part.value];
    case 'DoubleQuoted':
    case 'LocaleString':
      return [textOf(part.parts, scope, ground)];
    case 'SimpleExpansion':
      return loose(variable(part.text.slice(1), scope, ground));
    case 'ParameterExpansion':
      return part.operation || part.prefix || part.index ? [UNKNOWN] : loose(variable(part.parameter, scope, ground));
    case 'CommandExpansion':
      return loose(output(part.text, scope, ground));
    case 'ArithmeticExpansion':
      return [SOME_NAME];
    case 'ProcessSubstitution':
      return ['/dev/fd/63'];
    case 'BraceExpansion':
      return braces(part.text);
    case 'ExtendedGlob':
      return [UNKNOWN];
  }
}

const lengthOf = (values: string[]) => values.reduce((sum, value) => sum + value.length, 0);

/** The value of parts that are not split into words. */
export function textOf(parts: readonly WordPart[], scope: Scope, ground: Ground): string {
  const values = parts.map((part) => partValues(part, scope, ground, false)[0] ?? '');
  return lengthOf(values) > LONGEST_EXPANSION ? UNKNOWN : values.join('');
}

/** The arguments that a word becomes. Globs stay as they are. */
export function expand(word: Word, scope: Scope, ground: Ground, split = true): string[] {
  let values = word.parts ? [''] : [word.value];
  for (const part of word.parts ?? []) {
    const endings = partValues(part, scope, ground, split);
    if (values.length * endings.length > MOST_WORDS) return [UNKNOWN];
    values = values.flatMap((start) => endings.map((ending) => start + ending));
    if (lengthOf(values) > LONGEST_EXPANSION) return [UNKNOWN];
  }
  if (word.text.startsWith('~')) {
    const home = variable('HOME', scope, ground);
    values = values.map((value) => value.replace(/^~[^/]*/, (tilde) => (tilde === '~' ? home : `/${UNKNOWN}`)));
  }
  const quoted = /['"]/.test(word.text);
  return split ? values.flatMap((value) => value.split(BREAK)).filter((value) => quoted || value !== '') : values;
}

/** What holds whichever of these ways the shell came. */
export function either(first: Scope, ...others: (Scope | undefined)[]): Scope {
  const rest = others.filter((scope) => scope !== undefined);
  if (rest.every((scope) => scope === first)) return first;
  const all = [first, ...rest];
  const folders = [...new Set(all.flatMap((scope) => scope.folders))];
  const variables = new Map(first.variables);
  for (const name of all.flatMap((scope) => [...scope.variables.keys()])) {
    if (rest.some((scope) => scope.variables.get(name) !== first.variables.get(name))) variables.set(name, UNKNOWN);
  }
  return { folders: folders.length > 8 ? [...folders.slice(0, 7), UNKNOWN] : folders, variables };
}
