import { plural } from '../core/base/text.ts';
import { evolve } from '../core/events/event.ts';
import type { Run } from '../core/state/run.ts';
import type { News } from '../engine/engine.ts';
import { narrate } from '../views/narration.ts';
import { isWaiting, type Report } from '../views/report.ts';
import { type Client, withClient } from './client.ts';
import { echo } from './echo.ts';
import { answer, inert, type JsonFlag, note, paintFor, say } from './output.ts';
import { clock } from './views/format.ts';
import { summarize } from './views/summary.ts';
import { plainView, type View } from './views/view.ts';
import { tmuxWindows } from './windows.ts';

export const EXIT = { done: 0, failed: 1, running: 1, waiting: 3, stopped: 130 };
export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Is there a person at a terminal to answer questions? With `--verbose` the terminal only prints. */
const attended =
  !process.argv.includes('--verbose') &&
  process.stdin.isTTY === true &&
  process.stderr.isTTY === true &&
  process.env.TERM !== 'dumb' &&
  !process.env.CI;

export const startOptions = ({ paths }: Client) => ({
  attended,
  configFile: process.env.FLIGHTDECK_CONFIG ? paths.userConfig : undefined,
});

export function printReport(flags: JsonFlag, report: Report): void {
  if (flags.json) answer(flags, report, '');
  else say(summarize(report, paintFor(process.stdout)));
}

export interface DriveFlags extends JsonFlag {
  dashboard?: boolean;
  tmux?: boolean;
  verbose?: boolean;
}

async function showDashboard({ address }: Client, runId: string): Promise<void> {
  const link = `${address?.url}/runs/${runId}?token=${encodeURIComponent(address?.token ?? '')}`;
  note(`Dashboard: ${link}`);
  const { default: open } = await import('open');
  // With no browser to start, the link above is all there is.
  await open(link).then(
    (browser) => browser.on('error', () => {}),
    () => {},
  );
}

/** Also opens a window for each agent, once it has a process. */
function windowed(view: View, openWindow: ReturnType<typeof tmuxWindows>): View {
  const opened = new Set<string>();
  return {
    close: () => view.close(),
    show(run, news) {
      for (const { id, generation } of run.agents.values())
        if (generation > 0 && !opened.has(id) && opened.add(id)) void openWindow(run.id, id);
      view.show(run, news);
    },
  };
}

/** Shows the run's events from `since` on, until it is no longer driven. Gives the failure that ended it, if one did. */
async function follow(client: Client, runId: string, since: number, view: View): Promise<string | undefined> {
  let run: Run | undefined;
  for (;;) {
    const { events, live, failure } = await client.call<News>(
      `/runs/${runId}/events?after=${run?.seq ?? 0}&attended=${attended}`,
    );
    const news: string[] = [];
    for (const entry of events) {
      run = evolve(run, entry);
      const line = entry.at >= since && narrate(run, entry);
      if (line) news.push(`${clock(entry.at - run.startedAt).padStart(5)}  ${line}`);
    }
    if (run) view.show(run, news);
    if (live) continue;
    if (failure || run?.mode !== 'active' || isWaiting(run)) return failure;
    // The owner that drove it has died, or an answer came just as it gave up waiting.
    await client.call(`/runs/${runId}/resume`, { ...startOptions(client), automatic: true });
  }
}

/** Starts or resumes a run, stays with it to the end, prints the report and gives the exit code. */
export function drive(flags: DriveFlags, start: (client: Client) => Promise<Report>): Promise<number> {
  const openWindow = flags.tmux && tmuxWindows();
  return withClient(
    async (client) => {
      const since = Date.now();
      const starting = start(client);
      let over = false;
      /** Ctrl-C stops our own run while it lasts. Any other signal stops every run that this process drives. */
      async function interrupt(signal?: string) {
        const own = (await starting).runId;
        const others = over || (signal ?? 'SIGINT') !== 'SIGINT' ? (client.owner?.engine.driving ?? []) : [];
        await Promise.allSettled(
          [...new Set([...(over ? [] : [own]), ...others])].map((id) => client.command(id, 'stop_run')),
        );
      }
      const onSignal = (signal?: string) => void interrupt(signal).catch(() => {});
      for (const signal of SIGNALS) process.on(signal, onSignal);

      const { runId } = await starting;
      if (flags.dashboard) void showDashboard(client, runId);
      const echoing = flags.verbose && echo(client, runId, (text) => process.stderr.write(inert(text))).catch(() => {});
      const view = attended
        ? (await import('./views/live.tsx')).liveView({
            answer: (verb, fields) => client.command(runId, verb, fields),
            interrupt: onSignal,
          })
        : plainView();
      const failure = await follow(client, runId, since, openWindow ? windowed(view, openWindow) : view).finally(() =>
        view.close(),
      );
      await echoing;
      over = true;

      const report = await client.report(runId);
      if (!flags.json) note('');
      printReport(flags, failure ? { ...report, reason: failure } : report);
      if (failure && flags.json) note(failure);
      const others = client.owner?.engine.driving.length ?? 0;
      if (others > 0)
        note(`\nThis process still drives ${plural(others, 'other run')}, and stays until the end. Ctrl-C stops all.`);
      return failure ? 1 : EXIT[report.status];
    },
    { port: 0, host: '127.0.0.1' },
  );
}
