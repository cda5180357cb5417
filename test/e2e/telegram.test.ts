import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { BotApi, refusal, TOKEN } from '../helpers/telegram.ts';
import { test as base } from '../helpers/world.ts';

const test = base.extend({
  bot: async ({ world }, use) => {
    const bot = new BotApi();
    await bot.listen();
    bot.configure = (telegram = {}, settings = {}) =>
      world.configure({
        notifications: { telegram: { token: TOKEN, apiRoot: bot.apiRoot, ...telegram } },
        ...settings,
      });
    bot.configure();
    world.init();
    await use(bot);
    await world.stop();
    bot.close();
    expect([...bot.faults, ...world.crew.errors]).toEqual([]);
  },
});

const start = async (world, task = 'Build the sample.') =>
  (await world.api('/runs', { project: world.repo, task })).body.runId;
const challenge = async (world) => (await world.api('/notifications')).body.telegram.challenge;
const proposing = (turn) => turn.must('decision', { title: 'Use *SQLite* <b>', needsConfirmation: true });

async function pairInTerminal(world, bot, chatId = 7) {
  const pairing = world.start('notify', 'pair');
  bot.write(chatId, await until(() => /\/start \w+/.exec(pairing.output.stderr)?.[0]));
  expect(await pairing.ended).toMatchObject({ code: 0, stdout: `Paired with Person ${chatId}.\n` });
}

test('nobody is obeyed until a private chat gives the one-time code, and a pairing can be undone', async ({
  world,
  bot,
}) => {
  await world.serve();
  const open = async () => (await world.api('/notifications/chats', {})).body.code;

  let code = await open();
  bot.write(8, '/status');
  for (let guess = 0; guess < 5; guess++) bot.write(8, `/start WRONG${guess}`);
  await expect.poll(() => challenge(world)).toBe('spoiled');
  bot.write(8, `/start ${code}`);
  await until(() => bot.to(8).length === 6);

  code = await open();
  bot.write(-9, `/start ${code}`);
  await bot.heard(-9, 'Only a private chat');
  expect(await challenge(world)).toBe('spoiled');

  code = await open();
  bot.write(7, `/start ${code.toLowerCase()}`);
  bot.write(8, `/start ${code}`);
  bot.write(7, '/status');
  await bot.heard(7, 'There are no runs yet');
  await until(() => bot.to(8).length === 7);
  expect(new Set(bot.to(8).map(({ text }) => text))).toEqual(new Set(['That code is wrong, or no longer works.']));
  expect((await world.cli(0, 'notify')).stdout).toMatch(/Telegram: connected\n {2}Chat 7 · Person 7 · \d sent/);

  bot.write(7, '/unpair');
  await bot.heard(7, 'no longer paired');
  await bot.pair(world, 6);
  await world.cli(0, 'notify', 'unpair', '6');
  expect((await world.cli(2, 'notify', 'unpair', '6')).stderr).toContain('No such chat');
  expect((await world.api('/notifications')).body.telegram.chats).toEqual([]);
});

test('a run in the terminal sends its notices as one batch before it exits, at its level', async ({
  world,
  crew,
  bot,
}) => {
  crew.play = planning(['api', 'docs']);
  bot.configure({ batchMs: 600_000 });
  await world.run();
  expect(bot.calls).toEqual([]);

  await pairInTerminal(world, bot);
  const { runId } = (await world.run()).report;
  const [, batch, ...more] = bot.to(7);
  expect(more).toEqual([]);
  expect(batch.text).toMatch(new RegExp(`^Run ${runId} · repo\n`));
  for (const part of ['api landed as', 'docs landed as', 'The run is done', '2 of 2 tasks done'])
    expect(batch.text).toContain(part);
  expect(batch.text).not.toContain('submitted');

  bot.configure({}, { oversight: { level: 'minimal' } });
  await world.run();
  expect(bot.to(7).at(-1).text).toContain('The run is done');
  expect(
    bot
      .to(7)
      .slice(2)
      .map(({ text }) => text)
      .join(),
  ).not.toContain('landed as');

  const calls = bot.calls.length;
  await world.status();
  expect((await world.cli(0, 'notify')).stdout).toContain('neither is now');
  expect(bot.calls).toHaveLength(calls);
});

