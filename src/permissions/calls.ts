import { type Invocation, isSystemFolder } from './allow-list.ts';
import { parseArgs } from './args.ts';
import type { ShellState } from './expansion.ts';
import { isKnown, join, type PathContext, resolvePath, UNKNOWN } from './paths.ts';
import { unwrap, type Wrapped } from './wrappers.ts';

/** One run of a program within a shell command. */
export interface Call extends Invocation {
  kind: 'call';
  folders: string[];
  /** The commands that run this one, outermost first. For `vitest` that may be `npx vitest`. */
  wrappers: string[][];
  /** The Python environment that the command line has chosen for it. */
  venv?: string;
}

/** One thing that a shell command does. */
export type Step =
  | Call
  /** A command that matters only to deny rules, such as `cd` or `env`. */
  | { kind: 'neutral'; words: string[] }
  | { kind: 'read' | 'write'; path: string; folders: string[] }
  /**
   * An `unusual` step is understood, but is not ordinary work. An `unclear` step could hide anything. Either is
   * `confinable` if it was read whole and a sandbox is answer enough. `call` is a command whose program is not known.
   */
  | { kind: 'unusual' | 'unclear'; why: string; confinable?: boolean; call?: Call };

export const KNOWN_ONLY_LATER = 'What it runs is known only once it runs.';

/** The analysis of a shell command that is in progress. */
export interface Analysis {
  context: PathContext;
  steps: Step[];
  /** Analyses nested shell source, such as that of `sh -c`, and returns the state after it. */
  script(source: string, state: ShellState): ShellState;
}

const MAX_WRAPPERS = 8;
const MAX_VARIABLES = 100;
/** One argument may be joined to each of the others, as the target of `cp` is. This limits the resulting text. */
const MAX_JOINED_CHARACTERS = 20_000_000;

/** Variables that make an ordinary program run other code or work elsewhere. */
const DANGEROUS_VARIABLES =
  /^(?:LD_PRELOAD|DYLD_INSERT_LIBRARIES|BASH_ENV|ENV|CDPATH|PROMPT_COMMAND|GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|EXEC_PATH|SSH\w*|CONFIG\w*|EXTERNAL_DIFF))$/;
/** Variables that make a package manager install outside the project. */
const INSTALL_VARIABLES = /^(?:(?:npm_config|NPM_CONFIG)_(?:prefix|PREFIX|global|GLOBAL)|PIP_(?:TARGET|PREFIX|USER))$/;

/** These run their command in the current shell, so its changes of folder and variables last. */
const SAME_SHELL_WRAPPERS = ['eval', 'builtin', 'command'];

const isSource = (program?: string) => program === 'source' || program === '.';

const isInWorktree = (path: string, { folders: [folder = UNKNOWN] }: ShellState, context: PathContext) =>
  resolvePath(join(folder, path), context)?.relative !== undefined;

/** Sets a variable, and records a step if that could change what other commands do. */
export function assign({ steps, context }: Analysis, state: ShellState, name: string, value: string): ShellState {
  const isUsual = (entry: string) => entry === UNKNOWN || isSystemFolder(entry) || isInWorktree(entry, state, context);
  const unusualPath = name === 'PATH' && !value.split(':', 50).every(isUsual);
  const runsProgram = /^(?:GIT_)?(?:SEQUENCE_)?(?:PAGER|EDITOR)$/.test(name) && !/^(?:cat|true|:|)$/.test(value);
  const installsElsewhere = INSTALL_VARIABLES.test(name);
  if (DANGEROUS_VARIABLES.test(name) || installsElsewhere || unusualPath || runsProgram) {
    steps.push({
      kind: 'unusual',
      why: `Setting ${name} changes what other commands do.`,
      confinable: !installsElsewhere,
    });
  }
  if (state.variables.size < MAX_VARIABLES) return { ...state, variables: new Map(state.variables).set(name, value) };
  steps.push({ kind: 'unclear', why: 'It sets too many variables to follow.' });
  return state;
}

function changeFolder(state: ShellState, path: string, context: PathContext): ShellState {
  const folders = state.folders.map((folder) => resolvePath(join(folder, path), context)?.absolute ?? UNKNOWN);
  return { ...state, folders: [...new Set(folders)] };
}

