// A mod can import nothing from outside its folder, so `npm run build:mod` bundles what is listed here into pane.js.
export { chartOf } from '../../src/views/pane/chart.ts';
export type { Line, Span } from '../../src/views/pane/line.ts';
export { observe } from '../../src/views/pane/observe.ts';
export { LAYOUTS, layoutNamed, nextLayout, readOptions } from '../../src/views/pane/options.ts';
export type { Screen } from '../../src/views/pane/screen.ts';
export { draw, FRAME_MS, GUTTER, MINI_ROWS, statusLine, WIDE_FROM } from '../../src/views/pane/screen.ts';
export type { Signal } from '../../src/views/pane/signal.ts';
export type { Tone } from '../../src/views/pane/state.ts';
export { blankPane, isWorking } from '../../src/views/pane/state.ts';
