import { Box, render, Text, useApp, useInput, useStdout } from 'ink';
import { useEffect, useReducer, useState } from 'react';
import { joinWithDots, line, muted, truncate } from '../../views/pane/line.ts';
import { nextLayout, type Options } from '../../views/pane/options.ts';
import type { Viewport } from '../../views/pane/panels/panel.ts';
import { draw, FRAME_MS, MINI_ROWS, rowsOf } from '../../views/pane/screen.ts';
import { isWorking, type Pane, type Tone } from '../../views/pane/state.ts';
import type { Color } from './format.ts';

const COLORS: Record<Tone, Color> = {
  accent: 'cyan',
  good: 'green',
  bad: 'red',
  warn: 'yellow',
  info: 'blue',
  advice: 'magenta',
  muted: 'gray',
};
const ALTERNATE_SCREEN = { enter: '\x1b[?1049h\x1b[H', leave: '\x1b[?1049l' };

interface Props {
  pane: Pane;
  options: Options;
  viewport(): Pick<Viewport, 'title' | 'unit' | 'now'>;
}

function Watch({ pane, options, viewport }: Props) {
  const { stdout } = useStdout();
  const { exit } = useApp();
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const [layout, setLayout] = useState(options.layout);
  const [open, setOpen] = useState<string>();
  const working = isWorking(pane);
  useEffect(() => {
    const timer = working ? setInterval(redraw, options.motion ? FRAME_MS : 1000) : undefined;
    stdout.on('resize', redraw);
    return () => {
      clearInterval(timer);
      stdout.off('resize', redraw);
    };
  }, [working, stdout, options.motion]);

  // Ink redraws the whole screen once its output is as tall as the terminal, so the last row stays free.
  const [columns, rows] = [stdout.columns || 80, Math.max(MINI_ROWS, (stdout.rows || 24) - 2)];
  const drawn = rowsOf(draw(pane, { ...options, layout }, { ...viewport(), columns, rows, open }));
  useInput((input, key) => {
    const pressed = drawn.flat().find(({ press }) => press?.key === input)?.press;
    if (input === 'q') exit();
    else if (input === 'l') setLayout(nextLayout);
    else if (key.escape) setOpen(undefined);
    else if (pressed) setOpen((was) => (was === pressed.opens ? undefined : pressed.opens));
  });

  const hidden = drawn.length - rows;
  const keys = ['q quit', `l layout (${layout})`, '1-9 agent', 'f s o checks', hidden > 0 && `${hidden} rows hidden`];
  const footer =
    (stdout.rows || 24) > MINI_ROWS
      ? [truncate(joinWithDots(...keys.map((key) => line(key && muted(key)))), columns)]
      : [];
  return (
    <Box flexDirection="column">
      {[...drawn.slice(0, rows), ...footer].map((spans, row) => (
        <Text key={row} wrap="truncate">
          {spans.map(({ text, tone, bold, dim }, at) => (
            <Text key={at} color={tone && COLORS[tone]} bold={bold} dimColor={dim}>
              {text}
            </Text>
          ))}
        </Text>
      ))}
    </Box>
  );
}

/** Shows the pane on the terminal's alternate screen, so that closing it restores what was there before. */
export function showPane(pane: Pane, options: Options, viewport: Props['viewport']) {
  const tree = () => <Watch pane={pane} options={options} viewport={viewport} />;
  process.stdout.write(ALTERNATE_SCREEN.enter);
  const app = render(tree(), { patchConsole: false });
  const closed = app.waitUntilExit();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => app.unmount());
  return {
    closed,
    redraw: () => app.rerender(tree()),
    close() {
      app.unmount();
      process.stdout.write(ALTERNATE_SCREEN.leave);
    },
  };
}
