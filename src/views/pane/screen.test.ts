import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyEvent } from './apply-event.ts';
import { line, widthOf } from './line.ts';
import { LAYOUTS, readOptions } from './options.ts';
import { draw, plainText, rowsOf } from './screen.ts';
import { emptyPane } from './state.ts';

const spawn = (agentId, more = {}) => ({
  is: 'spawn',
  agentId,
  name: agentId,
  type: 'worker',
  task: `Task ${agentId}`,
  architect: false,
  ...more,
});
const check = (id, verdict, more = {}) => ({ is: 'check', id, family: 'shell', what: `run ${id}`, verdict, ...more });
const tool = (more) => ({ is: 'tool', what: 'Edit a', edit: true, failed: false, ...more });
const cost = (costUsd) => ({ is: 'metrics', cost: { costUsd, estimatedUsd: 0 } });

/** Applies the events one second apart. */
function paneOf(...events) {
  const pane = emptyPane();
  for (const [index, event] of events.entries()) applyEvent(pane, event, index * 1000);
  return pane;
}
const screenOf = (pane, view = {}, options = {}) =>
  draw(pane, readOptions(options).options, {
    title: line('T'),
    unit: 'request',
    columns: 80,
    rows: 50,
    now: 60_000,
    ...view,
  });
const shown = (...args) => plainText(screenOf(...args));

const everything = (text, agents) =>
  paneOf(
    { is: 'turn' },
    { is: 'request', model: text, effort: 'high' },
    { is: 'metrics', context: { used: 300, size: 200 }, limits: [{ kind: 'five_hour', percentUsed: 80 }] },
    spawn('wise', { architect: true }),
    { is: 'end', agentId: 'wise', ending: 'done', words: text },
    check('c', 'pending', { what: text }),
    { is: 'request', agentId: 'stray' },
    ...Array.from({ length: agents }, (_, n) => spawn(`a${n}`, { task: text })),
    tool({ agentId: 'a0', what: text }),
  );

test('an empty panel takes no room', () => {
  expect(shown(emptyPane())).toMatch(/^T +○ idle$/);
  expect(shown(paneOf(check('a', 'rule'))).match(/● \w+/g)).toEqual(['● Gate']);
});

