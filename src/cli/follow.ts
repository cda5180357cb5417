import { clock, plural } from '../core/base/text.ts';
import { isWaiting } from '../core/effects/waiting.ts';
import { elapsedAt } from '../core/state/breaks.ts';
import type { Run } from '../core/state/run.ts';
import type { EventPage } from '../engine/engine.ts';
import { hasHostedRemote } from '../forge/remotes.ts';
import { evolve } from '../kinds/kinds.ts';
import { log } from '../log/log.ts';
import { narrate } from '../views/narration.ts';
import { awaitsForge } from '../views/pull-request.ts';
import type { Report } from '../views/report.ts';
import { type Client, withClient } from './client.ts';
import { type JsonFlag, note, paintFor, printResult, say, stripControls } from './output.ts';
import { STOP_SIGNALS } from './signals.ts';
import { tmuxWindows } from './tmux.ts';
import { followTranscripts } from './transcripts.ts';
import { hasResult, summarize } from './views/summary.ts';
import { plainView, type View } from './views/view.ts';

export const EXIT_CODES = { done: 0, failed: 1, running: 1, waiting: 3, stopped: 130 };

/** Whether a person is at a terminal and can answer questions. With `--verbose`, the terminal only prints. */
export const attended =
  !process.argv.includes('--verbose') &&
  process.stdin.isTTY === true &&
  process.stderr.isTTY === true &&
  process.env.TERM !== 'dumb' &&
  !process.env.CI;

export const startOptions = ({ paths }: Client) => ({
  attended,
  configFile: process.env.FLIGHTDECK_CONFIG ? paths.userConfig : undefined,
});

export async function printReport(flags: JsonFlag, report: Report): Promise<void> {
  if (flags.json) return printResult(flags, report, '');
  const canPush = hasResult(report) && (await hasHostedRemote(report.project));
  say(summarize(report, paintFor(process.stdout), canPush));
}

export interface DriveFlags extends JsonFlag {
  dashboard?: boolean;
  tmux?: boolean;
  verbose?: boolean;
  pr?: boolean;
  /** Stay for as long as the pull request is followed. */
  follow?: boolean;
}

async function showDashboard({ address }: Client, runId: string): Promise<void> {
  const link = `${address?.url}/runs/${runId}?token=${encodeURIComponent(address?.token ?? '')}`;
  note(`Dashboard: ${link}`);
  const { default: open } = await import('open');
  // If no browser can be started, the printed link is enough.
  await open(link).then(
    (browser) => browser.on('error', () => {}),
    () => {},
  );
}

/** Wraps a view so that it also opens a window for each agent, once that agent has had a process. */
function withAgentWindows(view: View, openWindow: ReturnType<typeof tmuxWindows>): View {
  const opened = new Set<string>();
  return {
    close: () => view.close(),
    show(run, page) {
      for (const { id, generation } of run.agents.values()) {
        if (generation === 0 || opened.has(id)) continue;
        opened.add(id);
        void openWindow(run.id, id);
      }
      view.show(run, page);
    },
  };
}

/** Whether the command waits for the run's pull request: for it to be opened, and with `follows`, for its end. */
interface Patience {
  follows: boolean;
  isInterrupted: boolean;
}

/** For a run that nothing drives: sees to it that more events come, or returns false if none will. */
async function goOn(client: Client, run: Run, { follows, isInterrupted }: Patience): Promise<boolean> {
  if (awaitsForge(run, follows) && !isInterrupted) {
    await client.call(`/runs/${run.id}/pr/news?after=${run.seq}&follow=${follows}`);
    return true;
  }
  if (run.mode !== 'active' || isWaiting(run)) return false;
  // The run has work left but nothing drives it: its owner has died, or an answer came just as the owner stopped waiting.
  await client.call(`/runs/${run.id}/resume`, { ...startOptions(client), automatic: true });
  return true;
}

/**
 * Shows the run's events from the time `since` on, until it is no longer driven. Returns the engine's error if one
 * ended it.
 */
