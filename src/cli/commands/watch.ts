import { InputError } from '../../core/base/errors.ts';
import { oneLine } from '../../core/base/text.ts';
import { emptyRunPane, type RunPane } from '../../views/pane/journal.ts';
import { joinWithDots, type Line, line, muted, toned } from '../../views/pane/line.ts';
import { readOptions } from '../../views/pane/options.ts';
import { draw, plainText } from '../../views/pane/screen.ts';
import { withClient } from '../client.ts';
import { answer, inert, type JsonFlag } from '../output.ts';
import { catchUp, keepUp } from '../watcher.ts';

const PRINTED = { columns: 100, rows: 60 };

function titleOf({ run }: RunPane, live: boolean): Line {
  if (!run) return [];
  const [question] = run.approvals.keys();
  const state =
    run.mode !== 'active'
      ? toned(run.mode === 'done' ? 'good' : run.mode === 'failed' ? 'bad' : 'warn', run.mode)
      : question
        ? toned('warn', `waits for you: ${question}`)
        : !live && toned('warn', 'interrupted');
  return joinWithDots(line({ text: 'Flightdeck ', bold: true }, run.id), state, muted(inert(oneLine(run.goal, 200))));
}

export async function watch(named: string | undefined, flags: JsonFlag & Record<string, unknown>): Promise<void> {
  const { options, problems } = readOptions(flags);
  const asFlag = (problem: string) =>
    problem.replace(/^\w+/, (key) => `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`);
  if (problems.length > 0) throw new InputError(problems.map(asFlag).join('\n'));

  const feed = emptyRunPane(options.architectPattern);
  let [runId, live] = await withClient(async (client) => {
    const id = encodeURIComponent(await client.pick(named, ['active']));
    return [id, await catchUp(client, id, feed)] as const;
  });
  const scene = () => ({ title: titleOf(feed, live), unit: 'prompt' as const, now: Date.now() });

  const { stdin, stdout, env } = process;
  if (flags.json || !stdin.isTTY || !stdout.isTTY || env.TERM === 'dumb' || env.CI) {
    const view = { ...scene(), ...PRINTED, columns: stdout.columns || Number(env.COLUMNS) || PRINTED.columns };
    return answer(flags, { runId, ...feed.pane }, plainText(draw(feed.pane, options, view)));
  }

  const screen = (await import('../views/pane.tsx')).showPane(feed.pane, options, scene);
  const following = keepUp(runId, feed, (driven) => {
    live = driven;
    screen.redraw();
  });
  await Promise.race([screen.closed, following]).finally(screen.close);
  // A long poll is still open, and has nothing to save.
  process.exit(0);
}
