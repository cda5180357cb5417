import type { PlanReviewMode } from '../../core/state/plan-review.ts';
import type { BaseStatus } from '../../engine/sync.ts';
import { AdapterMissing } from '../../protocol/adapter.ts';
import { canRetryRun } from '../../views/actions.ts';
import type { Report } from '../../views/report.ts';
import { type AttachFlag, readAttached, upload } from '../attachments.ts';
import { attended, type DriveFlags, startAndFollow, startOptions } from '../follow.ts';
import { type JsonFlag, note } from '../output.ts';
import { parseBudget, type RunFlags, startRequestOf } from '../request.ts';
import { pauseAll } from './steer.ts';

interface InstallFlag {
  installAdapters?: boolean;
}

/** Repeats `start` after each adapter that it lacks has been offered and installed. */
async function withAdapters(flags: InstallFlag, start: () => Promise<Report>): Promise<Report> {
  const offered = new Set<string>();
  for (;;) {
    try {
      return await start();
    } catch (error) {
      if (!(error instanceof AdapterMissing) || offered.has(error.offer.provider)) throw error;
      offered.add(error.offer.provider);
      await (await import('./install.ts')).offerAdapter(error, flags.installAdapters ?? false);
    }
  }
}

interface PlanFlags extends JsonFlag {
  reviewPlan?: boolean;
  yes?: boolean;
}

function planReviewMode({ reviewPlan, yes, json }: PlanFlags): PlanReviewMode | undefined {
  if (reviewPlan) return 'ask';
  return attended && !yes && !json ? 'offer' : undefined;
}

export async function run(
  flags: AttachFlag & DriveFlags & InstallFlag & PlanFlags & RunFlags & { dryRun?: boolean },
): Promise<number> {
  const request = startRequestOf(flags);
  const files = readAttached(flags);
  if (flags.dryRun && files.length > 0) note('A dry run leaves the attachments out of its prompts.');
  if (flags.dryRun) return (await import('./plans.ts')).dryRun(request, flags);
  return startAndFollow(flags, async (client) => {
    const attachments = await upload(client, files);
    return withAdapters(flags, () =>
      client.call('/runs', { ...request, attachments, reviewPlan: planReviewMode(flags), ...startOptions(client) }),
    );
  });
}

export async function resume(
  named: string | undefined,
  flags: JsonFlag & InstallFlag & { retry?: boolean; budget?: string; all?: boolean },
) {
  if (flags.all) return pauseAll(false, flags);
  const limit = flags.budget === undefined ? undefined : parseBudget(flags.budget);
  return startAndFollow(flags, async (client) => {
    const runId = await client.resolveRunId(named, flags.retry ? ['failed'] : ['active', 'stopped']);
    if (flags.retry && canRetryRun((await client.report(runId)).tasks)) await client.command(runId, 'retry_run');
    if (limit !== undefined) await client.command(runId, 'set_budget', { limit });
    const report = await withAdapters(flags, () =>
      client.call(`/runs/${encodeURIComponent(runId)}/resume`, startOptions(client)),
    );
    if (report.status === 'done' || report.status === 'failed')
      note(`Run ${runId} has finished, so there is nothing to resume.`);
    return report;
  });
}

export const sync = (named: string | undefined, flags: JsonFlag & { from?: string }) =>
  startAndFollow(flags, async (client) => {
    const runId = await client.resolveRunId(named);
    const path = `/runs/${encodeURIComponent(runId)}`;
    const { name, ahead } = await client.call<BaseStatus>(`${path}/sync`, {
      ...startOptions(client),
      from: flags.from,
    });
    if (ahead > 0) return client.report(runId);
    note(`There is nothing to merge from ${name}.`);
    return client.call<Report>(`${path}/resume`, startOptions(client));
  });
