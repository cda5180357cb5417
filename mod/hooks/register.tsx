import type { EngineInterface, Register, Timer, ToolCallResult, TurnStepResult } from 'claude-code';
import { paint } from './paint.tsx';
import {
  blankPane,
  chartOf,
  draw,
  FRAME_MS,
  isWorking,
  LAYOUTS,
  layoutNamed,
  MINI_ROWS,
  nextLayout,
  observe,
  readOptions,
  type Signal,
  statusLine,
  WIDE_FROM,
} from './pane.js';
import { answered, called, checked, completed, consulted, measured, spawned } from './signals.ts';

// Claude Code reads this file to list what the mod does, so `$` is never aliased and never leaves it.

const ID = 'flightdeck';
const USAGE = `[close | reset | layout [${LAYOUTS.join(' | ')}]]`;
const ROOM = { columns: 64, rows: 24 };

let { options } = readOptions({});
let showsStatus = true;
let pane = blankPane();
let open: string | undefined;
let status: string | undefined;
let ticker: Timer | undefined;

function refresh($: EngineInterface): void {
  const text = showsStatus ? statusLine(pane) : undefined;
  if (text !== status) $.ui.status(text);
  status = text;
  $.ui.invalidate('ui.render');
  if (isWorking(pane)) ticker ??= $.clock.every(options.motion ? FRAME_MS : 1000, () => $.ui.invalidate('ui.render'));
  else {
    ticker?.cancel();
    ticker = undefined;
  }
}

async function tell($: EngineInterface, ...news: (Signal | Signal[])[]): Promise<void> {
  const signals = news.flat();
  if (signals.length === 0) return;
  const now = await $.clock.now();
  for (const signal of signals) observe(pane, signal, now);
  refresh($);
}

function reset($: EngineInterface): void {
  pane = blankPane();
  open = undefined;
  refresh($);
}

function show($: EngineInterface) {
  const columns = options.layout === 'wide' ? WIDE_FROM + 10 : ROOM.columns;
  const rows = options.layout === 'mini' ? MINI_ROWS : ROOM.rows;
  return $.ui.open({ id: ID, title: 'Flightdeck', columns, rows });
}

export const register: Register = (on, given) => {
  const read = readOptions(given);
  options = read.options;
  showsStatus = given.statusLine !== false;
  let cwd = '';

  on('session.start', async ($, e, next) => {
    cwd = e.cwd;
    await $.command.register({
      name: ID,
      description: 'Show the Flightdeck pane',
      argumentHint: USAGE,
      immediate: true,
    });
    await tell(
      $,
      read.problems.map((text): Signal => ({ is: 'note', text: `The option ${text}`, tone: 'warn' })),
    );
    if (given.openOnStart !== false) await show($);
    return next(e);
  });

  // `/clear` ends a session and starts no other.
  on('session.end', ($, e, next) => {
    reset($);
    return next(e);
  });

  on('session.measure', async ($, e, next) => {
    await tell($, measured(e));
    return next(e);
  });

  on('session.compact', async ($, e, next) => {
    const result = await next(e);
    if (e.trigger !== 'precompute' && e.agentId === undefined && result.skip === undefined)
      await tell($, { is: 'compacted' });
    return result;
  });

  on('session.append', { door: 'response' }, async ($, e, next) => {
    await tell($, consulted(e, options.architectPattern));
    return next(e);
  });

  on('classic.UserPromptSubmit', async ($, e, next) => {
    await tell($, { is: 'gauges', mode: e.permission_mode });
    return next(e);
  });

  on('turn.start', async ($, e, next) => {
    if (e.agentId === undefined) {
      // The turn that hears of a background agent's end belongs to the one that started the agent.
      const continues = e.text.startsWith('<task-notification>');
      const said: Signal[] = continues || !e.text ? [] : [{ is: 'note', text: `❯ ${e.text}`, tone: 'accent' }];
      await tell($, measured(await $.session.usage()), { is: 'turn', continues }, said);
    }
    return next(e);
  });

  on('turn.step', async function* ($, e, next) {
    await tell($, { is: 'request', agentId: e.agentId, model: e.model, effort: e.effort?.toString() });
    let result: TurnStepResult | undefined;
    try {
      result = yield* next(e);
      return result;
    } finally {
      await tell($, measured(await $.session.usage()), answered(e.agentId, result));
    }
  });

  on('turn.complete', async ($, e, next) => {
    await tell($, measured(await $.session.usage()), completed(e));
    return next(e);
  });

  on('tool.check', async ($, e, next) => {
    const result = await next(e);
    await tell($, checked(e, result, cwd));
    return result;
  });

  on('tool.call', async ($, e, next) => {
    let result: ToolCallResult | undefined;
    try {
      result = await next(e);
      return result;
    } finally {
      await tell($, called(e, result, cwd));
    }
  });

  on('agent.spawn', async ($, e, next) => {
    const result = await next(e);
    await tell($, spawned(e, result, options.architectPattern));
    return result;
  });

  on('command.run', { command: 'flightdeck' }, async ($, e) => {
    const [verb = '', name, extra] = e.args.trim().toLowerCase().split(/\s+/);
    if (verb === 'close' && !name) {
      await $.ui.close({ id: ID });
      return { text: 'Closed the pane.' };
    }
    if (verb === 'reset' && !name) {
      reset($);
      return { text: 'Emptied the pane.' };
    }
    const layout =
      verb === ''
        ? options.layout
        : verb === 'layout' && !extra && (name ? layoutNamed(name) : nextLayout(options.layout));
    if (!layout) return { text: `Usage: /${ID} ${USAGE}` };
    options.layout = layout;
    const shown = await show($);
    refresh($);
    return { text: shown.isPlaced ? `Opened the pane, in the ${layout} layout.` : shown.reason };
  });

  on('ui.render', { component: 'Pane', requestId: 'flightdeck' }, async ($, e) => {
    const { bodyColumns: columns, placement, scroll, view } = e.props;
    const elements = $.ui.resolve(e);
    const now = await $.clock.now();
    // Above the prompt, every row is taken from the conversation.
    const layout =
      options.layout === 'auto' && placement === 'inline' && e.surface === 'terminal' ? 'mini' : options.layout;
    const Svg = e.surface !== 'terminal' && 'Svg' in elements && layout !== 'mini' ? elements.Svg : undefined;
    const title = [{ text: 'Flightdeck', bold: true }];
    const screen = draw(
      pane,
      { ...options, layout },
      {
        title,
        unit: 'request',
        columns,
        rows: scroll.bodyRows,
        now,
        open,
        agentId: view.agentId,
        chart: Svg !== undefined,
      },
    );
    return paint(screen, {
      elements,
      surface: e.surface,
      pastel: given.palette === 'pastel',
      chart: Svg && <Svg {...chartOf(pane, now)} />,
      press(opens) {
        open = open === opens ? undefined : opens;
        $.ui.invalidate('ui.render');
      },
    });
  });
};
