/** The set of the words in a list that is separated by white space. */
export const wordSet = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

export const isOption = (word: string): boolean => word.startsWith('-') && word !== '-';

/** Parsed arguments. Both methods take a list of options separated by spaces, such as `-f --force`. */
export interface Args {
  operands: string[];
  /** Whether any of these options was given. */
  has(options: string): boolean;
  /** The values that were given for any of these options, in order. */
  values(options: string): string[];
}

type Option = [name: string, value?: string];

/** The options in one word, such as `--out=x` or `-rf`. `nextWord` consumes the following word as a value. */
function optionsIn(word: string, takesValue: ReadonlySet<string>, nextWord: () => string | undefined): Option[] {
  if (takesValue.has(word)) return [[word, nextWord()]];
  if (word.startsWith('--')) {
    const equals = word.indexOf('=');
    return [equals < 0 ? [word] : [word.slice(0, equals), word.slice(equals + 1)]];
  }
  const options: Option[] = [];
  for (let letter = 1; letter < word.length; letter++) {
    const name = `-${word[letter]}`;
    if (takesValue.has(name)) return [...options, [name, word.slice(letter + 1) || nextWord()]];
    options.push([name]);
  }
  return options;
}

/**
 * Splits arguments as getopt does. `valueOptions` lists the options that take a value. With `stopAtOperand`, the first
 * operand ends the options, as it does for programs that run another program.
 */
export function parseArgs(words: readonly string[], valueOptions = '', stopAtOperand = false): Args {
  const takesValue = wordSet(valueOptions);
  const optionsByWord: Option[][] = [];
  let operands: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    if (word === '--' || (stopAtOperand && !isOption(word))) {
      operands = operands.concat(words.slice(word === '--' ? at + 1 : at));
      break;
    }
    if (isOption(word)) optionsByWord.push(optionsIn(word, takesValue, () => words[++at]));
    else operands.push(word);
  }
  const given = optionsByWord.flat();
  const matching = (options: string) => {
    const wanted = wordSet(options);
    return given.filter(([name]) => wanted.has(name));
  };
  return {
    operands,
    has: (options) => matching(options).length > 0,
    values: (options) => matching(options).flatMap(([, value]) => value ?? []),
  };
}