/** The Python virtual environment that a path such as `.venv/bin/python` belongs to. */
const venvOf = (program: string) => /^(.+)\/(?:bin|Scripts)\/(?:activate|(?:python|pip)[\d.]*)$/.exec(program)?.[1];

function unclearStep(words: string[], wrappers: string[][], { folders }: ShellState, input?: string): Step | undefined {
  const [program = ''] = words;
  if (words.some((word) => word.length * words.length > MAX_JOINED_CHARACTERS))
    return { kind: 'unclear', why: 'Its arguments are too long to read.' };
  if (wrappers.length > MAX_WRAPPERS) return { kind: 'unclear', why: KNOWN_ONLY_LATER };
  const isGlob = program !== '[' && /[*?[]/.test(program);
  if (isKnown(program) && !isGlob) return undefined;
  const call: Call = { kind: 'call', words, input, inVenv: false, folders, wrappers };
  return { kind: 'unclear', why: KNOWN_ONLY_LATER, confinable: true, call };
}

/** The folder that `cd`, `pushd` or `popd` goes to. The previous folder and the stack of folders are not tracked. */
function destinationOf([program, ...args]: string[], home: string): string {
  const [path = program === 'cd' ? home : '-'] = parseArgs(args).operands;
  return path === '-' ? UNKNOWN : path;
}

/** The state that a wrapper gives to what it runs. */
function stateInside(analysis: Analysis, { folder, settings = [] }: Wrapped, state: ShellState): ShellState {
  let inside = folder === undefined ? state : changeFolder(state, folder, analysis.context);
  for (const setting of settings) {
    const [name = '', ...value] = setting.split('=');
    inside = assign(analysis, inside, name, value.join('='));
  }
  return inside;
}

/** A child shell sees only exported variables. Exports are not tracked, so the values become unknown. */
function inChildShell(state: ShellState): ShellState {
  const variables = new Map(
    [...state.variables].map(([name, value]) => [name, name === 'VIRTUAL_ENV' ? value : UNKNOWN]),
  );
  return { ...state, variables };
}

/** Sets `VIRTUAL_ENV` if the command runs or activates a Python environment, and tells where the one in use is. */
function enterVenv(analysis: Analysis, [program = '', firstArg = '']: string[], before: ShellState) {
  const venv = venvOf(isSource(program) ? firstArg : program);
  const folder = before.folders[0] ?? UNKNOWN;
  const state = venv === undefined ? before : assign(analysis, before, 'VIRTUAL_ENV', join(folder, venv));
  const active = state.variables.get('VIRTUAL_ENV');
  const inVenv = active !== undefined && isInWorktree(active, state, analysis.context);
  return {
    state,
    venv: active,
    inVenv,
    usesOutsideVenv: venv !== undefined && !inVenv && !isSystemFolder(`${venv}/bin`),
  };
}

/** Records a simple command and all that it goes on to run. Returns the state of the shell if the command succeeds. */
export function recordCall(
  analysis: Analysis,
  words: string[],
  state: ShellState,
  input?: string,
  wrappers: string[][] = [],
): ShellState {
  const { steps, context } = analysis;
  const [program = ''] = words;
  const unclear = unclearStep(words, wrappers, state, input);
  if (unclear) {
    steps.push(unclear);
    return state;
  }
  if (['cd', 'pushd', 'popd'].includes(program)) {
    steps.push({ kind: 'neutral', words });
    return changeFolder(state, destinationOf(words, context.home), context);
  }
  const { state: withVenv, venv, inVenv, usesOutsideVenv } = enterVenv(analysis, words, state);
  const inner = unwrap(words, input);
  const onlyWraps = inner && !inner.judgeWrapper && !usesOutsideVenv;
  if (onlyWraps) steps.push({ kind: 'neutral', words });
  else steps.push({ kind: 'call', words, input, venv, inVenv, folders: state.folders, wrappers });
  if (!inner) return isSource(program) ? withVenv : state;

  const inside = stateInside(analysis, inner, withVenv);
  const sameShell = SAME_SHELL_WRAPPERS.includes(program);
  let last = state;
  if (inner.script !== undefined) last = analysis.script(inner.script, sameShell ? inside : inChildShell(inside));
  for (const next of inner.commands ?? []) last = recordCall(analysis, next, inside, input, [...wrappers, words]);
  return sameShell ? last : state;
}
