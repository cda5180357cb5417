export const names = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

export const isOption = (word: string): boolean => word.startsWith('-') && word !== '-';

export interface Args {
  operands: string[];
  /** Whether any of these options, separated by spaces, was given. */
  has(options: string): boolean;
  values(options: string): string[];
}

/**
 * Splits arguments as getopt does; `valued` lists the options that take a value. With `inOrder`, the first operand
 * ends the options, as it does for programs that run another.
 */
export function readArgs(words: readonly string[], valued = '', inOrder = false): Args {
  const takesValue = names(valued);
  const given: [option: string, value?: string][] = [];
  let operands: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    if (word === '--' || (inOrder && !isOption(word))) {
      operands = operands.concat(words.slice(word === '--' ? at + 1 : at));
      break;
    }
    if (!isOption(word)) operands.push(word);
    else if (takesValue.has(word)) given.push([word, words[++at]]);
    else if (word.startsWith('--')) {
      const equals = word.indexOf('=');
      given.push(equals < 0 ? [word] : [word.slice(0, equals), word.slice(equals + 1)]);
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const option = `-${word[letter]}`;
        given.push(takesValue.has(option) ? [option, word.slice(letter + 1) || words[++at]] : [option]);
        if (takesValue.has(option)) break;
      }
    }
  }
  const among = (options: string) => {
    const wanted = names(options);
    return given.filter(([option]) => wanted.has(option));
  };
  return {
    operands,
    has: (options) => among(options).length > 0,
    values: (options) => among(options).flatMap(([, value]) => value ?? []),
  };
}
