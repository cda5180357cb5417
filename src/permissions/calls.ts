import { type Invocation, isSystemFolder } from './allow-list.ts';
import { readArgs } from './args.ts';
import { type Ground, isKnown, join, locate, UNKNOWN } from './places.ts';
import type { Scope } from './words.ts';
import { unwrap } from './wrappers.ts';

export interface Call extends Invocation {
  kind: 'call';
  folders: string[];
  /** The commands that lead to this one: `npx vitest` for `vitest`. */
  wrappers: string[][];
}

/** One thing that a shell command does. */
export type Step =
  | Call
  /** A command that matters only to deny rules, such as `cd` or `env`. */
  | { kind: 'passing'; words: string[] }
  | { kind: 'read' | 'write'; path: string; folders: string[] }
  /** `unusual` is understood but not ordinary work; `unclear` could hide anything. */
  | { kind: 'unusual' | 'unclear'; why: string };

export interface Reading {
  ground: Ground;
  steps: Step[];
  script(source: string, scope: Scope): Scope;
}

const MOST_WRAPPERS = 8;
const MOST_VARIABLES = 100;
/** One word may be joined to each of the others, as the target of `cp` is. This bounds the text that makes. */
const MOST_JOINED = 20_000_000;

/** Variables that make an ordinary program run other code or work elsewhere. */
const REDIRECTING =
  /^(?:LD_PRELOAD|DYLD_INSERT_LIBRARIES|BASH_ENV|ENV|CDPATH|PROMPT_COMMAND|GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|EXEC_PATH|SSH\w*|CONFIG\w*|EXTERNAL_DIFF)|(?:npm_config|NPM_CONFIG)_(?:prefix|PREFIX|global|GLOBAL)|PIP_(?:TARGET|PREFIX|USER))$/;

const isInside = (path: string, { folders: [folder = UNKNOWN] }: Scope, ground: Ground) =>
  locate(join(folder, path), ground)?.relative !== undefined;

export function assign({ steps, ground }: Reading, scope: Scope, name: string, value: string): Scope {
  const isUsual = (entry: string) => entry === UNKNOWN || isSystemFolder(entry) || isInside(entry, scope, ground);
  const strayPath = name === 'PATH' && !value.split(':', 50).every(isUsual);
  const runsProgram = /^(?:GIT_)?(?:SEQUENCE_)?(?:PAGER|EDITOR)$/.test(name) && !/^(?:cat|true|:|)$/.test(value);
  if (REDIRECTING.test(name) || strayPath || runsProgram) {
    steps.push({ kind: 'unusual', why: `Setting ${name} changes what other commands do.` });
  }
  if (scope.variables.size < MOST_VARIABLES) return { ...scope, variables: new Map(scope.variables).set(name, value) };
  steps.push({ kind: 'unclear', why: 'It sets too many variables to follow.' });
  return scope;
}

function moved(scope: Scope, path: string, ground: Ground): Scope {
  const folders = scope.folders.map((folder) => locate(join(folder, path), ground)?.absolute ?? UNKNOWN);
  return { ...scope, folders: [...new Set(folders)] };
}

const venvOf = (program: string) => /^(.+)\/(?:bin|Scripts)\/(?:activate|(?:python|pip)[\d.]*)$/.exec(program)?.[1];

/** Records a simple command and all that it goes on to run. Gives the shell as it is if the command succeeds. */
export function call(
  reading: Reading,
  words: string[],
  scope: Scope,
  input?: string,
  wrappers: string[][] = [],
): Scope {
  const { steps, ground } = reading;
  const [program = '', ...args] = words;
  if (words.some((word) => word.length * words.length > MOST_JOINED)) {
    steps.push({ kind: 'unclear', why: 'Its arguments are too long to read.' });
    return scope;
  }
  if (!isKnown(program) || (program !== '[' && /[*?[]/.test(program)) || wrappers.length > MOST_WRAPPERS) {
    steps.push({ kind: 'unclear', why: 'What it runs is known only once it runs.' });
    return scope;
  }
  if (['cd', 'pushd', 'popd'].includes(program)) {
    steps.push({ kind: 'passing', words });
    const [path = program === 'cd' ? ground.home : '-'] = readArgs(args).operands;
    return moved(scope, path === '-' ? UNKNOWN : path, ground);
  }
  const sources = program === 'source' || program === '.';
  const venv = venvOf(sources ? (args[0] ?? '') : program);
  const withVenv = (path: string) => assign(reading, scope, 'VIRTUAL_ENV', join(scope.folders[0] ?? UNKNOWN, path));
  const own = venv === undefined ? scope : withVenv(venv);
  const active = own.variables.get('VIRTUAL_ENV');
  const inVenv = active !== undefined && isInside(active, own, ground);
  const inner = unwrap(words, input);
  const strayPython = venv !== undefined && !inVenv && !isSystemFolder(`${venv}/bin`);
  if (!inner || inner.counts || strayPython) {
    steps.push({ kind: 'call', words, input, inVenv, folders: scope.folders, wrappers });
  } else steps.push({ kind: 'passing', words });
  if (!inner) return sources ? own : scope;

  let within = inner.folder === undefined ? own : moved(own, inner.folder, ground);
  for (const setting of inner.settings ?? []) {
    const [name = '', ...value] = setting.split('=');
    within = assign(reading, within, name, value.join('='));
  }
  // Another shell sees only exported variables, and which those are is not followed.
  const unshared = new Map(
    [...within.variables].map(([name, value]) => [name, name === 'VIRTUAL_ENV' ? value : UNKNOWN]),
  );
  const sameShell = ['eval', 'builtin', 'command'].includes(program);
  let last = scope;
  if (inner.script !== undefined)
    last = reading.script(inner.script, sameShell ? within : { ...within, variables: unshared });
  for (const next of inner.commands ?? []) last = call(reading, next, within, input, [...wrappers, words]);
  return sameShell ? last : scope;
}
