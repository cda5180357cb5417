import { expect, mock, test } from 'claude-code/testing';
import { session } from './session.ts';

test('every surface has the same panels, and all but the terminal an SVG time axis', async ($, on) => {
  const { usage, answers, clock, spawn, step, complete, mount } = session($, on);
  usage.rateLimits = [{ kind: 'five_hour', percentUsed: 23 }];
  await $.turn.start({ text: 'Go', turnId: 'turn' });
  await step({ effort: 'high' });
  await spawn('wise', 'Advise', 'code-architect');
  await clock.advance(12_000);
  await complete({ agentId: 'wise', answer: 'Start small.\nThen grow.' });
  await spawn('one', 'Read <b> & co');
  answers['turn.step'].stopReason = 'max_tokens';
  await step({ agentId: 'one' });
  await step({ agentId: 'stray' });
  await $.tool.check({ tool: 'Read', input: { file_path: 'a' }, tool_use_id: 'call' });
  usage.cost.usd = 1.5;
  await complete();

  for (const surface of ['terminal', 'desktop', 'vscode', 'mobile']) {
    const { ui, text } = await mount(surface);
    const drawn = await text();
    expect(drawn).toMatch(/Main.*opus · high effort.*25% 50K\/200K.*5h .*23%.*Architect.*0:12.*Start small\.│●.*Gate/);
    expect(drawn).toMatch(
      /Agents.*max_tokens · ctx 12K · out 70 · 1 step.*Loops.*stray.*Receipt.*2 agents.*\$0\.50.*Log/,
    );
    expect((await ui.find({ type: 'Text', text: 'max_tokens' })).props.color).toBe('error');
    const svg = await ui.find({ type: 'Svg' });
    expect(svg?.props.source.includes('Read &#60;b&#62; &#38; co')).toBe(surface === 'terminal' ? undefined : true);
    await ui.unmount();
  }
});

test('an advisor that runs at the API is a consult, and other server tools are not', async ($, on) => {
  const { mount } = session($, on);
  mock.session(on);
  async function append(...content) {
    const message = { type: 'assistant', content };
    const origin = { kind: 'model', model: 'opus' };
    expect((await $.session.append({ message, door: 'response', origin, uuid: 'row' })).message).toEqual(message);
  }
  const { text } = await mount();
  await append(
    { type: 'server_tool_use', id: 'a', name: 'advisor' },
    { type: 'server_tool_use', id: 'b', name: 'web_search' },
  );
  expect(await text()).toMatch(/1 consult.*consulting…/);
  await append({
    type: 'advisor_tool_result',
    tool_use_id: 'a',
    content: { type: 'advisor_result', text: 'Use a map.' },
  });
  expect(await text()).toContain('Use a map.');
});

test('the log is narrowed to the agent whose transcript is in view', async ($, on) => {
  const { spawn, mount } = session($, on);
  await $.turn.start({ text: 'The prompt', turnId: 'turn' });
  await spawn('one', 'Look');
  const drawn = await (await mount('terminal', { view: { agentId: 'one' } })).text();
  expect(drawn).toMatch(/only Look.*Started as Explore/);
  expect(drawn).not.toContain('The prompt');
});

test('connectors move while work runs, and only then', async ($, on) => {
  const { spawn, complete, clock, mount } = session($, on);
  const { text } = await mount();
  await spawn('one', 'Look');
  const before = await text();
  await clock.advance(250);
  expect(await text()).not.toBe(before);
  await complete({ agentId: 'one' });
  const after = await text();
  await clock.advance(5250);
  expect(await text()).toBe(after);
});

test('the command opens, lays out, resets and closes, and /clear empties the pane and the status line', async ($, on) => {
  const { start, command, step, shown, heard, mount } = session($, on);
  await start();
  await step();
  const { text } = await mount();
  expect(shown.status).toBe('context 25% · $1.00');
  expect(await command('layout mini')).toContain('mini');
  expect(shown.opened.map(({ rows }) => rows)).toEqual([24, 8]);
  expect(await text()).not.toContain('──');
  expect(await command('layout')).toContain('auto');
  for (const wrong of ['layout huge', 'close now', 'open sesame']) expect(await command(wrong)).toStartWith('Usage:');

  const end = { reason: 'clear', sessionId: 'one', resume: { id: 'one' } };
  for (const empty of [() => command('reset'), () => $.session.end(end)]) {
    await step();
    expect(await text()).toContain('Main');
    await empty();
    expect(await text()).not.toContain('Main');
    expect(shown.status).toBeUndefined();
  }
  expect(heard['session.end']).toEqual(end);
  await command('close');
  expect(shown.closed).toEqual(['flightdeck']);
});

const options = {
  ...{ panels: 'agents, architect', maxCards: 1, architectPattern: '^sage$', motion: 'off', moments: false },
  ...{ palette: 'pastel', layout: 'compact', statusLine: false, openOnStart: false },
};
test('each option has its effect', { options }, async ($, on) => {
  const { start, spawn, shown, mount } = session($, on);
  await start();
  for (const type of ['Sage', 'architect', 'Explore']) await spawn(type, `Task of ${type}`, type);
  const { ui, text } = await mount('terminal', { placement: 'inline', bodyColumns: 150 });
  expect(await text()).toMatch(/Agents ─.*Task of architect +━.*Architect ─.*1 consult/);
  expect(await text()).not.toMatch(/Log|•|inferred/);
  expect((await ui.find({ type: 'Text', text: 'working' })).props.color).toStartWith('#');
  expect(shown).toEqual({ status: undefined, opened: [], closed: [] });
});

test('an option that cannot be used is named in the log', { options: { architectPattern: '(' } }, async ($, on) => {
  const { start, mount } = session($, on);
  await start();
  expect(await (await mount()).text()).toContain('architectPattern must be a regular expression');
});