test('buttons answer a question once, and only from a paired chat', async ({ world, crew, bot }) => {
  crew.play = proposing;
  await world.serve();
  await bot.pair(world, 7);
  const runId = await start(world);
  const first = await bot.heard(7, `(${runId}-1): lead asks you to confirm this.\nUse *SQLite* <b>`);

  expect(await bot.press(first, 0, 8)).toBe('This chat is not paired.');
  expect(await Promise.all([bot.press(first, 0), bot.press(first, 1)])).toEqual([
    'Approved.',
    'This no longer waits for an answer.',
  ]);
  expect(await bot.heard(7, '\n\nApproved.')).toMatchObject({ message_id: first.message_id, buttons: undefined });

  const second = await bot.heard(7, `(${runId}-2)`);
  expect(await bot.press(second, 1)).toBe('Rejected.');
  expect(await bot.press(first, 1)).toBe('This no longer waits for an answer.');
  const third = await bot.heard(7, `(${runId}-3)`);
  await world.cli(0, 'approve', `${runId}-3`);
  expect(await bot.press(third, 1)).toBe('This no longer waits for an answer.');
  expect(world.events('approval.closed').map(({ answer }) => answer)).toEqual(['approved', 'rejected', 'approved']);
  const overwritten = await bot.heard(7, '\n\nThis no longer waits for an answer.');
  expect(overwritten.message_id).toBe(third.message_id);
});

test('a reply reaches the lead of its own run, once, and the answer comes back', async ({ world, crew, bot }) => {
  crew.play = (turn) => {
    if (turn.text.includes('Prefer Postgres')) return turn.say('Postgres it is.');
    if (crew.prompts({ runId: turn.runId }).length === 1) return proposing(turn);
  };
  bot.configure({ batchMs: 0 });
  await world.serve();
  await bot.pair(world, 7);
  const one = await start(world, 'First.');
  await bot.heard(7, `(${one}-1)`);
  bot.write(7, 'Written long ago', { date: 1000 });
  await bot.heard(7, 'no run was active');
  bot.write(7, 'To the only run');
  await until(() => crew.prompts({ runId: one }).some(({ text }) => text.includes('To the only run')));

  const two = await start(world, 'Second.');
  bot.write(7, 'To whom?');
  await bot.heard(7, 'several runs are active');
  bot.write(7, '/status nosuch');
  await bot.heard(7, 'There is no run "nosuch"');
  bot.write(7, '/status');
  await bot.heard(7, 'Second.\n');
  const status = await bot.heard(7, 'First.\nwaiting · 0 of 0 tasks done');
  await until(() => bot.to(7).filter(({ buttons }) => buttons?.[0].callback_data === `approve:${one}-1`).length === 2);

  bot.write(8, 'From a stranger', { reply_to_message: status });
  bot.write(7, 'Prefer Postgres', { reply_to_message: status });
  expect((await bot.heard(7, 'lead says: Postgres it is.')).text).toContain(`Run ${one}`);
  expect(crew.prompts({ runId: two })).toHaveLength(1);
  const written = world.events('message.posted').filter(({ from }) => from === 'user');
  expect(written.map(({ text }) => text)).toEqual(['To the only run', 'Prefer Postgres']);
});

