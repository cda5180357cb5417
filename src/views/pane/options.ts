export const PANELS = ['main', 'architect', 'gate', 'agents', 'loops', 'receipt', 'log'] as const;
export type PanelName = (typeof PANELS)[number];

export const LAYOUTS = ['auto', 'compact', 'wide', 'mini'] as const;
export type Layout = (typeof LAYOUTS)[number];

export interface Options {
  panels: PanelName[];
  maxCards: number;
  architectPattern: RegExp;
  layout: Layout;
  motion: boolean;
  moments: boolean;
}

export const layoutNamed = (name: unknown): Layout | undefined => LAYOUTS.find((layout) => layout === name);
export const nextLayout = (layout: Layout): Layout => LAYOUTS[LAYOUTS.indexOf(layout) + 1] ?? 'auto';

function parsePattern(source: unknown): RegExp | undefined {
  try {
    // An empty pattern would make every agent an architect.
    return new RegExp(String(source) || '(?!)', 'i');
  } catch {
    return undefined;
  }
}

function parsePanels(list: unknown): PanelName[] | undefined {
  const names = new Set(
    String(list)
      .toLowerCase()
      .match(/[^\s,]+/g),
  );
  const known = [...names].flatMap((name) => PANELS.filter((panel) => panel === name));
  return known.length > 0 && known.length === names.size ? known : undefined;
}

/** An invalid value is replaced by its default, and `problems` gets a sentence about it. */
export function readOptions(given: Readonly<Record<string, unknown>>): { options: Options; problems: string[] } {
  const problems: string[] = [];
  function read<T>(key: string, fallback: T, parse: (value: unknown) => T | undefined, expected: string): T {
    const value = given[key] === undefined ? fallback : parse(given[key]);
    if (value === undefined) problems.push(`${key} must be ${expected}, not ${JSON.stringify(given[key])}.`);
    return value ?? fallback;
  }
  const parseMaxCards = (value: unknown) => (/^[1-6]$/.test(String(value)) ? Number(value) : undefined);
  const options = {
    panels: read('panels', [...PANELS], parsePanels, `some of ${PANELS.join(',')}`),
    maxCards: read('maxCards', 3, parseMaxCards, 'a whole number from 1 to 6'),
    architectPattern: read('architectPattern', /advisor|architect/i, parsePattern, 'a regular expression'),
    layout: read('layout', 'auto', layoutNamed, `one of ${LAYOUTS.join(', ')}`),
    motion: given.motion !== 'off' && given.motion !== false,
    moments: given.moments !== false,
  };
  return { options, problems };
}
