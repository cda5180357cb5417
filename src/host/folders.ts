import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { supportsFileModes } from '../git/files.ts';
import type { Location } from '../git/worktree-record.ts';
import { resolveSymlinks } from '../processes/symlinks.ts';
import { AttachmentFolder } from './attachment-folder.ts';
import type { Place } from './host.ts';

const SHARED = 'shared';

const namesIn = (dir: string) => (existsSync(dir) ? readdirSync(dir) : []);

const hasSpace = (path: string) => /\s/.test(path);

/**
 * The paths of worktrees, their data and their logs, for one state folder.
 *
 * Many native builds fail in a path with a space, and on macOS the default state folder has one. New runs of such a
 * state folder keep their worktrees and tools in a work folder under the user's home instead.
 */
export class Folders {
  readonly #stateDir: string;
  readonly #home?: string;
  /** The file that names the work folder, so that it is found again even if the home or the state folder has moved. */
  readonly #pointer: string;
  readonly #hasFileModes = new Map<string, boolean>();
  #workFolder?: string;

  constructor(stateDir: string, env: NodeJS.ProcessEnv) {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    this.#stateDir = realpathSync(stateDir);
    this.#home = env.USERPROFILE || env.HOME;
    this.#pointer = join(this.#stateDir, 'work-folder');
  }

  /** The work folder, if any run has needed one. */
  get workFolder(): string | undefined {
    if (this.#workFolder === undefined && existsSync(this.#pointer))
      this.#workFolder = readFileSync(this.#pointer, 'utf8').trim() || undefined;
    return this.#workFolder;
  }

  /** The folder that holds a run's worktrees. */
  worktreesOf(runId: string): string {
    return join(this.#baseOf(runId), 'worktrees', runId);
  }

  /** Where a run's worktrees have their git folders, records, tools and caches. */
  dataOf(runId: string): string {
    return join(this.#baseOf(runId), 'worktree-data', runId);
  }

  locationOf({ runId, name, share }: Pick<Place, 'runId' | 'name' | 'share'>): Location {
    const folder = share ? SHARED : name;
    return {
      root: join(this.worktreesOf(runId), folder),
      dataDir: join(this.dataOf(runId), folder),
      hasFileModes: this.#keepsFileModes(this.#baseOf(runId)),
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

  attachmentsOf(runId: string): AttachmentFolder {
    return AttachmentFolder.ofRun(join(this.#stateDir, 'runs', runId));
  }

  /** What a sandboxed process may read of our folders: all worktrees, its run's files and logs, and the adapters. */
  readableBy(place: Place): string[] {
    return [dirname(this.worktreesOf(place.runId)), dirname(this.logsOf(place)), join(this.#stateDir, 'adapters')];
  }

  /** The names of the run's worktrees that have a record, whether or not their files are there. */
  recordedNames(runId: string): string[] {
    return [...new Set([...namesIn(this.dataOf(runId)), ...this.linkedNames(runId)])];
  }

  /** The names of the run's worktrees that are still as format 1 made them. */
  linkedNames(runId: string): string[] {
    const records = namesIn(join(this.#stateDir, 'worktrees', runId)).filter((name) => name.endsWith('.json'));
    return records.map((name) => name.replace(/\.json$/, ''));
  }

  /** A run that began in the state folder stays there, since its agents' sessions are tied to their folders. */
  #baseOf(runId: string): string {
    const beganHere = ['worktrees', 'worktree-data'].some((name) => existsSync(join(this.#stateDir, name, runId)));
    if (beganHere) return this.#stateDir;
    return this.workFolder ?? this.#chooseWorkFolder() ?? this.#stateDir;
  }

  /** Returns undefined if the state folder will do, or if the home folder is no better. */
  #chooseWorkFolder(): string | undefined {
    if (!hasSpace(this.#stateDir) || !this.#home || !isAbsolute(this.#home)) return undefined;
    const name = createHash('sha256').update(this.#stateDir).digest('hex').slice(0, 8);
    const folder = resolveSymlinks(join(this.#home, '.flightdeck-crew', name));
    if (hasSpace(folder)) return undefined;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(`${this.#pointer}.new`, `${folder}\n`, { mode: 0o600 });
    renameSync(`${this.#pointer}.new`, this.#pointer);
    return folder;
  }

  #keepsFileModes(base: string): boolean {
    let keeps = this.#hasFileModes.get(base);
    if (keeps === undefined) {
      mkdirSync(base, { recursive: true, mode: 0o700 });
      keeps = supportsFileModes(base);
      this.#hasFileModes.set(base, keeps);
    }
    return keeps;
  }
}