test('what is sent while nothing runs is handled at the next start, and at no later one', async ({
  world,
  crew,
  bot,
}) => {
  crew.play = (turn) => (crew.turns.length === 1 ? proposing(turn) : undefined);
  await pairInTerminal(world, bot);
  const { runId } = (await world.run(3)).report;
  const question = await bot.heard(7, `(${runId}-1)`);
  bot.write(7, 'Take your time', { reply_to_message: question });

  // Telegram never learns that the update arrived, so it would send it again.
  let polls = 0;
  bot.intercept = (method) => (method === 'getUpdates' && ++polls > 1 ? new Promise(() => {}) : undefined);
  await world.serve();
  await bot.heard(7, 'Queued for lead');
  await world.stop();
  bot.intercept = () => undefined;
  await world.serve();
  expect(await bot.press(question, 0)).toBe('Approved.');
  expect(world.events('message.posted').map(({ text }) => text)).toEqual(['Take your time']);
});

test('a paired chat is asked for permissions only with `attend`', async ({ world, crew, bot }) => {
  const answers = [];
  crew.play = planning(['api'], async (turn) => {
    await until(async () => (await world.api('/notifications')).body.telegram.connected);
    answers.push(await turn.askToRun('curl http://example.invalid'));
    await turn.deliver();
  });
  await pairInTerminal(world, bot);
  await world.run();
  bot.configure({ attend: true });
  const run = world.launch();
  expect(await bot.press(await bot.heard(7, 'curl http://example.invalid'), 0)).toBe('Approved.');
  expect((await run.ended).code).toBe(0);
  expect(answers).toEqual([false, true]);
});

test('a message that meets the flood limit is held for `retry_after`, and then sent', async ({ world, bot }) => {
  await world.serve();
  await bot.pair(world, 7);
  const refusals = [refusal(429, 'Too Many Requests: retry after 1', { retry_after: 1 })];
  bot.intercept = (method) => (method === 'sendMessage' ? refusals.shift() : undefined);
  bot.write(7, '/status');
  await bot.heard(7, 'no runs yet');

  refusals.push(refusal(429, 'Too Many Requests: retry after 3600', { retry_after: 3600 }));
  bot.write(7, '/status later');
  await until(() => refusals.length === 0);
  await world.stop();
  expect(bot.calls.filter(({ text }) => text?.includes('"later"'))).toHaveLength(1);
});

test('a run ends although Telegram hangs or is down, says so, and shows the token nowhere', async ({
  world,
  crew,
  bot,
}) => {
  await pairInTerminal(world, bot);
  crew.play = planning(['api'], (turn) => {
    turn.say(`I found ${TOKEN} in a file.`);
    return turn.deliver();
  });
  bot.intercept = () => new Promise(() => {});
  const hung = await world.run();
  expect(hung.stderr).toMatch(/Warning: Telegram, Person 7: No answer came in time\. \d messages? will be sent when/);

  bot.close();
  bot.configure({ token: undefined });
  world.env.TELEGRAM_BOT_TOKEN = TOKEN;
  const down = await world.run();
  expect(down.stderr).toContain('could not be reached (ECONNREFUSED)');
  const server = await world.serve();
  await until(() => server.output.stderr.includes('Warning: Telegram: The Bot API could not be reached'));
  const answers = await Promise.all([
    world.api('/notifications'),
    world.api('/notifications/test', {}),
    world.api('/notifications/chats', {}),
    world.api('/settings'),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 400, 200]);
  await world.stop();

  const state = world.env.FLIGHTDECK_STATE_DIR;
  const files = readdirSync(state, { recursive: true }).map((file) => join(state, file));
  const stored = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, 'latin1'));
  expect(JSON.stringify([hung, down, server.output, answers, stored, crew.turns.map(({ env }) => env)])).not.toContain(
    TOKEN,
  );
});

test('a wrong or missing token names the cure', async ({ world, bot }) => {
  bot.configure({ token: '4242:not-the-right-one' });
  expect((await world.cli(2, 'notify', 'pair')).stderr).toContain('401 (Unauthorized). Check the bot token');
  bot.configure({ token: undefined });
  expect((await world.cli(2, 'notify', 'pair')).stderr).toContain('@BotFather');
  world.env.TELEGRAM_BOT_TOKEN = 'not/a/token';
  expect((await world.cli(2, 'notify', 'pair')).stderr).toContain('TELEGRAM_BOT_TOKEN has a bad value');
});

