import { dotted, plural } from '../../core/base/text.ts';
import { money } from '../../core/state/spend.ts';
import { justify, type Line, line, mergeSpans, muted, type Span, textOf, toned, truncate } from './line.ts';
import type { Options, PanelName } from './options.ts';
import { agentsPanel } from './panels/agents.ts';
import { architectPanel } from './panels/architect.ts';
import { gatePanel } from './panels/gate.ts';
import { logPanel } from './panels/log.ts';
import { loopsPanel } from './panels/loops.ts';
import { mainPanel, percentFull } from './panels/main.ts';
import type { Panel, PanelContext, Viewport } from './panels/panel.ts';
import { receiptPanel } from './panels/receipt.ts';
import { agentsOfKind, isRunning, isWorking, type Pane } from './state.ts';

export const FRAME_MS = 250;
export const MINI_ROWS = 8;
export const MIN_WIDE_COLUMNS = 110;
export const GUTTER = 3;
/** With fewer rows than this, the `auto` layout is mini. */
const MIN_FULL_ROWS = 16;
/** With at least this many rows, an empty row separates the panels. */
const MIN_SPACED_ROWS = 36;

const DRAW_PANEL = {
  main: mainPanel,
  architect: architectPanel,
  gate: gatePanel,
  agents: agentsPanel,
  loops: loopsPanel,
  receipt: receiptPanel,
  log: logPanel,
};
/** These panels share the rows that the others leave, in this order. In a wide pane they form the second column. */
const FLEXIBLE_PANELS: PanelName[] = ['agents', 'log'];

export interface Block {
  name: PanelName;
  lines: Line[];
}

/** No line is wider than its column. A column is taller than the viewport only if its panels can't shrink to fit. */
export interface Screen {
  header: Line;
  columns: { width: number; blocks: Block[] }[];
}

const titleOf = (name: PanelName) => name.charAt(0).toUpperCase() + name.slice(1);

/** Adds the panel's heading and its left border, which is two cells wide. */
function withFrame(name: PanelName, { tone, note, body }: Panel, { width, frame }: PanelContext): Line[] {
  const heading = line(toned(tone, '● '), { text: titleOf(name), bold: true }, ' ');
  const highlightedRow = name === 'main' && frame !== undefined ? frame % (body.length + 1) : undefined;
  function leftBorder(row: Line, index: number): Span {
    const startsWithConnector = /^[─•]{3} $/.test(row[0]?.text ?? '');
    if (startsWithConnector) return muted('├─');
    return index === highlightedRow ? toned('accent', '┃ ') : muted('│ ');
  }
  return [
    justify(heading, line(note.length > 0 && ' ', note), width + 2, '─'),
    ...body.map((row, index) => truncate(line(leftBorder(row, index), row), width + 2)),
  ].map(mergeSpans);
}

function drawColumn(names: PanelName[], ctx: PanelContext, width: number): Screen['columns'][number] {
  const drawn = new Map<PanelName, Line[]>();
  const gap = ctx.rows >= MIN_SPACED_ROWS ? [[muted('│')]] : [];
  let rowsLeft = ctx.rows - 1 + gap.length;
  for (const name of names.toSorted((a, b) => FLEXIBLE_PANELS.indexOf(a) - FLEXIBLE_PANELS.indexOf(b))) {
    const reservedForLog = name === 'agents' && names.includes('log') ? Math.max(3, Math.floor(rowsLeft / 3)) : 0;
    const panelCtx = { ...ctx, width: width - 2, maxRows: rowsLeft - 1 - gap.length - reservedForLog };
    const panel = DRAW_PANEL[name](panelCtx);
    if (panel) drawn.set(name, [...withFrame(name, panel, panelCtx), ...gap]);
    rowsLeft -= drawn.get(name)?.length ?? 0;
  }
  const blocks = names.flatMap((name) => (drawn.has(name) ? { name, lines: drawn.get(name) ?? [] } : []));
  if (gap.length > 0) blocks.at(-1)?.lines.pop();
  return { width, blocks };
}

