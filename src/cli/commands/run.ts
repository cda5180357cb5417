import { resolve } from 'node:path';
import type { Report } from '../../core/run/report.ts';
import { drive, startOptions } from '../follow.ts';
import { type JsonFlag, note } from '../output.ts';

export const run = (flags: JsonFlag & { project: string; task: string }): Promise<number> =>
  drive(flags, (client) =>
    client.call('/runs', { project: resolve(flags.project), task: flags.task, ...startOptions(client) }),
  );

export const resume = (named: string | undefined, flags: JsonFlag & { retry?: boolean }): Promise<number> =>
  drive(flags, async (client) => {
    const runId = await client.pick(named, flags.retry ? ['failed'] : ['active', 'stopped']);
    for (const task of flags.retry ? (await client.report(runId)).tasks : []) {
      if (task.status === 'failed') await client.command(runId, 'retry_task', { taskId: task.id });
    }
    const report = await client.call<Report>(`/runs/${encodeURIComponent(runId)}/resume`, startOptions(client));
    if (report.status === 'done' || report.status === 'failed')
      note(`Run ${runId} has finished, so there is nothing to resume.`);
    return report;
  });
