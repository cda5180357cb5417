import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../core/base/errors.ts';
import { bytesIn } from '../host/disk.ts';
import { worktreeDataOf } from '../host/folders.ts';
import type { RunRow } from '../store/journal.ts';
import { placeOf } from './effect-context.ts';
import { runDirOf } from './instructions.ts';
import type { Services } from './services.ts';

const DAY_MS = 24 * 60 * 60_000;

export const cleaningSchema = z.strictObject({
  /** Finished runs that are older than this many days lose their records too. */
  olderThan: z
    .union([z.int().min(0), z.literal('all')], 'Give a number of days, such as 7, 30 or 90, or "all"')
    .optional(),
  dryRun: z.boolean().default(false),
  /** Only the runs of this folder. */
  project: z.string().optional(),
  /** Stopped runs count as finished. */
  stopped: z.boolean().optional(),
});

export interface Cleaned {
  dryRun: boolean;
  /** The whole state folder, beforehand. */
  usedBytes: number;
  freedBytes: number;
  runs: { runId: string; title: string; worktrees: number; deleted: boolean; bytes: number; kept: string[] }[];
}

/** Removes the worktrees of finished runs, each once its work is on a branch. No branch is ever deleted. */
export async function clean(
  { stateDir, journal, host }: Services,
  { olderThan, dryRun, project, stopped }: z.infer<typeof cleaningSchema>,
  isDriven: (runId: string) => boolean,
): Promise<Cleaned> {
  const isOver = ({ mode }: Pick<RunRow, 'mode'>) => mode !== 'active' && (mode !== 'stopped' || stopped === true);

  async function cleanRun({ id: runId, title, updatedAt }: RunRow): Promise<Cleaned['runs'][number]> {
    const result = { runId, title, worktrees: 0, deleted: false, bytes: 0, kept: [] as string[] };
    let untouched = true;
    for (const { name, bytes, worker } of await host.inventory(runId)) {
      try {
        const run = journal.load(runId);
        untouched = run !== undefined && isOver(run) && !isDriven(runId);
        if (!run || !untouched) break;
        if (!dryRun) await host.remove({ ...placeOf(run, name), worker });
        result.worktrees++;
        result.bytes += bytes;
      } catch (error) {
        result.kept.push(`${join(stateDir, 'worktrees', runId, name)}: ${messageOf(error)}`);
      }
    }
    const old = olderThan === 'all' || (olderThan !== undefined && Date.now() - updatedAt > olderThan * DAY_MS);
    if (!old || !untouched || result.kept.length > 0) return result;
    result.bytes += journal.size(runId) + (await bytesIn(runDirOf(stateDir, runId)));
    if (isDriven(runId)) return result;
    if (!dryRun) {
      journal.delete(runId);
      for (const dir of [runDirOf(stateDir, runId), worktreeDataOf(stateDir, runId)])
        rmSync(dir, { recursive: true, force: true });
    }
    return { ...result, deleted: true };
  }

  const usedBytes = await bytesIn(stateDir);
  const runs: Cleaned['runs'] = [];
  for (const row of journal.list({ project })) {
    const result = isOver(row) ? await cleanRun(row) : undefined;
    if (result && (result.worktrees > 0 || result.deleted || result.kept.length > 0)) runs.push(result);
  }
  return { dryRun, usedBytes, freedBytes: runs.reduce((sum, run) => sum + run.bytes, 0), runs };
}
