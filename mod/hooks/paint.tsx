import type { Elements, RenderElement, RenderSurface } from 'claude-code';
import { GUTTER, type Line, type Screen, type Span, type Tone } from './pane.js';

const THEME_COLORS = {
  accent: 'claude',
  good: 'success',
  bad: 'error',
  warn: 'warning',
  info: 'permission',
  advice: 'merged',
  muted: 'inactive',
};
const PASTEL_COLORS = {
  accent: '#f5b895',
  good: '#a8dfb0',
  bad: '#f28b96',
  warn: '#f3dc9b',
  info: '#9fc5f2',
  advice: '#cdb4f6',
  muted: '#9a9ab0',
};

interface PaintOptions {
  elements: Pick<Elements['terminal'], 'Box' | 'Text' | 'Button'>;
  surface: RenderSurface;
  pastel: boolean;
  /** The time axis, which is placed under the agents panel. */
  chart?: RenderElement;
  press(opens: string): void;
}

export function paint(
  { header, columns }: Screen,
  { elements, surface, pastel, chart, press }: PaintOptions,
): RenderElement {
  const { Box, Text, Button } = elements;
  const colors: Record<Tone, string> = pastel ? PASTEL_COLORS : THEME_COLORS;
  const font = surface === 'terminal' ? {} : { mono: true };

  function span({ text, tone, bold = false, dim = false, press: key }: Span) {
    if (key) {
      const label = text.slice(`${key.key}: `.length);
      return <Button plain key={key.opens} hotkey={key.key} label={label} onPress={() => press(key.opens)} />;
    }
    return (
      <Text {...font} {...(tone && { color: colors[tone] })} bold={bold} dimColor={dim} wrap="truncate">
        {text}
      </Text>
    );
  }
  const row = (spans: Line) => <Box flexDirection="row">{spans.map(span)}</Box>;

  return (
    <Box flexDirection="column">
      {row(header)}
      <Box flexDirection="row" columnGap={GUTTER}>
        {columns.map(({ width, blocks }) => (
          <Box flexDirection="column" width={width}>
            {blocks.map(({ name, lines }) => (
              <Box key={name} flexDirection="column">
                {lines.map(row)}
                {name === 'agents' && chart}
              </Box>
            ))}
          </Box>
        ))}
      </Box>
    </Box>
  );
}
