import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

test('at the budget, turns are cancelled and the run waits until it is raised', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a'], async (turn) => {
    if (crew.prompts({ taskId: 'a' }).length > 1) return turn.deliver();
    for (const usd of [0.75, 0.2, 0.1]) turn.spend(usd);
    return turn.cancelled;
  });
  const { report, stderr } = await world.run(3, '--budget', '$1');
  expect(report).toMatchObject({ costUsd: 1.05, budgetUsd: 1, waitingFor: [{ kind: 'budget' }] });
  expect(stderr).toMatch(/over 70%.*over 90%/s);
  await world.cli(3, 'resume');
  expect(crew.prompts({ taskId: 'a' })).toHaveLength(1);
  const { task } = await world.cli(0, 'resume', '--budget', '5', '--json');
  expect(task('a')).toMatchObject({ attempts: 1, costUsd: 1.05 });
  await world.run(2, '--budget', 'plenty');
});

test('cost that is not reported is estimated from tokens, and marked', async ({ world, crew }) => {
  world.init();
  crew.models = ['claude-sonnet-4-5'];
  crew.play = planning(['a'], async (turn) => {
    await turn.deliver();
    return { usage: { inputTokens: 100_000, outputTokens: 10_000, totalTokens: 110_000 } };
  });
  const { task } = await world.run();
  expect(task('a')).toMatchObject({ costUsd: 0, estimatedUsd: 0.45, tokens: { input: 100_000, output: 10_000 } });
  expect((await world.cli(0, 'status')).stdout).toContain('~$0.45 (est.)');
});

test('a rate limit uses no attempt and no restart, and the run goes on by itself', async ({ world, crew }) => {
  world.init();
  world.configure({ limits: { retryDelayMs: 10, restarts: 0, attempts: 1 } });
  crew.play = planning(['a'], (turn) => {
    if (crew.prompts({ taskId: 'a' }).length > 4) return turn.deliver();
    throw { code: 429, message: 'Too many requests' };
  });
  expect((await world.run()).task('a').attempts).toBe(1);
  expect(world.events('provider.faltered')).toHaveLength(4);
  expect(crew.prompts({ role: 'lead' })).toHaveLength(2);
});

test('being signed out is one notice with the login command, and resume carries on', async ({ world, crew }) => {
  world.init();
  world.configure({ provider: { id: 'copilot' }, providers: { copilot: crew.provider() } });
  let signedIn = false;
  crew.play = planning(['a', 'b', 'c'], (turn) => {
    if (signedIn) return turn.deliver();
    throw { code: -32000, message: 'Authentication required' };
  });
  const { report } = await world.run(3);
  expect(report.waitingFor).toMatchObject([{ kind: 'provider', summary: expect.stringContaining('copilot login') }]);
  expect(crew.pids.length).toBeLessThanOrEqual(4);
  signedIn = true;
  expect((await world.cli(0, 'resume', '--json')).report.tasks.map(({ attempts }) => attempts)).toEqual([1, 1, 1]);
});

test('preferences pick the provider that lists the model, and a live agent can change it', async ({ world, crew }) => {
  world.init();
  crew.models = ['small-1', 'large-1', 'large-2'];
  crew.answers['session/new'] = (params, peer, usual) =>
    peer.label === 'two' ? usual(params) : { ...usual(params), models: undefined };
  world.configure({
    provider: { id: 'one' },
    providers: { one: crew.provider('one'), two: crew.provider('two') },
    models: { defaults: { developer: ['huge', 'codex', 'large'] } },
  });
  let refusal;
  crew.play = planning(['a'], async (turn) => {
    if (turn.model === 'small-1') return turn.deliver();
    refusal = await world.command(turn.runId, 'set_model', { agentId: 'developer', model: 'tiny' }, 2);
    await world.command(turn.runId, 'set_model', { agentId: 'developer', model: 'small' });
  });
  const { report, stderr } = await world.run();
  expect(crew.turns.map(({ provider }) => provider)).toEqual(['one', 'two', 'two', 'one']);
  expect(crew.prompts({ taskId: 'a' }).map(({ model }) => model)).toEqual(['large-2', 'small-1']);
  expect(report.agents[1]).toMatchObject({ provider: 'two', model: 'small-1', defaultModel: false });
  expect(stderr).toContain('codex is not installed');
  expect(refusal.stderr).toMatch(/two lists no model "tiny".*small-1, large-1/);
});

test('a restarted agent keeps its session and its files', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a'], (turn) => {
    if (turn.has('draft.txt')) return turn.complete();
    turn.write('draft.txt', 'half');
    return turn.cancelled;
  });
  const owner = world.launch();
  const first = await until(() => crew.prompts({ taskId: 'a' })[0]);
  await world.command(first.runId, 'restart_agent', { agentId: 'dev' });
  expect((await owner.ended).task('a')).toMatchObject({ status: 'done', attempts: 1 });
  const [, second] = crew.prompts({ taskId: 'a' });
  expect([second.sessionId === first.sessionId, second.pid === first.pid]).toEqual([true, false]);
});

test('after a compaction the next prompt restates the role and the task', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a'], (turn) => {
    if (crew.prompts({ taskId: 'a' }).length > 1) return turn.deliver();
    turn.spend(0.1, 150_000);
    turn.spend(0.1, 8000);
  });
  await world.run();
  expect(crew.prompts({ taskId: 'a' })[1].text).toMatch(/You are developer-1.*# Task a/s);
});

test('text commands work however they are chunked, and an error comes in the next prompt', async ({ world, crew }) => {
  world.init();
  world.configure({ providers: { scripted: { ...crew.provider(), textCommands: true } } });
  const spell = (turn, text) => [...text].forEach(turn.say);
  crew.play = (turn) => {
    if (turn.role === 'lead') {
      if (crew.turns.length === 1) spell(turn, '⟦⟦ DECLARE_TASKS {"tasks":[{"taskId":"a","role":"developer"}]} ⟧⟧');
      return;
    }
    turn.write('a.txt', 'ok');
    const broken = 'Not `⟦⟦ COMPLETE_TASK {} ⟧⟧` but ⟦⟦ COMPLETE_TASK {summary} ⟧⟧';
    spell(turn, turn.text.includes('was broken') ? '⟦⟦ COMPLETE_TASK {"summary":"Done ⟧⟧"} ⟧⟧' : broken);
  };
  const { task } = await world.run();
  expect(task('a')).toMatchObject({ status: 'done', summary: 'Done ⟧⟧' });
  expect(crew.turns[0].text).toContain('DECLARE_TASKS: ');
  expect(crew.turns.map(({ role }) => role)).toEqual(['lead', 'developer', 'developer', 'lead']);
});

test('a one-shot command plays a whole run', async ({ world }) => {
  world.init();
  const script = world.script(
    '../once',
    `case "$1" in
  *"No task is left"*) echo All done. ;;
  *"# Task a"*) echo made > a.txt; echo '⟦⟦ COMPLETE_TASK {"summary":"Made it."} ⟧⟧' ;;
  *) echo '⟦⟦ ADD_TASK {"taskId":"a","role":"developer"} ⟧⟧' ;;
esac`,
  );
  world.configure({
    provider: { id: 'once' },
    providers: { once: { command: script, args: ['{prompt}'], oneShot: true } },
  });
  const { report } = await world.run();
  expect([world.show(report.branch, 'a.txt'), report.summary]).toEqual(['made', 'All done.']);
});
