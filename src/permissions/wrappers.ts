import { isSystemProgram, programName, SHELLS } from './allow-list.ts';
import { parseArgs, wordSet } from './args.ts';
import { findResults } from './file-commands.ts';
import { gitArgs } from './git.ts';
import { join, UNKNOWN } from './paths.ts';
import { windowsScript } from './windows.ts';

/** What a program such as `env` or `sh -c` goes on to run. */
export interface Wrapped {
  commands?: string[][];
  /** Shell source. */
  script?: string;
  /** Environment variables for the commands, each as `NAME=value`. */
  settings?: string[];
  folder?: string;
  /** The wrapper does something itself, so it is judged too. */
  judgeWrapper?: boolean;
}

/** Programs that only run their operands, each with its options that take a value. */
const SIMPLE_WRAPPERS = new Map(
  Object.entries({
    builtin: '',
    exec: '-a',
    nohup: '',
    nice: '-n --adjustment',
    time: '-f --format',
    stdbuf: '-i -o -e',
    corepack: '',
  }),
);

/** Programs, and subcommands of package managers, that run a command in a project's environment. */
const RUNNERS = wordSet('npx bunx pnpx uvx');
const RUNNER_SUBCOMMANDS =
  wordSet(`npm:exec npm:x pnpm:exec pnpm:dlx yarn:exec yarn:dlx bun:x uv:run poetry:run pipenv:run
  pdm:run bundle:exec`);
const RUNNER_FOLDER_OPTIONS = '--prefix -C --dir --cwd --directory --project';
const RUNNER_VALUE_OPTIONS = `${RUNNER_FOLDER_OPTIONS} -p --package -c --call -w --workspace --filter -F --with --from --python --extra --group`;

function env(args: string[]): Wrapped {
  const { operands, values, has } = parseArgs(args, '-u --unset -C --chdir -S --split-string', true);
  if (has('-S --split-string')) return { script: [...values('-S --split-string'), ...operands].join(' ') };
  const at = operands.findIndex((word) => !/^\w+=|^-$/.test(word));
  if (at < 0) return {};
  return { commands: [operands.slice(at)], settings: operands.slice(0, at), folder: values('-C --chdir').at(-1) };
}

function xargs(args: string[]): Wrapped {
  const { operands, values, has } = parseArgs(args, '-I -n -P -L -d -a -s -E --max-args --max-procs --delimiter', true);
  const placeholder = values('-I')[0] ?? (has('-i --replace') ? '{}' : '');
  const words = operands.length > 0 ? operands : ['echo'];
  return { commands: [placeholder ? words.map((word) => word.replaceAll(placeholder, UNKNOWN)) : [...words, UNKNOWN]] };
}

function find(args: string[]): Wrapped {
  const commands: string[][] = [];
  let open: string[] | undefined;
  for (const word of args) {
    if (!open && /^-(?:exec|ok)(?:dir)?$/.test(word)) {
      open = [];
      commands.push(open);
    } else if (word === ';' || word === '+') open = undefined;
    else open?.push(word);
  }
  const paths = findResults(args);
  const filled = (word: string) => (word.includes('{}') ? paths.map((path) => word.split('{}').join(path)) : word);
  const placeholders = args.join(' ').split('{}').length - 1;
  if (paths.length * Math.max(commands.length, placeholders) > 100) return { script: UNKNOWN, judgeWrapper: true };
  return { commands: commands.map((words) => words.flatMap(filled)), judgeWrapper: true };
}

function shell(args: string[], input: string | undefined): Wrapped {
  const { operands, has } = parseArgs(args, '-o -O --rcfile --init-file', true);
  if (has('-c')) return { script: operands[0] ?? '' };
  if (has('--version --help') || (operands.length > 0 && !has('-s'))) return {};
  return { script: input ?? UNKNOWN };
}

