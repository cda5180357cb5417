import { mock } from 'claude-code/testing';

export const USAGE = {
  input_tokens: 100,
  cache_read_input_tokens: 11_000,
  cache_creation_input_tokens: 900,
  output_tokens: 70,
  model: 'opus',
};

/** Stands in for Claude Code. `answers` holds its reply to each event, and `heard` the last of each that it got. */
export function session($, on) {
  const clock = mock.clock(on, { now: 1_000_000 });
  const usage = { startedAt: 0, context: { tokens: 50_000, window: 200_000 }, rateLimits: [], cost: { usd: 1 } };
  const shown = { status: undefined, opened: [], closed: [] };
  const heard = {};
  const answers = {
    'session.start': { cwd: '/shop' },
    'session.end': { sessionId: 'one' },
    'session.measure': { changed: [] },
    'session.compact': { messages: [{ role: 'user', text: 'In short.', toolUses: [] }] },
    'turn.start': { turnId: 'turn' },
    'turn.step': { turnId: 'turn', index: 0, answer: '', toolUses: [], stopReason: 'end_turn', usage: USAGE },
    'turn.complete': { text: 'Done.' },
    'tool.check': { decision: 'allow' },
    'tool.call': { result: 'ok' },
    'agent.spawn': { model: 'opus', agentId: 'one' },
    'classic.UserPromptSubmit': {},
  };
  const answer = (event) => (_, e) => {
    heard[event] = e;
    return answers[event];
  };
  for (const event of Object.keys(answers)) if (event !== 'turn.step') on(event, answer(event));
  on('turn.step', async function* (_, e) {
    yield { kind: 'text', index: 0, text: 'Hello' };
    return answer('turn.step')(_, e);
  });
  on('session.usage', () => ({ value: usage }));
  on('command.register', () => ({ value: { command: 'flightdeck' } }));
  on('ui.status', (_, { text }) => {
    shown.status = text;
    return { value: undefined };
  });
  on('ui.open', (_, e) => {
    shown.opened.push(e);
    return { value: { isPlaced: true } };
  });
  on('ui.close', (_, { id }) => {
    shown.closed.push(id);
    return { value: undefined };
  });

  return {
    ...{ clock, usage, shown, heard, answers },
    start: () => $.session.start({ cwd: '/shop', surface: 'terminal', isInteractive: true }),
    command: async (args) => (await $.command.run({ command: 'flightdeck', args })).text,
    spawn(agentId, description, subagentType = 'Explore') {
      answers['agent.spawn'] = { model: 'opus', agentId };
      return $.agent.spawn({ prompt: 'Go.', description, subagentType });
    },
    async step(fields = {}) {
      const stream = $.turn.step({ turnId: 'turn', index: 0, model: 'opus', messageCount: 1, ...fields });
      const chunks = [];
      for (let next = await stream.next(); ; next = await stream.next()) {
        if (next.done) return { chunks, result: next.value };
        chunks.push(next.value);
      }
    },
    complete: (fields = {}) =>
      $.turn.complete({
        answer: 'Done.',
        durationMs: 1,
        isAborted: false,
        turnId: 'turn',
        reason: 'answer',
        ...fields,
      }),
    async mount(surface = 'terminal', props = {}) {
      const usual = { title: 'Flightdeck', isFocused: false, bodyColumns: 80, placement: 'dock', view: {} };
      const scroll = { offset: 0, bodyRows: 50 };
      const ui = await $.ui.mount({
        plugin: 'flightdeck',
        surface,
        component: 'Pane',
        requestId: 'flightdeck',
        props: { ...usual, scroll, ...props },
      });
      return { ui, text: async () => (await ui.findAll({ type: 'Text' })).map(({ text }) => text).join('') };
    },
  };
}
