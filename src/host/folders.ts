import { existsSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { supportsFileModes } from '../git/files.ts';
import type { Location } from '../git/worktree-record.ts';
import type { Place } from './host.ts';
import { resolveSymlinks } from './symlinks.ts';

const SHARED = 'shared';

const namesIn = (dir: string) => (existsSync(dir) ? readdirSync(dir) : []);

/** Where a run's worktrees have their git folders and records. */
export const worktreeDataOf = (stateDir: string, runId: string): string => join(stateDir, 'worktree-data', runId);

/** The paths of worktrees, their data and their logs in one state folder. */
export class Folders {
  readonly #stateDir: string;
  #hasFileModes?: boolean;

  constructor(stateDir: string) {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    this.#stateDir = realpathSync(stateDir);
  }

  locationOf({ runId, name, share }: Pick<Place, 'runId' | 'name' | 'share'>): Location {
    const folder = share ? SHARED : name;
    this.#hasFileModes ??= supportsFileModes(this.#stateDir);
    return {
      root: join(this.#stateDir, 'worktrees', runId, folder),
      dataDir: join(worktreeDataOf(this.#stateDir, runId), folder),
      hasFileModes: this.#hasFileModes,
    };
  }

  rootOf(place: Place): string {
    const { plain, project } = place;
    return plain?.cwd === undefined ? this.locationOf(place).root : resolveSymlinks(resolve(project.root, plain.cwd));
  }

  cwdOf(place: Place): string {
    return join(this.rootOf(place), place.project.subdir);
  }

  logsOf({ runId }: Place): string {
    return join(this.#stateDir, 'runs', runId, 'logs');
  }

  /** The names of the run's worktrees that have a record, whether or not their files are there. */
  recordedNames(runId: string): string[] {
    return [...new Set([...namesIn(worktreeDataOf(this.#stateDir, runId)), ...this.linkedNames(runId)])];
  }

  /** The names of the run's worktrees that are still as format 1 made them. */
  linkedNames(runId: string): string[] {
    const records = namesIn(join(this.#stateDir, 'worktrees', runId)).filter((name) => name.endsWith('.json'));
    return records.map((name) => name.replace(/\.json$/, ''));
  }
}
