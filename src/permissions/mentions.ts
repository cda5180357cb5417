// What can be made out of a command that the policy can't see through. This catches only what is written out plainly:
// the same code in a script file is not read at all.
import { programName } from './allow-list.ts';
import { isOption, wordSet } from './args.ts';
import { isKnown } from './paths.ts';

export interface Mentions {
  commands: string[][];
  urls: string[];
  /** Every word that could be a path. */
  paths: string[];
}

/** Programs that run their arguments, in too many ways to be unwrapped exactly. */
const RUNS_ARGUMENTS =
  wordSet(`watch setsid flock parallel ionice taskset chrt strace ltrace script unbuffer chronic entr
  xvfb-run hyperfine concurrently nodemon watchexec dotenv direnv mise retry busybox fish`);

/** A call such as `os.system('…')` or `subprocess.run(['…'])`, up to the end of its arguments. */
const STARTS_PROGRAM =
  /\b(?:system|[pP]open|exec(?:File)?(?:Sync)?|spawn(?:Sync)?|run|call|check_(?:call|output))\(\s{0,20}\[?\s{0,20}f?["'`]([^)]{1,300})/g;
const FETCHES =
  /\b(?:fetch|urlopen|urlretrieve|Request|get|post|put|patch|delete|request)\(\s{0,20}f?["'`](https?:\/\/[^\s"'`]{1,300})/g;
/** A word that is followed by a bracket is a function, such as `.cursor()`. */
const PATH = /(?<=^|[\s"'`=>])[\w.~/@+-]{1,300}(?![\w.~/@+(-])/g;

/** Each argument as the start of a command, or as a whole command if it holds spaces. */
export function commandsInArguments(words: string[]): string[][] {
  return words
    .slice(1, 20)
    .map((word, at) => (/\s/.test(word) ? word.split(/\s+/, 50) : words.slice(at + 1, 70)))
    .filter(([first = '']) => !isOption(first));
}

const captured = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), ([, part = '']) => part);

/** `input` is the text of the command's here-document. */
export function mentionsIn(words: string[], input = ''): Mentions {
  const [program = '', ...args] = words;
  const text = [...args, input].join('\n');
  const started = captured(text, STARTS_PROGRAM)
    .flatMap((line) => line.split(/[;&|]/))
    .map((command) => command.match(/[^\s"'`,[\]]+/g) ?? []);
  const runsArguments = !isKnown(program) || RUNS_ARGUMENTS.has(programName(program));
  return {
    commands: [...started, ...(runsArguments ? commandsInArguments(words) : [])],
    urls: captured(text, FETCHES),
    paths: [...new Set(text.match(PATH))],
  };
}
