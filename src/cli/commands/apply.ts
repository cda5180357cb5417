import { lines } from '../../core/base/text.ts';
import type { Applied } from '../../engine/apply.ts';
import type { Report } from '../../views/report.ts';
import { type Client, Refused, withClient } from '../client.ts';
import { EXIT, SIGNALS } from '../follow.ts';
import { answer, type JsonFlag, note } from '../output.ts';
import { withBranch } from './result.ts';

const UNCHANGED = 'Nothing was changed. ';

const tookTooLong = (error: unknown) =>
  error instanceof Error && (error.cause as NodeJS.ErrnoException | undefined)?.code === 'UND_ERR_HEADERS_TIMEOUT';

/** The checks may outlast one request. The owner gives a repeated request the answer to the first. */
async function requestApply(client: Client, runId: string, check: boolean): Promise<Applied> {
  try {
    return await client.call<Applied>(`/runs/${runId}/apply`, { check });
  } catch (error) {
    if (tookTooLong(error)) return requestApply(client, runId, check);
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
    const report = withBranch(await client.report(await client.pick(named)));
    // Where the checks run in this process, a signal ends them before it ends us.
    const ending = client.owner?.engine.services.ending;
    if (ending) for (const signal of SIGNALS) process.once(signal, () => ending.abort());
    const progress = setTimeout(note, 2000, 'Running the checks on the result…');
    const result = await requestApply(client, report.runId, flags.check)
      .catch((error) => (ending?.signal.aborted ? undefined : Promise.reject(error)))
      .finally(() => clearTimeout(progress));
    if (!result) {
      note(`Interrupted. ${UNCHANGED}`);
      return EXIT.stopped;
    }
    const document = { runId: report.runId, branch: report.branch, applied: result.kind === 'applied', ...result };
    if (result.kind !== 'refused') {
      answer(flags, document, describe(report, result));
      return 0;
    }
    note(UNCHANGED + result.reason);
    if (flags.json) answer(flags, document, '');
    return 1;
  });
