import type { EngineInterface, Register, Timer, ToolCallResult, TurnStepResult } from 'claude-code';
import {
  fromAdvisorBlocks,
  fromAgentSpawn,
  fromModelResponse,
  fromSessionUsage,
  fromToolCall,
  fromToolCheck,
  fromTurnEnd,
} from './events.ts';
import { paint } from './paint.tsx';
import {
  applyEvent,
  draw,
  emptyPane,
  FRAME_MS,
  isWorking,
  LAYOUTS,
  layoutNamed,
  MIN_WIDE_COLUMNS,
  MINI_ROWS,
  nextLayout,
  type PaneEvent,
  readOptions,
  statusLine,
  timelineSvg,
} from './pane.js';

// Claude Code finds the calls that the mod makes by reading this file, so `$` must not be renamed or passed to
// another file.

const ID = 'flightdeck';
const USAGE = `[close | reset | layout [${LAYOUTS.join(' | ')}]]`;
const DEFAULT_SIZE = { columns: 64, rows: 24 };

let { options } = readOptions({});
let showsStatus = true;
let pane = emptyPane();
let open: string | undefined;
let status: string | undefined;
let redrawTimer: Timer | undefined;

function refresh($: EngineInterface): void {
  const text = showsStatus ? statusLine(pane) : undefined;
  if (text !== status) $.ui.status(text);
  status = text;
  $.ui.invalidate('ui.render');
  if (isWorking(pane))
    redrawTimer ??= $.clock.every(options.motion ? FRAME_MS : 1000, () => $.ui.invalidate('ui.render'));
  else {
    redrawTimer?.cancel();
    redrawTimer = undefined;
  }
}

async function record($: EngineInterface, ...batches: (PaneEvent | PaneEvent[])[]): Promise<void> {
  const events = batches.flat();
  if (events.length === 0) return;
  const now = await $.clock.now();
  for (const event of events) applyEvent(pane, event, now);
  refresh($);
}

function reset($: EngineInterface): void {
  pane = emptyPane();
  open = undefined;
  refresh($);
}

function openPane($: EngineInterface) {
  const columns = options.layout === 'wide' ? MIN_WIDE_COLUMNS + 10 : DEFAULT_SIZE.columns;
  const rows = options.layout === 'mini' ? MINI_ROWS : DEFAULT_SIZE.rows;
  return $.ui.open({ id: ID, title: 'Flightdeck', columns, rows });
}

/** The layout that the arguments of `/flightdeck` ask for, or undefined if they are not valid. */
function requestedLayout([verb, name, extra]: string[]) {
  if (!verb) return options.layout;
  if (verb !== 'layout' || extra) return undefined;
  return name ? layoutNamed(name) : nextLayout(options.layout);
}

export const register: Register = (on, rawOptions) => {
  const parsed = readOptions(rawOptions);
  options = parsed.options;
  showsStatus = rawOptions.statusLine !== false;
  let cwd = '';

  on('session.start', async ($, e, next) => {
    cwd = e.cwd;
    await $.command.register({
      name: ID,
      description: 'Show the Flightdeck pane',
      argumentHint: USAGE,
      immediate: true,
    });
    await record(
      $,
      parsed.problems.map((text): PaneEvent => ({ is: 'note', text: `The option ${text}`, tone: 'warn' })),
    );
    if (rawOptions.openOnStart !== false) await openPane($);
    return next(e);
  });

  // `/clear` fires `session.end` with no `session.start` after it, so the pane is emptied here.
  on('session.end', ($, e, next) => {
    reset($);
    return next(e);
  });

  on('session.measure', async ($, e, next) => {
    await record($, fromSessionUsage(e));
    return next(e);
  });

  on('session.compact', async ($, e, next) => {
    const result = await next(e);
    if (e.trigger !== 'precompute' && e.agentId === undefined && result.skip === undefined)
      await record($, { is: 'compacted' });
    return result;
  });

  on('session.append', { door: 'response' }, async ($, e, next) => {
    await record($, fromAdvisorBlocks(e, options.architectPattern));
    return next(e);
  });

  on('classic.UserPromptSubmit', async ($, e, next) => {
    await record($, { is: 'metrics', mode: e.permission_mode });
    return next(e);
  });

  on('turn.start', async ($, e, next) => {
    if (e.agentId === undefined) {
      // When a background agent ends, Claude Code starts a turn to report it. That counts as part of the turn before.
      const continues = e.text.startsWith('<task-notification>');
      const prompt: PaneEvent[] = continues || !e.text ? [] : [{ is: 'note', text: `❯ ${e.text}`, tone: 'accent' }];
      await record($, fromSessionUsage(await $.session.usage()), { is: 'turn', continues }, prompt);
    }
    return next(e);
  });

  on('turn.step', async function* ($, e, next) {
    await record($, { is: 'request', agentId: e.agentId, model: e.model, effort: e.effort?.toString() });
    let result: TurnStepResult | undefined;
    try {
      result = yield* next(e);
      return result;
    } finally {
      await record($, fromSessionUsage(await $.session.usage()), fromModelResponse(e.agentId, result));
    }
  });

  on('turn.complete', async ($, e, next) => {
    await record($, fromSessionUsage(await $.session.usage()), fromTurnEnd(e));
    return next(e);
  });

  on('tool.check', async ($, e, next) => {
    const result = await next(e);
    await record($, fromToolCheck(e, result, cwd));
    return result;
  });

  on('tool.call', async ($, e, next) => {
    let result: ToolCallResult | undefined;
    try {
      result = await next(e);
      return result;
    } finally {
      await record($, fromToolCall(e, result, cwd));
    }
  });

  on('agent.spawn', async ($, e, next) => {
    const result = await next(e);
    await record($, fromAgentSpawn(e, result, options.architectPattern));
    return result;
  });

  on('command.run', { command: 'flightdeck' }, async ($, e) => {
    const words = e.args.trim().toLowerCase().split(/\s+/);
    const command = words.join(' ');
    if (command === 'close') {
      await $.ui.close({ id: ID });
      return { text: 'Closed the pane.' };
    }
    if (command === 'reset') {
      reset($);
      return { text: 'Emptied the pane.' };
    }
    const layout = requestedLayout(words);
    if (!layout) return { text: `Usage: /${ID} ${USAGE}` };
    options.layout = layout;
    const shown = await openPane($);
    refresh($);
    return { text: shown.isPlaced ? `Opened the pane, in the ${layout} layout.` : shown.reason };
  });

  on('ui.render', { component: 'Pane', requestId: 'flightdeck' }, async ($, e) => {
    const { bodyColumns: columns, placement, scroll, view } = e.props;
    const elements = $.ui.resolve(e);
    const now = await $.clock.now();
    // An inline pane takes its rows from the conversation, so `auto` keeps it small there.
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
      pastel: rawOptions.palette === 'pastel',
      chart: Svg && <Svg {...timelineSvg(pane, now)} />,
      press(opens) {
        open = open === opens ? undefined : opens;
        $.ui.invalidate('ui.render');
      },
    });
  });
};
