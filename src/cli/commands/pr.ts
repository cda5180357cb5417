import { lines } from '../../core/base/text.ts';
import type { EventPage } from '../../engine/engine.ts';
import type { PullRequestOptions } from '../../engine/pull-requests/options.ts';
import { describePullRequest } from '../../views/pull-request.ts';
import type { Report } from '../../views/report.ts';
import { type Client, Refused, withClient } from '../client.ts';
import { startAndFollow, startOptions } from '../follow.ts';
import { type JsonFlag, note, printResult } from '../output.ts';
import { Interrupted, STOP_SIGNALS } from '../signals.ts';
import { requireBranch } from './result.ts';

type Flags = JsonFlag & PullRequestOptions;

/** A refusal by the forge or by git is a failure, and not a mistake in how the command was used. */
async function publish(client: Client, named: string | undefined, { json: _, ...options }: Flags): Promise<Report> {
  const { runId } = requireBranch(await client.report(await client.resolveRunId(named)));
  // If the push runs in this process, a signal must end git and the hook before this one exits.
  const shutdown = client.owner?.engine.services.shutdown;
  const abort = () => shutdown?.abort();
  if (shutdown) for (const signal of STOP_SIGNALS) process.on(signal, abort);
  try {
    return await client.call(`/runs/${runId}/pr`, { ...options, configFile: startOptions(client).configFile });
  } catch (error) {
    if (shutdown?.signal.aborted) throw new Interrupted('Interrupted. Run the command again to finish.');
    throw error instanceof Refused ? new Error(error.message) : error;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, abort);
  }
}

async function printWarnings(client: Client, runId: string, since: number): Promise<void> {
  for (let after = 0; ; ) {
    const { events } = await client.call<EventPage>(`/runs/${runId}/events?after=${after}`);
    for (const event of events) if (event.type === 'run.warned' && event.at >= since) note(`Warning: ${event.text}`);
    if (events.length < 1000) return;
    after += events.length;
  }
}

function printState(flags: JsonFlag, report: Report): number {
  const { pullRequest } = report;
  printResult(
    flags,
    report,
    pullRequest
      ? lines(pullRequest.url, `Pull request: ${describePullRequest(pullRequest)}`)
      : 'The run has no pull request.',
  );
  return 0;
}

/** Work for an open pull request that was cut short is finished before it is pushed, so that it does not become a draft. */
async function beginFollowing(client: Client, named: string | undefined, flags: Flags): Promise<Report> {
  const { runId, status, pullRequest } = await client.report(await client.resolveRunId(named));
  const isMidRound = pullRequest?.url && status !== 'done' && status !== 'failed';
  const changesIt = flags.draft || flags.base || flags.into || flags.remote;
  const report: Report =
    isMidRound && !changesIt
      ? await client.call(`/runs/${runId}/pr/follow`, { on: true })
      : await publish(client, runId, flags);
  return report.status === 'stopped' ? client.call(`/runs/${runId}/resume`, startOptions(client)) : report;
}

export function pr(named: string | undefined, flags: Flags): Promise<number> {
  if (flags.follow) return startAndFollow(flags, (client) => beginFollowing(client, named, flags));
  return withClient(async (client) => {
    if (flags.follow === false) {
      const runId = encodeURIComponent(await client.resolveRunId(named));
      return printState(flags, await client.call(`/runs/${runId}/pr/follow`, { on: false }));
    }
    const since = Date.now();
    const report = await publish(client, named, flags);
    await printWarnings(client, report.runId, since);
    return printState(flags, report);
  });
}