function runner(name: string, args: string[]): Wrapped {
  const before = parseArgs(args, RUNNER_VALUE_OPTIONS, true);
  if (!RUNNERS.has(name) && !RUNNER_SUBCOMMANDS.has(`${name}:${before.operands[0]}`)) return {};
  const after = parseArgs(RUNNERS.has(name) ? args : before.operands.slice(1), RUNNER_VALUE_OPTIONS, true);
  const folder = [before, after].flatMap(({ values }) => values(RUNNER_FOLDER_OPTIONS)).at(-1);
  const [script] = after.values('-c --call');
  if (script !== undefined) return { script, folder };
  const inVenv = /^(?:uv|poetry|pipenv|pdm)$/.test(name);
  const words = inVenv && after.operands[0]?.endsWith('.py') ? ['python', ...after.operands] : after.operands;
  return { commands: [words], folder, settings: inVenv ? ['VIRTUAL_ENV=.venv'] : [] };
}

/** Finds the commands that git is told to run, including those in an alias that is defined with `-c`. */
function git(args: string[]): Wrapped {
  const { operands, values } = gitArgs(args);
  const [subcommand, ...rest] = operands;
  const alias = values('-c').find((setting) => setting.startsWith(`alias.${subcommand}=`));
  if (alias)
    return { script: [alias.replace(/^[^=]*=/, 'git ').replace(/^git !/, ''), ...rest].join(' '), judgeWrapper: true };
  const runs = (subcommand === 'submodule' && rest[0] === 'foreach') || (subcommand === 'bisect' && rest[0] === 'run');
  const given = subcommand === 'rebase' ? parseArgs(rest, '-x --exec').values('-x --exec').join('\n') : '';
  const script = runs ? parseArgs(rest.slice(1), '', true).operands.join(' ') : given;
  return script ? { script, folder: values('-C').reduce(join, '.'), judgeWrapper: true } : {};
}

function wrappedBy(name: string, args: string[], input: string | undefined): Wrapped {
  const after = (valueOptions: string) => parseArgs(args, valueOptions, true).operands;
  const valueOptions = SIMPLE_WRAPPERS.get(name);
  if (valueOptions !== undefined) return { commands: [after(valueOptions)] };
  if (SHELLS.has(name)) return shell(args, input);
  // Deny rules apply to what can be made out of such a script. That is too little to allow it without asking.
  const script = windowsScript(name, args);
  if (script !== undefined) return { script, judgeWrapper: true };
  switch (name) {
    case 'env':
    case 'cross-env':
      return env(args);
    case 'sudo':
    case 'doas':
      return { ...env(after('-u -g -h -p -C -D --user --group')), judgeWrapper: true };
    case 'command':
      return parseArgs(args, '', true).has('-v -V') ? {} : { commands: [after('')] };
    case 'timeout':
      return { commands: [after('-s --signal -k --kill-after').slice(1)] };
    case 'eval':
      return { script: args.join(' ') };
    case 'trap':
      return { script: after('')[0]?.replace(/^-$/, '') ?? '' };
    case 'python': {
      const at = args.indexOf('-m');
      return at >= 0 && args.slice(0, at).every((word) => /^-[^c]/.test(word))
        ? { commands: [args.slice(at + 1)] }
        : {};
    }
    case 'xargs':
      return xargs(args);
    case 'find':
      return find(args);
    case 'git':
      return git(args);
    default:
      return runner(name, args);
  }
}

/** What a command goes on to run, or undefined if it is not a wrapper. */
export function unwrap([program = '', ...args]: string[], input: string | undefined): Wrapped | undefined {
  const inner = wrappedBy(programName(program), args, input);
  const commands = inner.commands?.filter((words) => words.length > 0) ?? [];
  if (commands.length === 0 && inner.script === undefined) return undefined;
  // A program such as `./env` could do anything, so it is judged too. The `python` of a virtual environment is an
  // exception, because the location of the environment is checked instead.
  const isUnknownProgram = !isSystemProgram(program) && !/\/bin\/python[\d.]*$/.test(program);
  return { ...inner, commands, judgeWrapper: inner.judgeWrapper || isUnknownProgram };
}