async function follow(
  client: Client,
  runId: string,
  since: number,
  view: View,
  patience: Patience,
): Promise<string | undefined> {
  let run: Run | undefined;
  for (;;) {
    const { events, live, failure } = await client.call<EventPage>(
      `/runs/${runId}/events?after=${run?.seq ?? 0}&attended=${attended}`,
    );
    const page: string[] = [];
    for (const entry of events) {
      run = evolve(run, entry);
      const line = entry.at >= since && narrate(run, entry);
      if (line) page.push(`${clock(elapsedAt(run, entry.at)).padStart(5)}  ${line}`);
    }
    if (run) view.show(run, page);
    if (live) continue;
    if (failure || !run || !(await goOn(client, run, patience))) return failure;
  }
}

/**
 * Ctrl-C stops the command's own run. Any other signal, or Ctrl-C once that run has ended, also stops every other run
 * that this process drives.
 */
async function stopRuns(client: Client, ownRunId: string | undefined, signal = 'SIGINT'): Promise<void> {
  const runIds = new Set(ownRunId === undefined ? [] : [ownRunId]);
  if (ownRunId === undefined || signal !== 'SIGINT')
    for (const id of client.owner?.engine.driving ?? []) runIds.add(id);
  await Promise.allSettled(Array.from(runIds, (id) => client.command(id, 'stop_run')));
}

async function createView(client: Client, runId: string, interrupt: () => void): Promise<View> {
  if (!attended) return plainView();
  const { liveView } = await import('./views/live.tsx');
  return liveView({ command: (name, args) => client.command(runId, name, args), interrupt });
}

/** Prints the final report, and returns the exit code. */
async function printOutcome(client: Client, flags: DriveFlags, runId: string, failure?: string): Promise<number> {
  const report = await client.report(runId);
  if (!flags.json) note('');
  await printReport(flags, failure ? { ...report, reason: failure } : report);
  if (failure && flags.json) note(failure);
  const others = client.owner?.engine.driving.length ?? 0;
  if (others > 0)
    note(`\nThis process still drives ${plural(others, 'other run')}, and stays until the end. Ctrl-C stops all.`);
  const lacksPullRequest = (flags.pr || flags.follow) && report.status === 'done' && report.pullRequest?.trouble;
  return failure || lacksPullRequest ? 1 : EXIT_CODES[report.status];
}

/** Starts or resumes a run with `start`, follows it to its end, prints the report and returns the exit code. */
export function startAndFollow(flags: DriveFlags, start: (client: Client) => Promise<Report>): Promise<number> {
  const openWindow = flags.tmux && tmuxWindows();
  return withClient(
    async (client) => {
      const since = Date.now();
      const starting = start(client);
      let hasEnded = false;
      const patience = { follows: flags.follow === true, isInterrupted: false };
      // A signal may come before the run has an id. If the start fails, that is reported below.
      const stop = async ({ runId }: Report, signal?: string) => {
        patience.isInterrupted = true;
        void client.owner?.engine.pullRequests.close();
        if (flags.follow && !hasEnded) await client.call(`/runs/${runId}/pr/follow`, { on: false });
        await stopRuns(client, hasEnded ? undefined : runId, signal);
      };
      const onSignal = (signal?: string) =>
        void starting
          .then((report) => stop(report, signal))
          .catch((error) => log.error('stopping the run failed', error));
      for (const signal of STOP_SIGNALS) process.on(signal, onSignal);

      const { runId } = await starting;
      if (flags.dashboard) void showDashboard(client, runId);
      const transcripts =
        flags.verbose &&
        followTranscripts(client, runId, (text) => process.stderr.write(stripControls(text))).catch(() => {});
      const view = await createView(client, runId, onSignal);
      const failure = await follow(
        client,
        runId,
        since,
        openWindow ? withAgentWindows(view, openWindow) : view,
        patience,
      ).finally(() => view.close());
      await transcripts;
      hasEnded = true;
      const code = await printOutcome(client, flags, runId, failure);
      return (flags.follow || flags.pr) && patience.isInterrupted ? EXIT_CODES.stopped : code;
    },
    { port: 0, host: '127.0.0.1' },
  );
}