test('grammY is loaded only for a chat', async ({ world, crew, bot }) => {
  const report = `import { createRequire } from 'node:module';
    const loaded = () => Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes('grammy'));
    if (process.argv.includes('--task')) process.on('exit', () => console.error('grammY: ' + loaded()));`;
  world.env.NODE_OPTIONS = `--import=${put(world.dir, 'report.mjs', report)}`;
  crew.play = planning(['api']);
  expect((await world.run()).stderr).toContain('grammY: false');
  await pairInTerminal(world, bot);
  expect((await world.run()).stderr).toContain('grammY: true');
});

test('what is queued or being batched when the server is killed is sent after a restart, once and in order', async ({
  world,
  crew,
  bot,
}) => {
  bot.configure({ batchMs: 600_000 });
  const server = await world.serve();
  await bot.pair(world, 7);
  bot.intercept = (method) => (method === 'sendMessage' ? refusal(502, 'Bad Gateway') : undefined);
  crew.play = planning(['api', { taskId: 'ui', dependsOn: ['api'] }], (turn) =>
    turn.taskId === 'api' ? turn.deliver() : new Promise(() => {}),
  );
  const runId = await start(world);
  await until(() => crew.prompts({ taskId: 'ui' }).length > 0);
  await world.api(`/runs/${runId}/commands/pause_task`, { taskId: 'ui' });
  await world.api(`/runs/${runId}/commands/add_task`, { taskId: 'docs', role: 'developer', dependsOn: ['ui'] });
  await world.api(`/runs/${runId}/commands/pause_run`, {});
  await world.api(`/runs/${runId}/commands/cancel_task`, { taskId: 'docs' });
  await until(() => bot.calls.some(({ text }) => text?.includes('api landed')));
  server.kill('SIGKILL');
  await server.ended;

  bot.intercept = () => undefined;
  await world.serve();
  await bot.heard(7, 'docs cancelled');
  await world.stop();
  await world.serve();
  await world.stop();
  const heard = bot.to(7).flatMap(({ text }) => text.match(/api landed|Waiting for you|docs cancelled/g) ?? []);
  expect(heard).toEqual(['api landed', 'Waiting for you', 'docs cancelled']);
});

test("the lead's answer comes back although the bot's settings change while it writes", async ({
  world,
  crew,
  bot,
}) => {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  crew.play = planning(
    ['a'],
    (turn) => turn.cancelled,
    (turn) => released.then(() => turn.say('Postgres it is.')),
  );
  await world.serve();
  await bot.pair(world, 7);
  await start(world);
  await until(() => crew.prompts({ taskId: 'a' })[0]);
  bot.write(7, 'Which database?');
  await until(() => crew.turns.some(({ text }) => text.includes('Which database?')));
  await world.api('/settings', { changes: [{ path: ['notifications', 'telegram', 'attend'], value: true }] });
  expect((await world.api('/notifications')).body.telegram.attend).toBe(true);
  release();
  await bot.heard(7, 'lead says: Postgres it is.');
});

test("the lead's answer comes back although a restart has cut its turn short", async ({ world, crew, bot }) => {
  crew.play = planning(
    ['a'],
    (turn) => turn.cancelled,
    (turn) => (turn.text.includes('cut short') ? turn.say('Postgres it is.') : turn.cancelled),
  );
  const server = await world.serve();
  await bot.pair(world, 7);
  await start(world);
  await until(() => crew.prompts({ taskId: 'a' })[0]);
  bot.write(7, 'Which database?');
  await bot.heard(7, 'Queued for lead');
  await until(() => crew.turns.some(({ text }) => text.includes('Which database?')));
  server.kill('SIGTERM');
  await server.ended;
  await world.serve();
  await bot.heard(7, 'lead says: Postgres it is.');
});
