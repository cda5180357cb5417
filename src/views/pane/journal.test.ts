import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { endingOf } from '../../agents/acp/ending.ts';
import { emptyRunPane, updateRunPane } from './journal.ts';

const entries = (sim) => sim.journal.map((text) => JSON.parse(text));
function runPaneOf(sim, transcripts = {}) {
  const runPane = emptyRunPane(/architect/);
  updateRunPane(runPane, entries(sim), new Map(Object.entries(transcripts)));
  return runPane;
}

test('each request for permission is one cell, whoever settles it', () => {
  const sim = Sim.planned(['a']);
  const [agentId] = sim.busy;
  const ask = (id, what) => ({
    type: 'approval.opened',
    id,
    summary: what,
    subject: { kind: 'permission', agentId, what, remember: [] },
  });
  const judged = (what, by, allowed = true) => ({
    type: 'permission.judged',
    agentId,
    what,
    by,
    allowed,
    why: '',
    writes: [],
  });
  const closed = (id, answer) => ({ type: 'approval.closed', id, answer });
  sim.record([
    ...[ask('1', 'run `a`'), closed('1', 'approved'), judged('run `a`', 'user')],
    ...[ask('2', 'edit b'), closed('2', 'rejected'), judged('edit b', 'user', false)],
    ...[ask('3', 'fetch c'), judged('fetch c', 'remembered'), closed('3', 'withdrawn')],
    ...[judged('read d', 'deny-rule', false), ask('4', 'use e')],
  ]);
  expect(runPaneOf(sim).pane.gate.cells.map(({ family, verdict }) => `${family} ${verdict}`)).toEqual([
    ...['shell asked', 'file denied', 'other rule', 'file denied', 'other pending'],
  ]);
});

test("a card has its agent's usage, marks estimates and max_tokens, and counts each tool call once", () => {
  const sim = Sim.planned(['a']);
  const [agentId] = sim.busy;
  const tokens = { input: 1, output: 70, cacheRead: 0, cacheWrite: 0 };
  sim.record([
    {
      type: 'usage.recorded',
      agentId,
      usage: { tokens, tokensEstimated: true, estimatedUsd: 2, context: { used: 5, size: 9 } },
    },
    { type: 'usage.recorded', agentId: 'lead', usage: { compacted: true, costUsd: 1 } },
  ]);
  sim.end(agentId, endingOf({ stopReason: 'max_tokens' }, { lastChunk: '' }, {}));
  const call = (item, status) => ({ item, kind: 'tool', text: item, at: sim.now, tool: { kind: 'edit', status } });
  const runPane = runPaneOf(sim, { [agentId]: [call('one', 'completed'), call('two', 'pending')] });
  updateRunPane(runPane, [], new Map([[agentId, [call('one', 'completed'), call('two', 'failed')]]]));
  expect(runPane.pane).toMatchObject({
    main: { compactions: 1, cost: { costUsd: 1, estimatedUsd: 2 } },
    agents: [{ context: 5, output: 70, outputEstimated: true, maxTokens: true, steps: 2 }],
    receipt: { edits: 1, errors: 1 },
  });
});

test("an architect's advice is its last reply, and not what it said on the way", () => {
  const sim = Sim.planned([{ taskId: 'a', role: 'architect' }]);
  const [agentId] = sim.busy;
  sim.end(agentId, { words: 'Let me look.\n\nUse a map.' });
  const replies = ['Let me look.', 'Use a map.'].map((text) => ({ item: text, kind: 'reply', text, at: sim.now }));
  expect(runPaneOf(sim, { [agentId]: replies }).pane.agents[0].stretches[0].words).toBe('Use a map.');
});

test('the time that a crashed run lay still is not time worked', () => {
  const sim = Sim.planned(['a']);
  const crashed = sim.now;
  sim.now += 3_600_000;
  sim.record([{ type: 'run.grounded' }]);
  expect(runPaneOf(sim).pane.agents).toMatchObject([{ ending: 'stopped', stretches: [{ to: crashed }] }]);
});
