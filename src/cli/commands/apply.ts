import { lines } from '../../core/base/text.ts';
import type { Applied } from '../../engine/apply.ts';
import type { Report } from '../../views/report.ts';
import { type Client, Refused, withClient } from '../client.ts';
import { EXIT_CODES } from '../follow.ts';
import { type JsonFlag, note, printResult } from '../output.ts';
import { STOP_SIGNALS } from '../signals.ts';
import { requireBranch } from './result.ts';

const UNCHANGED = 'Nothing was changed. ';

const isRequestTimeout = (error: unknown) =>
  error instanceof Error && (error.cause as NodeJS.ErrnoException | undefined)?.code === 'UND_ERR_HEADERS_TIMEOUT';

/**
 * The checks may take longer than an HTTP request can wait, so a request that times out is repeated. The owner then
 * answers with the result of the first.
 */
async function requestApply(client: Client, runId: string, check: boolean): Promise<Applied> {
  try {
    return await client.call<Applied>(`/runs/${runId}/apply`, { check });
  } catch (error) {
    if (isRequestTimeout(error)) return requestApply(client, runId, check);
    if (error instanceof Refused) return { kind: 'refused', reason: error.message.replace(UNCHANGED, '') };
    throw error;
  }
}

function describe(report: Report, result: Exclude<Applied, { kind: 'refused' }>): string {
  if (result.kind === 'nothing') return `Your branch already has everything on ${report.branch}.`;
  const missing = report.tasks.filter(({ status }) => !['done', 'skipped', 'cancelled'].includes(status)).length;
  return lines(
    `Applied ${report.branch} to ${result.onto} in ${report.project} (${result.how}).`,
    missing > 0 && `${missing} of its ${report.tasks.length} tasks had not landed.`,
    result.note ?? 'The checks pass on the result.',
  );
}

export const apply = (named: string | undefined, flags: JsonFlag & { check: boolean }): Promise<number> =>
  withClient(async (client) => {
    const report = requireBranch(await client.report(await client.resolveRunId(named)));
    // If the checks run in this process, a signal must end their processes before this one exits.
    const shutdown = client.owner?.engine.services.shutdown;
    if (shutdown) for (const signal of STOP_SIGNALS) process.once(signal, () => shutdown.abort());
    const progress = setTimeout(note, 2000, 'Running the checks on the result…');
    const result = await requestApply(client, report.runId, flags.check)
      .catch((error) => (shutdown?.signal.aborted ? undefined : Promise.reject(error)))
      .finally(() => clearTimeout(progress));
    if (!result) {
      note(`Interrupted. ${UNCHANGED}`);
      return EXIT_CODES.stopped;
    }
    const document = { runId: report.runId, branch: report.branch, applied: result.kind === 'applied', ...result };
    if (result.kind !== 'refused') {
      printResult(flags, document, describe(report, result));
      return 0;
    }
    note(UNCHANGED + result.reason);
    if (flags.json) printResult(flags, document, '');
    return 1;
  });
