import { InputError } from '../../core/base/errors.ts';
import { oneLine } from '../../core/base/text.ts';
import { emptyRunPane, type RunPane } from '../../views/pane/journal.ts';
import { joinWithDots, type Line, line, muted, type Span, toned } from '../../views/pane/line.ts';
import { readOptions } from '../../views/pane/options.ts';
import { draw, plainText } from '../../views/pane/screen.ts';
import { withClient } from '../client.ts';
import { type JsonFlag, printResult, stripControls } from '../output.ts';
import { catchUp, keepCurrent } from '../pane-updates.ts';

/** The size of the pane when it is printed once instead of shown live. */
const PRINTED_SIZE = { columns: 100, rows: 60 };

const ENDED_TONES = { done: 'good', failed: 'bad', stopped: 'warn' } as const;

/** Returns false for a run that is simply going on, which needs no label. */
function stateLabel(run: NonNullable<RunPane['run']>, live: boolean): Span | false {
  if (run.mode !== 'active') return toned(ENDED_TONES[run.mode], run.mode);
  const [question] = run.approvals.keys();
  if (question) return toned('warn', `waits for you: ${question}`);
  return !live && toned('warn', 'interrupted');
}

function titleOf({ run }: RunPane, live: boolean): Line {
  if (!run) return [];
  const state = stateLabel(run, live);
  return joinWithDots(
    line({ text: 'Flightdeck ', bold: true }, run.id),
    state,
    muted(stripControls(oneLine(run.goal, 200))),
  );
}

export async function watch(named: string | undefined, flags: JsonFlag & Record<string, unknown>): Promise<void> {
  const { options, problems } = readOptions(flags);
  const asFlag = (problem: string) =>
    problem.replace(/^\w+/, (key) => `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`);
  if (problems.length > 0) throw new InputError(problems.map(asFlag).join('\n'));

  const runPane = emptyRunPane(options.architectPattern);
  let [runId, live] = await withClient(async (client) => {
    const id = encodeURIComponent(await client.resolveRunId(named, ['active']));
    return [id, await catchUp(client, id, runPane)] as const;
  });
  const viewport = () => ({ title: titleOf(runPane, live), unit: 'prompt' as const, now: Date.now() });

  const { stdin, stdout, env } = process;
  if (flags.json || !stdin.isTTY || !stdout.isTTY || env.TERM === 'dumb' || env.CI) {
    const view = {
      ...viewport(),
      ...PRINTED_SIZE,
      columns: stdout.columns || Number(env.COLUMNS) || PRINTED_SIZE.columns,
    };
    return printResult(flags, { runId, ...runPane.pane }, plainText(draw(runPane.pane, options, view)));
  }

  const screen = (await import('../views/pane.tsx')).showPane(runPane.pane, options, viewport);
  const following = keepCurrent(runId, runPane, (driven) => {
    live = driven;
    screen.redraw();
  });
  await Promise.race([screen.closed, following]).finally(screen.close);
  // An open long poll would keep the process alive, and there is nothing to save.
  process.exit(0);
}
