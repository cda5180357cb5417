import { clock } from '../../../core/base/text.ts';
import { type Line, muted, type Span, toned } from '../line.ts';
import type { Options } from '../options.ts';
import type { Ending, Pane, Stretch, Tone } from '../state.ts';

/** What a home knows of its screen and of the person in front of it. */
export interface View {
  title: Line;
  columns: number;
  rows: number;
  now: number;
  /** The `opens` of the button that was pressed last. */
  open?: string;
  /** The agent whose transcript is beside the pane. */
  agentId?: string;
  /** The home draws the agents' time axis itself. */
  chart?: boolean;
  /** What the main agent's count is of. */
  unit: 'request' | 'prompt';
}

export interface Scene extends Options, View {
  pane: Pane;
  /** The cells and rows that a panel's body may take. */
  width: number;
  room: number;
  /** Counts up while connectors move. */
  frame?: number;
}

export interface Panel {
  tone: Tone;
  /** At the end of the heading. */
  note: Line;
  body: Line[];
  /** All of it in one row, and what a key has opened, for the mini layout. */
  brief: Line;
  opened?: Line[];
}

const LOOKS = {
  running: ['accent', '●'],
  done: ['good', '✓'],
  failed: ['bad', '✗'],
  stopped: ['warn', '–'],
} as const;

export const markOf = ({ ending }: { ending?: Ending }): Span =>
  toned(LOOKS[ending ?? 'running'][0], LOOKS[ending ?? 'running'][1]);
export const stamp = ({ pane }: Scene, at: number): Span => muted(`${clock(at - (pane.startedAt ?? at)).padStart(5)} `);
export const openedCard = ({ open }: View): string | undefined => /^card:(.*)/s.exec(open ?? '')?.[1];

/** Stretches on a time axis. Even the shortest fills a cell. */
export function lane(stretches: Stretch[], [from, to]: [number, number], width: number, tone?: Tone): Line {
  const cell = (at: number) => Math.min(width - 1, Math.floor(((at - from) / Math.max(1, to - from)) * width));
  return Array.from({ length: width }, (_, index) =>
    stretches.some((stretch) => cell(stretch.from) <= index && index <= cell(stretch.to ?? to))
      ? toned(tone, '━')
      : muted('·'),
  );
}