/** Draws one row for each panel. If the user has opened a panel's details, only that panel is drawn, with them. */
function drawMini(ctx: PanelContext): Block[] {
  const all = ctx.panels.flatMap((name) => {
    const panel = DRAW_PANEL[name]({ ...ctx, width: ctx.columns - 12, maxRows: 1 });
    if (!panel) return [];
    const row = line(toned(panel.tone, '● '), { text: titleOf(name).padEnd(10), bold: true }, panel.brief);
    const rows = [row, ...(panel.opened ?? []).map((detail) => line(muted('│ '), detail))];
    return { name, lines: rows.slice(0, MINI_ROWS - 1).map((spans) => mergeSpans(truncate(spans, ctx.columns))) };
  });
  const opened = all.filter(({ lines }) => lines.length > 1);
  return opened.length > 0 ? opened : all;
}

function drawColumns(ctx: PanelContext): Screen['columns'] {
  const { layout, panels, columns, rows } = ctx;
  if (layout === 'mini' || (layout === 'auto' && rows < MIN_FULL_ROWS))
    return [{ width: columns, blocks: drawMini(ctx) }];
  if (layout !== 'compact' && columns >= MIN_WIDE_COLUMNS) {
    const firstWidth = Math.floor(columns * 0.45);
    const fixed = panels.filter((name) => !FLEXIBLE_PANELS.includes(name));
    const flexible = panels.filter((name) => FLEXIBLE_PANELS.includes(name));
    const both = [drawColumn(fixed, ctx, firstWidth), drawColumn(flexible, ctx, columns - firstWidth - GUTTER)];
    if (both.every(({ blocks }) => blocks.length > 0)) return both;
  }
  return [drawColumn(panels, ctx, columns)];
}

function activityOf(pane: Pane): Span {
  if (pane.gate.verdicts.pending > 0) return toned('warn', '? asking');
  return isWorking(pane) ? toned('accent', '● working') : muted('○ idle');
}

export function draw(pane: Pane, options: Options, viewport: Viewport): Screen {
  const frame = isWorking(pane) && options.motion ? Math.floor(viewport.now / FRAME_MS) : undefined;
  return {
    header: mergeSpans(justify(viewport.title, [activityOf(pane)], viewport.columns)),
    columns: drawColumns({ ...options, ...viewport, pane, frame, width: viewport.columns, maxRows: viewport.rows }),
  };
}

/** The screen as rows, its columns side by side. */
export function rowsOf({ header, columns }: Screen): Line[] {
  const [first = [], second] = columns.map(({ blocks }) => blocks.flatMap(({ lines }) => lines));
  if (!second) return [header, ...first];
  const width = (columns[0]?.width ?? 0) + GUTTER;
  const beside = (_: unknown, at: number) => line(justify(first[at] ?? [], [], width), second[at]);
  return [header, ...Array.from({ length: Math.max(first.length, second.length) }, beside)];
}

export const plainText = (screen: Screen): string =>
  rowsOf(screen)
    .map((row) => textOf(row).trimEnd())
    .join('\n');

/** The summary that the mod shows under the prompt, or undefined if it would be empty. */
export function statusLine(pane: Pane): string | undefined {
  const { context, cost } = pane.main;
  const { pending, denied } = pane.gate.verdicts;
  const running = agentsOfKind(pane, 'card').filter(isRunning).length;
  const status = dotted(
    context && `context ${Math.round(percentFull(context))}%`,
    cost && money(cost),
    running > 0 && `${plural(running, 'agent')} running`,
    agentsOfKind(pane, 'architect').some(isRunning) && 'consulting',
    pending > 0 && `${pending} pending`,
    denied > 0 && `${denied} denied`,
  );
  return status || undefined;
}