test('whatever the text and the size, no row is too wide or holds a control, and mini has 8 rows at most', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', ' ', '界', '🚀', 'e\u0301', '\n', '\x1b[2J', '\u202e'),
    maxLength: 90,
    size: 'max',
  });
  const open = fc.constantFrom(undefined, 'shell', 'file', 'card:a0');
  const view = fc.record({ columns: fc.integer({ min: 1, max: 220 }), rows: fc.integer({ min: 1, max: 70 }), open });
  fc.assert(
    fc.property(
      text,
      fc.integer({ min: 1, max: 50 }),
      view,
      fc.constantFrom(...LAYOUTS),
      (words, agents, seen, layout) => {
        const screen = screenOf(everything(words, agents), seen, { layout });
        expect(Math.max(...rowsOf(screen).map(widthOf))).toBeLessThanOrEqual(seen.columns);
        expect(plainText(screen).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
        expect(rowsOf(screen).length).toBeLessThanOrEqual(layout === 'mini' ? 8 : Math.max(seen.rows, 34));
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('there are two columns from 110, unless the layout is compact, and a short screen is mini', () => {
  const pane = everything('x', 2);
  const count = (columns, layout) => screenOf(pane, { columns }, { layout }).columns.length;
  expect([count(109, 'wide'), count(110, 'wide'), count(110, 'auto'), count(200, 'compact')]).toEqual([1, 2, 2, 1]);
  expect(rowsOf(screenOf(pane, { rows: 12 }))).toHaveLength(8);
});

test('agents are cards up to maxCards, then lanes, and those at work are the last to be left out', () => {
  const ids = Array.from({ length: 50 }, (_, n) => `a${n}`);
  expect(shown(paneOf(...ids.slice(0, 3).map((id) => spawn(id))))).not.toContain('━');
  expect(shown(paneOf(...ids.slice(0, 4).map((id) => spawn(id))))).toMatch(/4: ● Task a3 +·+━+ +0:57/);
  const ends = ids.slice(1).map((agentId) => ({ is: 'end', agentId, ending: 'done' }));
  const crowd = shown(paneOf(...ids.map((id) => spawn(id)), ...ends), { rows: 20, now: 100_000 });
  expect(crowd).toMatch(/1 running · 50 in all\n.*1: ● Task a0 .*and \d+ more$/s);
  expect(crowd.split('\n').length).toBeLessThanOrEqual(20);
});

test('expanding an agent changes no digit, though it pushes others out', () => {
  const pane = paneOf(...Array.from({ length: 8 }, (_, n) => spawn(`a${n}`)), {
    is: 'end',
    agentId: 'a0',
    ending: 'done',
  });
  const digits = (open) =>
    shown(pane, { rows: 11, open }, { layout: 'compact', panels: 'agents' }).match(/\d: . Task a\d/g);
  expect(digits('card:a3')).not.toContain('1: ✓ Task a0');
  expect(digits()).toEqual(expect.arrayContaining(['1: ✓ Task a0', ...digits('card:a3')]));
});

test('a loop that turns out to be an agent becomes its card, with the steps it has taken', () => {
  const text = shown(paneOf({ is: 'request', agentId: 'a' }, spawn('a')));
  expect(text).toContain('1 step');
  expect(text).not.toContain('Loops');
});

test("a consult's moment is inferred from the turn's edits and errors", () => {
  const consult = [
    spawn('wise', { architect: true }),
    { is: 'end', agentId: 'wise', ending: 'done', words: '\n## First\nSecond' },
  ];
  const pane = paneOf({ is: 'turn' }, ...consult, tool({ failed: true }), ...consult, tool(), ...consult);
  expect(shown(pane).match(/0:01 · .*/g)).toEqual(
    ['before a plan', 'after errors', 'before done'].map((moment) => `0:01 · ${moment} (inferred) · First`),
  );
});

test('the gate counts every check, keeps a pending one however old, dims subagents and opens the last five', () => {
  const many = Array.from({ length: 300 }, (_, n) => check(`c${n}`, 'rule', { agentId: 'a' }));
  const pane = paneOf(check('old', 'pending', { family: 'file' }), ...many, { is: 'answer', id: 'old', allowed: true });
  const text = shown(pane, { open: 'shell' });
  expect(text).toMatch(/■ 300 rule {2}◆ 1 asked\n.*f: file 1 {2}s: shell 300 {2}o: other 0/s);
  expect(text.match(/run c\d+/g)).toEqual(['run c295', 'run c296', 'run c297', 'run c298', 'run c299']);
  expect(rowsOf(screenOf(pane))[2][1]).toMatchObject({ tone: 'good', dim: true });
  expect(pane.gate.cells).toHaveLength(200);
});

test('the receipt is of one turn, and of the turns that continue it', () => {
  const end = { is: 'end', ending: 'done' };
  const first = [{ is: 'turn' }, tool(), cost(1), end];
  const pane = paneOf(
    ...first,
    { is: 'turn' },
    spawn('a'),
    end,
    { is: 'turn', continues: true },
    tool({ failed: true }),
    cost(1.5),
    end,
  );
  expect(shown(pane)).toContain('✓ 0:06 · 1 agent · 0 edits · 1 error · $0.50');
});

test('a secret is masked before it is cut or kept, wherever it comes in', () => {
  const text = `${'x'.repeat(225)} ghp_${'a1B2'.repeat(9)}`;
  const kept = JSON.stringify(everything(text, 1));
  expect(kept).toContain('[masked]');
  expect(kept).not.toContain('a1B2');
});
