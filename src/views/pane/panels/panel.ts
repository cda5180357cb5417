import { clock } from '../../../core/base/text.ts';
import { timeGoing } from '../../../core/state/breaks.ts';
import { type Line, muted, type Span, toned } from '../line.ts';
import type { Options } from '../options.ts';
import type { Ending, Pane, Tone, WorkPeriod } from '../state.ts';

/** What the caller (`flightdeck watch` or the mod) knows of its screen and of what the user has opened. */
export interface Viewport {
  title: Line;
  columns: number;
  rows: number;
  now: number;
  /** The `opens` of the button that was pressed last. */
  open?: string;
  /** The agent whose transcript is beside the pane. */
  agentId?: string;
  /** The caller draws the agents' time axis itself, so the panel leaves it out. */
  chart?: boolean;
  /** The word for what `main.requests` counts. */
  unit: 'request' | 'prompt';
}

/** Everything that a panel is drawn from. */
export interface PanelContext extends Options, Viewport {
  pane: Pane;
  /** The width of the panel's body, in cells. */
  width: number;
  /** The rows that are left for the panel's body. */
  maxRows: number;
  /** The number of the animation's frame. It is undefined while nothing moves. */
  frame?: number;
}

export interface Panel {
  tone: Tone;
  /** Shown at the right end of the heading. */
  note: Line;
  body: Line[];
  /** The panel in one row, for the mini layout. */
  brief: Line;
  /** The details that the user has opened with a key, for the mini layout. */
  opened?: Line[];
}

const STATUS_MARKS = {
  running: ['accent', '●'],
  done: ['good', '✓'],
  failed: ['bad', '✗'],
  stopped: ['warn', '–'],
} as const;

export const statusMark = ({ ending }: { ending?: Ending }): Span =>
  toned(STATUS_MARKS[ending ?? 'running'][0], STATUS_MARKS[ending ?? 'running'][1]);
/** The time since the pane's first event, padded to line up in a column. */
export const timestamp = ({ pane }: PanelContext, at: number): Span =>
  muted(`${clock(timeGoing(pane.breaks ?? [], pane.startedAt ?? at, at)).padStart(5)} `);
export const openedAgentId = ({ open }: Viewport): string | undefined => /^card:(.*)/s.exec(open ?? '')?.[1];

/** Draws work periods on a time axis of `width` cells. Each period fills at least one cell. */
export function timeBar(periods: WorkPeriod[], [from, to]: [number, number], width: number, tone?: Tone): Line {
  const cell = (at: number) => Math.min(width - 1, Math.floor(((at - from) / Math.max(1, to - from)) * width));
  return Array.from({ length: width }, (_, index) =>
    periods.some((period) => cell(period.from) <= index && index <= cell(period.to ?? to))
      ? toned(tone, '━')
      : muted('·'),
  );
}
