// A mod can import nothing from outside its folder, so `npm run build:mod` bundles what is listed here into pane.js.
export { chartOf } from '../../src/core/pane/chart.ts';
export type { Line, Span } from '../../src/core/pane/line.ts';
export { observe } from '../../src/core/pane/observe.ts';
export { LAYOUTS, layoutNamed, nextLayout, readOptions } from '../../src/core/pane/options.ts';
export type { Screen } from '../../src/core/pane/screen.ts';
export { draw, FRAME_MS, GUTTER, MINI_ROWS, statusLine, WIDE_FROM } from '../../src/core/pane/screen.ts';
export type { Signal } from '../../src/core/pane/signal.ts';
export type { Tone } from '../../src/core/pane/state.ts';
export { blankPane, isWorking } from '../../src/core/pane/state.ts';
