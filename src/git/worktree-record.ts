import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ConfinedSpawn } from '../processes/processes.ts';

/** Where a worktree is. */
export interface Location {
  /** The folder of its files. */
  root: string;
  /** The folder of its git folder and its record. It is outside `root`, so that deleting the files loses no commit. */
  dataDir: string;
  /** Whether its file system keeps the executable bit. The user's `core.fileMode` describes another folder. */
  hasFileModes: boolean;
  /** Starts processes in its sandbox. Git runs there whenever it reads a configuration that an agent can write. */
  sandbox?: ConfinedSpawn;
}

type Paths = Pick<Location, 'root' | 'dataDir'>;

/** A commit that an agent left outside its work, in a stash or on another branch, and that we have kept. */
export interface Leftover {
  commit: string;
  /** The branch that keeps it. */
  branch: string;
  /** The branches of the tasks whose work it may be. */
  during: string[];
}

/** What is stored about a worktree, so that it can be recovered after a crash, whatever its agent has done to it. */
export interface WorktreeRecord {
  /** A checkout or a set-up has not finished, so the files must not be saved as work. */
  changing: boolean;
  commit: string;
  branch?: string;
  /** The files that our last merge left with conflict markers. */
  conflicts?: string[];
  /** The folder was deleted, and its files have been restored from the agent's index. */
  restored?: boolean;
  setAside?: Leftover[];
  /** The stamp of the agent's index when we last wrote it. */
  indexStamp?: string;
  /** The files that were copied from the user's checkout. */
  copied: string[];
  /** For each of those, the stamps of the original and of the copy when it was made. */
  copyStamps?: Record<string, { original: string; copy: string }>;
  /** The stamp of each file that set-up made or changed, and that git does not ignore. */
  products: Record<string, string>;
  /** The ignored paths that set-up made. */
  installed?: string[];
  /** Identifies the command and the files of the last set-up, if it succeeded. */
  setupKey?: string;
  /** For each ignored path that an agent made, the branch of the task in which it appeared. */
  ignoredBy?: Record<string, string>;
  /** For the user's folder: it has been prepared, and they may be working in it. */
  handedOver?: boolean;
  /** For the user's folder: where set-up installed hooks, before their git was pointed to their own. */
  installedHooks?: string;
  /** For a shared folder: the run's head that its files were last brought up to. */
  followed?: string;
  /** For a shared folder: the branches of the tasks that have worked in it. */
  joined?: string[];
  /** For a shared folder: the ignored files that an agent has added with `git add --force`. */
  forced?: string[];
  /** For a shared folder: the branches whose work was taken out of it. */
  evicted?: string[];
}

const fileOf = ({ dataDir }: Paths) => join(dataDir, 'record.json');

/** Format 1 kept the record beside the worktree, which was a linked worktree of the user's repository. */
export const linkedRecordFile = ({ root }: Paths): string => `${root}.json`;

export function readRecord(location: Paths): WorktreeRecord | undefined {
  const file = [fileOf(location), linkedRecordFile(location)].find((each) => existsSync(each));
  return file === undefined ? undefined : JSON.parse(readFileSync(file, 'utf8'));
}

export function writeRecord(location: Paths, record: WorktreeRecord): void {
  const file = fileOf(location);
  mkdirSync(location.dataDir, { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, JSON.stringify(record), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}
