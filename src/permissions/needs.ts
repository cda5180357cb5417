import { programName, useOf } from './allow-list.ts';
import { isOption, names } from './args.ts';
import type { Call, Step } from './calls.ts';
import { atHome, type Ground, isAbsolute, isDevice, join, locate, locateEntry, type Place, placeOf } from './places.ts';
import type { PermissionRequest } from './request.ts';
import { readShell } from './shell.ts';
import { pathIn, type Use } from './use.ts';

export interface Write {
  kind: 'write';
  /** Where it really leads; absent if that is known only later. */
  place?: Place;
  /** Before links are followed. */
  named?: Place;
  removes: boolean;
  /** The command whose own work this is, and the argument that names it. Redirections and edits have none. */
  by?: { call: Call; word: string };
}

/** One thing that a request needs leave for. */
export type Need =
  | Write
  | { kind: 'run'; call: Call; use: Use }
  /** A command at work outside the worktree. */
  | { kind: 'reach'; call: Call; place?: Place; word: string }
  /** Unresolved, since only deny rules care and there are seldom any. */
  | { kind: 'read'; paths: string[] }
  | { kind: 'fetch'; url: string }
  | { kind: 'tool'; title: string }
  | Extract<Step, { kind: 'passing' | 'unusual' | 'unclear' }>;

const MOST_PATHS = 5000;
const READS_NO_FILES = names('echo printf export test [ ls rm touch mkdir');

/** The path with `..` taken at its word. */
export function asNamed(path: string, ground: Ground): Place {
  const kept: string[] = [];
  for (const name of path.split('/')) {
    if (name === '..' && kept.length > 1) kept.pop();
    else if (kept.length === 0 || !['', '.', '..'].includes(name)) kept.push(name);
  }
  return placeOf(kept.join('/') || '/', ground);
}

function write(path: string, ground: Ground, removes = false, by?: Write['by']): Write {
  const place = (removes ? locateEntry : locate)(path, ground);
  return { kind: 'write', place, named: place && asNamed(path, ground), removes, by };
}

const from = (folders: string[], path: string) => [...new Set(folders.map((folder) => join(folder, path)))];

function mayRead([program = '', ...args]: string[]): string[] {
  const name = programName(program);
  if (READS_NO_FILES.has(name)) return [];
  const pattern =
    /^(?:[ef]?grep|rg)$/.test(name) && !args.includes('-f') ? args.findIndex((word) => !isOption(word)) : -1;
  return args
    .filter((word, at) => at !== pattern && !word.includes('\n'))
    .map((word) => pathIn(word).replace(/^@/, ''));
}

function callNeeds(call: Call, ground: Ground): Need[] {
  const use = useOf(call);
  const [folder = ground.root] = call.folders;
  const changed = (words: string[] = [], removes = false) =>
    words
      .filter((word) => !isDevice(word))
      .flatMap((word) => from(call.folders, word).map((path) => write(path, ground, removes, { call, word })));
  // A file command is judged by its files, wherever it runs. A tool works on the folder that it runs in.
  const onlyFiles = !use.reaches && (use.writes || use.removes);
  const reached = use.does === 'look' || onlyFiles ? [] : ['.', ...(use.reaches ?? [])];
  const outside = reached
    .filter((word) => !isDevice(word))
    .map((word) => ({ kind: 'reach' as const, call, word, place: locate(join(folder, word), ground) }))
    .filter(({ place }) => place?.relative === undefined);
  return [
    { kind: 'run', call, use },
    ...changed(use.writes),
    ...changed(use.removes, true),
    ...outside,
    { kind: 'read', paths: mayRead(call.words).map((word) => join(folder, word)) },
  ];
}

function commandNeeds(command: string, folder: string, ground: Ground): Need[] {
  let words = 0;
  const needs: Need[] = [];
  for (const step of readShell(command, folder, ground)) {
    if (step.kind === 'call') {
      words += step.words.length;
      if (words <= MOST_PATHS) needs.push(...callNeeds(step, ground));
      else needs.push({ kind: 'passing', words: step.words });
    } else if (!('path' in step)) needs.push(step);
    else if (step.kind === 'read') needs.push({ kind: 'read', paths: from(step.folders, step.path) });
    else needs.push(...from(step.folders, step.path).map((path) => write(path, ground)));
  }
  return words > MOST_PATHS ? [...needs, { kind: 'unclear', why: 'It has too many arguments to read.' }] : needs;
}

/** The folder that a request's relative paths start from. */
export function folderOf({ cwd }: PermissionRequest, ground: Ground): string {
  const named = atHome(cwd ?? '.', ground.home);
  const path = isAbsolute(named) ? named : join(ground.cwd, named);
  return locate(path, ground)?.absolute ?? path;
}

export function needsOf(request: PermissionRequest, ground: Ground): Need[] {
  if (request.paths.length > MOST_PATHS) return [{ kind: 'unclear', why: 'It names too many files to check.' }];
  const folder = folderOf(request, ground);
  const paths = request.paths.map((path) => join(folder, atHome(path, ground.home)));
  switch (request.kind) {
    case 'read':
      return [{ kind: 'read', paths }];
    case 'edit':
      return paths.length > 0 ? paths.map((path) => write(path, ground)) : [{ kind: 'write', removes: false }];
    case 'execute':
      if (!request.command?.trim()) return [{ kind: 'unclear', why: 'It names no command.' }];
      return commandNeeds(request.command, folder, ground);
    case 'fetch':
      return [request.url ? { kind: 'fetch', url: request.url } : { kind: 'tool', title: request.title }];
    case 'other':
      return [
        { kind: 'tool', title: request.title },
        { kind: 'read', paths },
      ];
  }
}
