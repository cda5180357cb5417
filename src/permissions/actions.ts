import { classify, programName } from './allow-list.ts';
import { isOption, wordSet } from './args.ts';
import type { Call, Step } from './calls.ts';
import { type Classification, pathIn } from './classification.ts';
import {
  expandTilde,
  isAbsolute,
  isDevice,
  join,
  type PathContext,
  type ResolvedPath,
  relativeToWorktree,
  resolveParentOnly,
  resolvePath,
} from './paths.ts';
import type { PermissionRequest } from './request.ts';
import { analyzeShell } from './shell.ts';
import { hasWindowsSyntax, isOnWindows, windowsReadings } from './windows.ts';

export interface Write {
  kind: 'write';
  /** The path as the request gives it, joined to its folder. Absent if the request names no file. */
  path?: string;
  /** The write goes here only if an earlier `cd` fails or is passed over. */
  afterFailedCd?: boolean;
  /** Where the path leads. Absent if that is known only once the command runs. */
  target?: ResolvedPath;
  /** The same path with symbolic links not followed. */
  lexical?: ResolvedPath;
  removes: boolean;
  /** The command that makes this write, and the argument that names the file. Absent for redirections and edits. */
  by?: { call: Call; word: string };
}

/** One thing that a request needs permission for. */
export type Action =
  | Write
  | { kind: 'run'; call: Call; classification: Classification }
  /** A command that works on a path outside the worktree. */
  | { kind: 'outside'; call: Call; target?: ResolvedPath; word: string }
  /** The paths are not resolved yet, since only deny rules need that and there are seldom any. */
  | { kind: 'read'; paths: string[] }
  | { kind: 'fetch'; url: string }
  | { kind: 'tool'; title: string }
  | Extract<Step, { kind: 'neutral' | 'unusual' | 'unclear' }>;

const MAX_PATHS = 5000;
const READS_NO_FILES = wordSet('echo printf export test [ ls rm touch mkdir');

/** Removes `.` and `..` from a path without following symbolic links. */
export function normalizePath(path: string, context: PathContext): ResolvedPath {
  const kept: string[] = [];
  for (const name of path.split('/')) {
    if (name === '..' && kept.length > 1) kept.pop();
    else if (kept.length === 0 || !['', '.', '..'].includes(name)) kept.push(name);
  }
  return relativeToWorktree(kept.join('/') || '/', context);
}

function write(path: string, context: PathContext, removes = false, by?: Write['by']): Write {
  const target = (removes ? resolveParentOnly : resolvePath)(path, context);
  return { kind: 'write', path, target, lexical: target && normalizePath(path, context), removes, by };
}

const inEachFolder = (folders: string[], path: string) => [...new Set(folders.map((folder) => join(folder, path)))];

const writesInEachFolder = (folders: string[], word: string, context: PathContext, removes = false, by?: Write['by']) =>
  inEachFolder(folders, word).map(
    (path, at): Write => ({ ...write(path, context, removes, by), afterFailedCd: at > 0 }),
  );

/** The arguments of a command that could be files that it reads. */
function possibleInputs([program = '', ...args]: string[]): string[] {
  const name = programName(program);
  if (READS_NO_FILES.has(name)) return [];
  const patternIndex =
    /^(?:[ef]?grep|rg)$/.test(name) && !args.includes('-f') ? args.findIndex((word) => !isOption(word)) : -1;
  return args
    .filter((word, at) => at !== patternIndex && !word.includes('\n'))
    .map((word) => pathIn(word).replace(/^@/, ''));
}

function callActions(call: Call, context: PathContext): Action[] {
  const classification = classify(call);
  const [folder = context.root] = call.folders;
  const writesTo = (words: string[] = [], removes = false) =>
    words
      .filter((word) => !isDevice(word))
      .flatMap((word) => writesInEachFolder(call.folders, word, context, removes, { call, word }));
  // A file command is judged by its files, wherever it runs. A tool works on the folder that it runs in.
  const onlyFiles = !classification.worksOn && (classification.writes || classification.removes);
  const workedOn = classification.category === 'read' || onlyFiles ? [] : ['.', ...(classification.worksOn ?? [])];
  const outside = workedOn
    .filter((word) => !isDevice(word))
    .map((word) => ({ kind: 'outside' as const, call, word, target: resolvePath(join(folder, word), context) }))
    .filter(({ target }) => target?.relative === undefined);
  return [
    { kind: 'run', call, classification },
    ...writesTo(classification.writes),
    ...writesTo(classification.removes, true),
    ...outside,
    { kind: 'read', paths: possibleInputs(call.words).map((word) => join(folder, word)) },
  ];
}

function stepsOf(command: string, folder: string, context: PathContext): Step[] {
  if (!isOnWindows(context)) return analyzeShell(command, folder, context);
  const steps = windowsReadings(command).flatMap((reading) => analyzeShell(reading, folder, context));
  const calls = steps.flatMap((step) => (step.kind === 'call' ? [step.words] : []));
  if (!hasWindowsSyntax(command, calls)) return steps;
  return [...steps, { kind: 'unclear', why: 'It may use syntax of PowerShell or cmd.exe, which is not read.' }];
}

function commandActions(command: string, folder: string, context: PathContext): Action[] {
  let words = 0;
  const actions: Action[] = [];
  for (const step of stepsOf(command, folder, context)) {
    if (step.kind === 'call') {
      words += step.words.length;
      if (words <= MAX_PATHS) actions.push(...callActions(step, context));
      else actions.push({ kind: 'neutral', words: step.words });
    } else if (!('path' in step)) actions.push(step);
    else if (step.kind === 'read') actions.push({ kind: 'read', paths: inEachFolder(step.folders, step.path) });
    else actions.push(...writesInEachFolder(step.folders, step.path, context));
  }
  return words > MAX_PATHS ? [...actions, { kind: 'unclear', why: 'It has too many arguments to read.' }] : actions;
}

/** The folder that a request's relative paths start from. */
export function folderOf({ cwd }: PermissionRequest, context: PathContext): string {
  const named = expandTilde(cwd ?? '.', context.home);
  const path = isAbsolute(named) ? named : join(context.cwd, named);
  return resolvePath(path, context)?.absolute ?? path;
}

/** Breaks a request down into the actions that the policy judges one by one. */
export function actionsOf(request: PermissionRequest, context: PathContext): Action[] {
  if (request.paths.length > MAX_PATHS) return [{ kind: 'unclear', why: 'It names too many files to check.' }];
  const folder = folderOf(request, context);
  const paths = request.paths.map((path) => join(folder, expandTilde(path, context.home)));
  switch (request.kind) {
    case 'read':
      return [{ kind: 'read', paths }];
    case 'edit':
      return paths.length > 0 ? paths.map((path) => write(path, context)) : [{ kind: 'write', removes: false }];
    case 'execute':
      if (!request.command?.trim()) return [{ kind: 'unclear', why: 'It names no command.' }];
      return commandActions(request.command, folder, context);
    case 'fetch':
      return [request.url ? { kind: 'fetch', url: request.url } : { kind: 'tool', title: request.title }];
    case 'other':
      return [
        { kind: 'tool', title: request.title },
        { kind: 'read', paths },
      ];
  }
}
