import { resolve } from 'node:path';
import { InputError } from '../../core/errors.ts';
import type { Report } from '../../core/run/report.ts';
import { drive, startOptions } from '../follow.ts';
import { type JsonFlag, note } from '../output.ts';
import { pauseAll } from './steer.ts';

function dollars(text: string): number | null {
  if (text.toLowerCase() === 'none') return null;
  const amount = Number(text.replace(/^\$/, ''));
  if (!(amount > 0)) throw new InputError(`--budget takes US dollars, such as 20 or 7.50, or "none"; not "${text}".`);
  return amount;
}

export function run(flags: JsonFlag & { project: string; task: string; budget?: string }): Promise<number> {
  const config = flags.budget === undefined ? undefined : { budget: { limit: dollars(flags.budget) } };
  return drive(flags, (client) =>
    client.call('/runs', { project: resolve(flags.project), task: flags.task, config, ...startOptions(client) }),
  );
}

export async function resume(
  named: string | undefined,
  flags: JsonFlag & { retry?: boolean; budget?: string; all?: boolean },
) {
  if (flags.all) return pauseAll(false, flags);
  const limit = flags.budget === undefined ? undefined : dollars(flags.budget);
  return drive(flags, async (client) => {
    const runId = await client.pick(named, flags.retry ? ['failed'] : ['active', 'stopped']);
    for (const task of flags.retry ? (await client.report(runId)).tasks : []) {
      if (task.status === 'failed') await client.command(runId, 'retry_task', { taskId: task.id });
    }
    if (limit !== undefined) await client.command(runId, 'set_budget', { limit });
    const report = await client.call<Report>(`/runs/${encodeURIComponent(runId)}/resume`, startOptions(client));
    if (report.status === 'done' || report.status === 'failed')
      note(`Run ${runId} has finished, so there is nothing to resume.`);
    return report;
  });
}
