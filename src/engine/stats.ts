import { setImmediate as letOthersRun } from 'node:timers/promises';
import { log } from '../log/log.ts';
import type { Journal } from '../store/journal.ts';
import { type Stats, statsOf } from '../views/stats.ts';
import { type Samples, samplesOf } from '../views/stats-samples.ts';

/** How each role and model has done, in all runs or in those of one project's folder. */
export async function readStats(journal: Journal, project?: string): Promise<Stats> {
  const rows = journal.list({ project });
  const samples: Samples[] = [];
  for (const { id: runId } of rows) {
    try {
      samples.push(samplesOf(journal.read(runId)));
    } catch (error) {
      log.error('reading a journal for the statistics failed', error, { runId });
    }
    await letOthersRun();
  }
  return statsOf(samples, rows.length - samples.length);
}
