// A mod can import nothing from outside its folder, so `npm run build:mod` bundles what is listed here into pane.js.

export { applyEvent } from '../../src/views/pane/apply-event.ts';
export { timelineSvg } from '../../src/views/pane/chart.ts';
export type { PaneEvent } from '../../src/views/pane/event.ts';
export type { Line, Span } from '../../src/views/pane/line.ts';
export { LAYOUTS, layoutNamed, nextLayout, readOptions } from '../../src/views/pane/options.ts';
export type { Screen } from '../../src/views/pane/screen.ts';
export { draw, FRAME_MS, GUTTER, MIN_WIDE_COLUMNS, MINI_ROWS, statusLine } from '../../src/views/pane/screen.ts';
export type { Tone } from '../../src/views/pane/state.ts';
export { emptyPane, isWorking } from '../../src/views/pane/state.ts';
