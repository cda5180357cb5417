import { dotted, plural } from '../../core/base/text.ts';
import { money } from '../../core/state/spend.ts';
import { cut, type Line, line, merged, muted, spread, textOf, toned } from './line.ts';
import type { Options, PanelName } from './options.ts';
import { agents } from './panels/agents.ts';
import { architect } from './panels/architect.ts';
import { gate } from './panels/gate.ts';
import { log } from './panels/log.ts';
import { loops } from './panels/loops.ts';
import { main, percentFull } from './panels/main.ts';
import type { Panel, Scene, View } from './panels/panel.ts';
import { receipt } from './panels/receipt.ts';
import { isRunning, isWorking, ofKind, type Pane } from './state.ts';

export const FRAME_MS = 250;
export const MINI_ROWS = 8;
export const WIDE_FROM = 110;
export const GUTTER = 3;
const LEAST_ROWS = 16;
/** From this many rows, there is one between panels. */
const AIRY_FROM = 36;

const DRAW = { main, architect, gate, agents, loops, receipt, log };
/** These take the rows that the others leave, in this order, and have the second column of a wide pane. */
const ELASTIC: PanelName[] = ['agents', 'log'];

export interface Block {
  name: PanelName;
  lines: Line[];
}

/** No line is wider than its column. A column is taller than the view only when even its least does not fit. */
export interface Screen {
  header: Line;
  columns: { width: number; blocks: Block[] }[];
}

const titleOf = (name: PanelName) => name.charAt(0).toUpperCase() + name.slice(1);

function framed(name: PanelName, { tone, note, body }: Panel, { width, frame }: Scene): Line[] {
  const heading = line(toned(tone, '● '), { text: titleOf(name), bold: true }, ' ');
  const pulse = name === 'main' && frame !== undefined ? frame % (body.length + 1) : undefined;
  const rail = (row: Line, index: number) =>
    /^[─•]{3} $/.test(row[0]?.text ?? '') ? muted('├─') : index === pulse ? toned('accent', '┃ ') : muted('│ ');
  return [
    spread(heading, line(note.length > 0 && ' ', note), width + 2, '─'),
    ...body.map((row, index) => cut(line(rail(row, index), row), width + 2)),
  ].map(merged);
}

function column(names: PanelName[], scene: Scene, width: number): Screen['columns'][number] {
  const drawn = new Map<PanelName, Line[]>();
  const gap = scene.rows >= AIRY_FROM ? [[muted('│')]] : [];
  let left = scene.rows - 1 + gap.length;
  for (const name of names.toSorted((a, b) => ELASTIC.indexOf(a) - ELASTIC.indexOf(b))) {
    const forLog = name === 'agents' && names.includes('log') ? Math.max(3, Math.floor(left / 3)) : 0;
    const own = { ...scene, width: width - 2, room: left - 1 - gap.length - forLog };
    const panel = DRAW[name](own);
    if (panel) drawn.set(name, [...framed(name, panel, own), ...gap]);
    left -= drawn.get(name)?.length ?? 0;
  }
  const blocks = names.flatMap((name) => (drawn.has(name) ? { name, lines: drawn.get(name) ?? [] } : []));
  if (gap.length > 0) blocks.at(-1)?.lines.pop();
  return { width, blocks };
}

/** A row for each panel. One that a key has opened takes the others' place. */
function mini(scene: Scene): Block[] {
  const all = scene.panels.flatMap((name) => {
    const panel = DRAW[name]({ ...scene, width: scene.columns - 12, room: 1 });
    if (!panel) return [];
    const row = line(toned(panel.tone, '● '), { text: titleOf(name).padEnd(10), bold: true }, panel.brief);
    const rows = [row, ...(panel.opened ?? []).map((detail) => line(muted('│ '), detail))];
    return { name, lines: rows.slice(0, MINI_ROWS - 1).map((spans) => merged(cut(spans, scene.columns))) };
  });
  const opened = all.filter(({ lines }) => lines.length > 1);
  return opened.length > 0 ? opened : all;
}

function columnsOf(scene: Scene): Screen['columns'] {
  const { layout, panels, columns, rows } = scene;
  if (layout === 'mini' || (layout === 'auto' && rows < LEAST_ROWS)) return [{ width: columns, blocks: mini(scene) }];
  if (layout !== 'compact' && columns >= WIDE_FROM) {
    const first = Math.floor(columns * 0.45);
    const both = [
      column(
        panels.filter((name) => !ELASTIC.includes(name)),
        scene,
        first,
      ),
      column(
        panels.filter((name) => ELASTIC.includes(name)),
        scene,
        columns - first - GUTTER,
      ),
    ];
    if (both.every(({ blocks }) => blocks.length > 0)) return both;
  }
  return [column(panels, scene, columns)];
}

export function draw(pane: Pane, options: Options, view: View): Screen {
  const working = isWorking(pane);
  const frame = working && options.motion ? Math.floor(view.now / FRAME_MS) : undefined;
  const state =
    pane.gate.verdicts.pending > 0
      ? toned('warn', '? asking')
      : working
        ? toned('accent', '● working')
        : muted('○ idle');
  return {
    header: merged(spread(view.title, [state], view.columns)),
    columns: columnsOf({ ...options, ...view, pane, frame, width: view.columns, room: view.rows }),
  };
}

/** The screen as rows, its columns side by side. */
export function rowsOf({ header, columns }: Screen): Line[] {
  const [first = [], second] = columns.map(({ blocks }) => blocks.flatMap(({ lines }) => lines));
  if (!second) return [header, ...first];
  const width = (columns[0]?.width ?? 0) + GUTTER;
  const beside = (_: unknown, at: number) => line(spread(first[at] ?? [], [], width), second[at]);
  return [header, ...Array.from({ length: Math.max(first.length, second.length) }, beside)];
}

export const plainText = (screen: Screen): string =>
  rowsOf(screen)
    .map((row) => textOf(row).trimEnd())
    .join('\n');

/** Nothing, while there is nothing to say. */
export function statusLine(pane: Pane): string | undefined {
  const { context, cost } = pane.main;
  const { pending, denied } = pane.gate.verdicts;
  const running = ofKind(pane, 'card').filter(isRunning).length;
  const status = dotted(
    context && `context ${Math.round(percentFull(context))}%`,
    cost && money(cost),
    running > 0 && `${plural(running, 'agent')} running`,
    ofKind(pane, 'architect').some(isRunning) && 'consulting',
    pending > 0 && `${pending} pending`,
    denied > 0 && `${denied} denied`,
  );
  return status || undefined;
}
