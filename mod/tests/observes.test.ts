import { expect, test } from 'claude-code/testing';
import { fromToolCall } from '../hooks/events.ts';
import { session } from './session.ts';

const SECRET = `ghp_${'a1B2'.repeat(9)}`;
const command = `git push https://${SECRET}@example.com`;

test('every event and every answer passes unchanged, secrets included, and the pane keeps none', async ($, on) => {
  const { heard, answers, usage, step, mount } = session($, on);
  const { startedAt: _, ...figures } = usage;
  const events = {
    'session.start': { cwd: '/shop', surface: 'terminal', isInteractive: true },
    'classic.UserPromptSubmit': { prompt: command, permission_mode: 'plan' },
    'turn.start': { text: command, turnId: 'turn' },
    'tool.check': { tool: 'Bash', input: { command }, tool_use_id: 'call' },
    'tool.call': { tool: 'Bash', command },
    'agent.spawn': { prompt: command, description: command, subagentType: 'Explore' },
    'session.measure': { ...figures, changed: [] },
    'session.compact': { trigger: 'auto', messages: answers['session.compact'].messages },
    'turn.complete': {
      answer: command,
      durationMs: 1,
      isAborted: false,
      turnId: 'turn',
      reason: 'answer',
      agentId: 'one',
    },
  };
  for (const [name, event] of Object.entries(events)) {
    const [noun, verb] = name.split('.');
    expect(await $[noun][verb](event), name).toEqual(answers[name]);
    expect(heard[name], name).toMatchObject(event);
  }
  expect(await step({ effort: 'high' })).toEqual({
    chunks: [{ kind: 'text', index: 0, text: 'Hello' }],
    result: answers['turn.step'],
  });
  expect(heard['turn.step']).toMatchObject({ model: 'opus', effort: 'high' });

  const { ui, text } = await mount('desktop');
  await ui.press({ key: 'card:one' });
  expect(await text()).toContain('git push https://[masked]');
  expect(JSON.stringify(await ui.drawn())).not.toContain('a1B2');
});

test('a refusal passes unchanged, and is told from a failure', async ($, on) => {
  const { answers } = session($, on);
  const failure = (text) => ({ isError: true, result: '', text });
  const results = [
    { deny: 'A guard said no.' },
    failure("The user doesn't want to proceed with this tool use."),
    failure('Permission for this action was denied by the Claude Code auto mode classifier.'),
    failure('Exit code 1\ncat: secret: Permission denied'),
  ];
  for (const result of results) {
    answers['tool.call'] = result;
    expect(await $.tool.call({ tool: 'Bash', command: 'x' })).toEqual(result);
  }
  const allowed = (result) => fromToolCall({ tool: 'Bash', tool_use_id: 'call' }, result, '')[0].allowed;
  expect(results.map(allowed)).toEqual([false, false, false, true]);
});

test('a check that asks is pending, and the status line says so', async ($, on) => {
  const { answers, shown } = session($, on);
  answers['tool.check'] = { decision: 'ask', reason: 'It is new.' };
  expect(await $.tool.check({ tool: 'Bash', input: {}, tool_use_id: 'call' })).toEqual(answers['tool.check']);
  expect(shown.status).toBe('1 pending');
});
