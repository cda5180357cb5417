import { isSystemProgram, programName, SHELLS } from './allow-list.ts';
import { names, readArgs } from './args.ts';
import { found } from './file-commands.ts';
import { gitArgs } from './git.ts';
import { join, UNKNOWN } from './places.ts';

/** What a program such as `env` or `sh -c` goes on to run. */
export interface Wrapped {
  commands?: string[][];
  /** Shell source. */
  script?: string;
  /** `NAME=value` for the commands. */
  settings?: string[];
  folder?: string;
  /** The wrapper does something itself, so it is judged too. */
  counts?: boolean;
}

/** Programs that run their operands, with the options of theirs that take a value. */
const PLAIN = new Map(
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

const RUNNERS = names('npx bunx pnpx uvx');
const RUNNER_VERBS = names(`npm:exec npm:x pnpm:exec pnpm:dlx yarn:exec yarn:dlx bun:x uv:run poetry:run pipenv:run
  pdm:run bundle:exec`);
const RUNNER_FOLDER = '--prefix -C --dir --cwd --directory --project';
const RUNNER_VALUED = `${RUNNER_FOLDER} -p --package -c --call -w --workspace --filter -F --with --from --python --extra --group`;

function env(args: string[]): Wrapped {
  const { operands, values, has } = readArgs(args, '-u --unset -C --chdir -S --split-string', true);
  if (has('-S --split-string')) return { script: [...values('-S --split-string'), ...operands].join(' ') };
  const at = operands.findIndex((word) => !/^\w+=|^-$/.test(word));
  if (at < 0) return {};
  return { commands: [operands.slice(at)], settings: operands.slice(0, at), folder: values('-C --chdir').at(-1) };
}

function xargs(args: string[]): Wrapped {
  const { operands, values, has } = readArgs(args, '-I -n -P -L -d -a -s -E --max-args --max-procs --delimiter', true);
  const mark = values('-I')[0] ?? (has('-i --replace') ? '{}' : '');
  const words = operands.length > 0 ? operands : ['echo'];
  return { commands: [mark ? words.map((word) => word.replaceAll(mark, UNKNOWN)) : [...words, UNKNOWN]] };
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
  const paths = found(args);
  const filled = (word: string) => (word.includes('{}') ? paths.map((path) => word.split('{}').join(path)) : word);
  const blanks = args.join(' ').split('{}').length - 1;
  if (paths.length * Math.max(commands.length, blanks) > 100) return { script: UNKNOWN, counts: true };
  return { commands: commands.map((words) => words.flatMap(filled)), counts: true };
}

function shell(args: string[], input: string | undefined): Wrapped {
  const { operands, has } = readArgs(args, '-o -O --rcfile --init-file', true);
  if (has('-c')) return { script: operands[0] ?? '' };
  if (has('--version --help') || (operands.length > 0 && !has('-s'))) return {};
  return { script: input ?? UNKNOWN };
}

function runner(name: string, args: string[]): Wrapped {
  const before = readArgs(args, RUNNER_VALUED, true);
  if (!RUNNERS.has(name) && !RUNNER_VERBS.has(`${name}:${before.operands[0]}`)) return {};
  const after = readArgs(RUNNERS.has(name) ? args : before.operands.slice(1), RUNNER_VALUED, true);
  const folder = [before, after].flatMap(({ values }) => values(RUNNER_FOLDER)).at(-1);
  const [script] = after.values('-c --call');
  if (script !== undefined) return { script, folder };
  const inVenv = /^(?:uv|poetry|pipenv|pdm)$/.test(name);
  const words = inVenv && after.operands[0]?.endsWith('.py') ? ['python', ...after.operands] : after.operands;
  return { commands: [words], folder, settings: inVenv ? ['VIRTUAL_ENV=.venv'] : [] };
}

/** Commands that git is given to run, and aliases made up on the spot. */
function git(args: string[]): Wrapped {
  const { operands, values } = gitArgs(args);
  const [verb, ...rest] = operands;
  const alias = values('-c').find((setting) => setting.startsWith(`alias.${verb}=`));
  if (alias)
    return { script: [alias.replace(/^[^=]*=/, 'git ').replace(/^git !/, ''), ...rest].join(' '), counts: true };
  const runs = (verb === 'submodule' && rest[0] === 'foreach') || (verb === 'bisect' && rest[0] === 'run');
  const given = verb === 'rebase' ? readArgs(rest, '-x --exec').values('-x --exec').join('\n') : '';
  const script = runs ? readArgs(rest.slice(1), '', true).operands.join(' ') : given;
  return script ? { script, folder: values('-C').reduce(join, '.'), counts: true } : {};
}

function wrapped(name: string, args: string[], input: string | undefined): Wrapped {
  const after = (valued: string) => readArgs(args, valued, true).operands;
  const valued = PLAIN.get(name);
  if (valued !== undefined) return { commands: [after(valued)] };
  if (SHELLS.has(name)) return shell(args, input);
  switch (name) {
    case 'env':
    case 'cross-env':
      return env(args);
    case 'sudo':
    case 'doas':
      return { ...env(after('-u -g -h -p -C -D --user --group')), counts: true };
    case 'command':
      return readArgs(args, '', true).has('-v -V') ? {} : { commands: [after('')] };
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

export function unwrap([program = '', ...args]: string[], input: string | undefined): Wrapped | undefined {
  const inner = wrapped(programName(program), args, input);
  const commands = inner.commands?.filter((words) => words.length > 0) ?? [];
  if (commands.length === 0 && inner.script === undefined) return undefined;
  // `./env` could be anything. An environment's own `python` is checked as the environment.
  const foreign = !isSystemProgram(program) && !/\/bin\/python[\d.]*$/.test(program);
  return { ...inner, commands, counts: inner.counts || foreign };
}
