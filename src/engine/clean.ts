import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { runDirOf } from '../config/paths.ts';
import { messageOf } from '../core/base/errors.ts';
import { type Run, tasksOf } from '../core/state/run.ts';
import { isTaken } from '../core/state/takeover.ts';
import { bytesIn } from '../host/disk.ts';
import { Folders } from '../host/folders.ts';
import { userFolderName } from '../host/user-folder.ts';
import type { RunRow } from '../store/journal.ts';
import { placeOf } from './effects/effect-context.ts';
import type { Services } from './services.ts';
import { keepTrialsOut } from './trial-checkout.ts';

const DAY_MS = 24 * 60 * 60_000;

export const cleaningSchema = z.strictObject({
  /** Finished runs that are older than this many days also have their journals and files deleted. */
  olderThan: z
    .union([z.int().min(0), z.literal('all')], 'Give a number of days, such as 7, 30 or 90, or "all"')
    .optional(),
  dryRun: z.boolean().default(false),
  /** Only the runs of this folder. */
  project: z.string().optional(),
  /** Only these runs, such as those that a dry run has listed. */
  runs: z.array(z.string()).optional(),
  /** Stopped runs count as finished. */
  stopped: z.boolean().optional(),
});

interface CleanedRun {
  runId: string;
  title: string;
  /** How many were removed. */
  worktrees: number;
  /** Whether the run's journal and files were deleted. */
  deleted: boolean;
  bytes: number;
  /** The worktrees and records that were not removed, each with the reason. */
  kept: string[];
}

export interface Cleaned {
  dryRun: boolean;
  /** The size of the whole state folder, with its work folder, before cleaning. */
  usedBytes: number;
  freedBytes: number;
  runs: CleanedRun[];
}

/** Throws if the run's worktree with this name must stay. */
function refuseIfNeeded(run: Run, name: string, worktrees: string): void {
  const { root } = run.project;
  if (!existsSync(root))
    throw new Error(`the repository ${root} is gone, so no work can be saved. Put it back, or delete ${worktrees}`);
  const taken = tasksOf(run).find((task) => isTaken(task) && userFolderName(task.branch) === name);
  if (taken) throw new Error(`you have taken ${taken.id} over`);
}

/**
 * Removes the worktrees of finished runs, each once its work is on a branch. With `olderThan`, it also deletes the journals
 * and files of old runs. No branch is ever deleted.
 */
export async function clean(
  { stateDir, env, journal, host }: Services,
  { olderThan, dryRun, project, runs: only, stopped }: z.infer<typeof cleaningSchema>,
  isDriven: (runId: string) => boolean,
): Promise<Cleaned> {
  const folders = new Folders(stateDir, env);
  const isOver = ({ mode }: Pick<RunRow, 'mode'>) => mode !== 'active' && (mode !== 'stopped' || stopped === true);

  const isOld = (updatedAt: number) =>
    olderThan === 'all' || (olderThan !== undefined && Date.now() - updatedAt > olderThan * DAY_MS);

  /** Only the events about pull requests are read, since the journal may be damaged elsewhere. */
  const isFollowed = (runId: string) =>
    journal.latest(runId, ['pr.followed', 'pr.unfollowed'], 1)[0]?.type === 'pr.followed';

  /** Adds what it removes to `result`. Returns false, and stops, if the run is resumed or deleted meanwhile. */
  async function removeWorktrees(result: CleanedRun): Promise<boolean> {
    const { runId } = result;
    for (const { name, bytes, worker } of await host.inventory(runId)) {
      try {
        const run = journal.load(runId);
        if (!run || !isOver(run) || isDriven(runId)) return false;
        refuseIfNeeded(run, name, folders.worktreesOf(runId));
        const letTrialsIn = keepTrialsOut(folders, { runId, name });
        await (dryRun ? Promise.resolve() : host.remove({ ...placeOf(run, name), worker })).finally(letTrialsIn);
        result.worktrees++;
        result.bytes += bytes;
      } catch (error) {
        result.kept.push(`${join(folders.worktreesOf(runId), name)}: ${messageOf(error)}`);
      }
    }
    return true;
  }

  async function cleanRun({ id: runId, title, updatedAt, project: dir }: RunRow): Promise<CleanedRun> {
    const result: CleanedRun = { runId, title, worktrees: 0, deleted: false, bytes: 0, kept: [] };
    const isAllGone = !existsSync(dir) && !existsSync(folders.worktreesOf(runId));
    const stillOver = isAllGone || (await removeWorktrees(result));
    if (!stillOver || !isOld(updatedAt) || result.kept.length > 0) return result;
    if (isFollowed(runId)) return { ...result, kept: [`Run ${runId}: its pull request is still followed.`] };
    result.bytes += journal.size(runId) + (await bytesIn(runDirOf(stateDir, runId)));
    if (isDriven(runId)) return result;
    if (!dryRun) {
      journal.delete(runId);
      for (const dir of [runDirOf(stateDir, runId), folders.dataOf(runId)])
        rmSync(dir, { recursive: true, force: true });
    }
    return { ...result, deleted: true };
  }

  // The write-ahead log holds pages twice, so it would count as in use and then as freed.
  journal.shrink();
  const usedBytes = (await bytesIn(stateDir)) + (folders.workFolder ? await bytesIn(folders.workFolder) : 0);
  const runs: CleanedRun[] = [];
  for (const row of journal.list({ project })) {
    const result = isOver(row) && (only?.includes(row.id) ?? true) ? await cleanRun(row) : undefined;
    if (result && (result.worktrees > 0 || result.deleted || result.kept.length > 0)) runs.push(result);
  }
  if (!dryRun && runs.some(({ deleted }) => deleted)) journal.shrink();
  return { dryRun, usedBytes, freedBytes: runs.reduce((sum, run) => sum + run.bytes, 0), runs };
}
