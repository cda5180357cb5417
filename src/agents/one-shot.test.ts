import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Processes } from '../processes/processes.ts';
import { processTable } from '../processes/table.ts';
import { providerFrom } from '../protocol/provider.ts';
import { History } from './history.ts';
import { startAgent } from './start.ts';

/** An agent whose command is this script. It finds its stdin in `input` and its arguments in `args`. */
async function start(script, { args = [], entry = {}, ...spec } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'flightdeck-test-'));
  const processes = new Processes(join(cwd, 'processes'));
  onTestFinished(() => processes.stopAll().then(() => rmSync(cwd, { recursive: true })));
  const source = `const input = fs.readFileSync(0, 'utf8'), args = process.argv.slice(1); ${script}`;
  const given = { command: process.execPath, args: ['-e', source, '--', ...args], oneShot: true, ...entry };
  const [pieces, usage] = [[], []];
  const agent = await startAgent(
    {
      provider: providerFrom('mine', given, {}),
      cwd,
      env: {},
      instructions: 'Be brief.',
      silenceMs: 60_000,
      models: [],
      ...spec,
    },
    { piece: (piece) => pieces.push(piece), usage: (each) => usage.push(each) },
    processes,
    new AbortController().signal,
  );
  return { agent, pieces, usage, prompt: (text) => agent.prompt({ text }, () => {}) };
}

test('each run gets the instructions, the earlier turns and the prompt, and its use is estimated', async () => {
  const { prompt, usage } = await start("console.log(input.includes('Second') ? input : 'Reply one')");
  expect(await prompt('First')).toEqual({ reason: 'finished', words: 'Reply one' });
  expect((await prompt('Second')).words).toMatch(/^Be brief\..*First.*Reply one.*Second$/s);
  expect(usage[0]).toMatchObject({ tokens: { input: 4, output: 3 }, tokensEstimated: true, estimatedUsd: 0.000057 });
});

test('a prompt in an argument arrives unchanged, with the model and the effort', async () => {
  const { prompt, agent } = await start('console.log(JSON.stringify([input, ...args]))', {
    args: ['{prompt}'],
    entry: { modelArgs: ['--model={model}'], effortArgs: ['--effort', '{effort}'] },
    models: [{ model: 'big' }],
  });
  const text = '"$(date)" {model} $&';
  expect(JSON.parse((await prompt(text)).words)).toEqual(['', `Be brief.\n\n${text}`, '--model=big']);
  await agent.choose([{ model: 'small', effort: 'low' }]);
  expect(JSON.parse((await prompt('Again')).words).slice(2)).toEqual(['--model=small', '--effort', 'low']);
  expect(await prompt('x'.repeat(200_000))).toMatchObject({
    reason: 'error',
    detail: expect.stringContaining('stdin'),
  });
});

test('a requested model is unmatched if the command has no argument for it', async () => {
  expect((await start('', { models: [{ model: 'big' }] })).agent.session.unmatched).toBe(true);
});

test.for([
  ["console.error('Error: 429'); process.exit(1)", 'unavailable'],
  ["console.log('Not logged in'); process.exit(1)", 'signed_out'],
  ['process.exit(3)', 'error'],
  ["process.kill(process.pid, 'SIGKILL')", 'lost'],
  ["console.log('I fixed the rate limit. Error: 429 is gone.')", 'finished'],
])('%s ends as `%s`', async ([script, reason]) => {
  expect((await (await start(script)).prompt('Go')).reason).toBe(reason);
});

test('a cancel ends the process', async () => {
  const { agent, prompt, pieces } = await start('console.log(String(process.pid)); setInterval(() => {}, 1000)');
  const turn = prompt('Go');
  await expect.poll(() => pieces.some(({ kind }) => kind === 'reply')).toBe(true);
  agent.cancel();
  const { reason, words } = await turn;
  expect([reason, words, processTable(Number(words))]).toEqual(['cancelled', expect.stringMatching(/^\d+$/), []]);
});

test('a command that stays silent, or is not there, is lost', async () => {
  const silent = await start('setInterval(() => {}, 1000)', { silenceMs: 10 });
  expect(await silent.prompt('Go')).toMatchObject({ reason: 'lost', detail: expect.stringContaining('was silent') });
  const absent = await start('', { entry: { command: join(import.meta.dirname, 'absent') } });
  expect(await absent.prompt('Go')).toMatchObject({ reason: 'lost', detail: expect.stringContaining('ENOENT') });
});

test('a history that does not fit keeps its first exchange and its latest', () => {
  const history = new History('Rules');
  for (const name of ['one', 'two', 'three', 'four']) history.add(`<${name}>`, 'é'.repeat(500));
  const text = history.fullPrompt('Now', 2600);
  expect(text.match(/<(one|two|three|four)>/g)).toEqual(['<one>', '<four>']);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(2600);
});

test.for([
  [`console.log("Working.\\nYou've hit your limit · resets in 3h"); console.error('A warning')`, 1],
  [`console.error('ERROR: You’ve hit your usage limit. Try again in 2 hours.')`, 1],
  [`console.log('Claude AI usage limit reached|' + (Math.round(Date.now() / 1000) + 7200))`, 0],
])('a limit in its own words is waited for, and costs nothing: %s', async ([script, code]) => {
  const { prompt, usage } = await start(`${script}; process.exitCode = ${code}`);
  expect(await prompt('Go')).toMatchObject({ reason: 'unavailable', resetsAt: expect.any(Number) });
  expect(usage).toEqual([]);
});

test('a reply that only quotes a limit is no failure', async () => {
  const { prompt } = await start(`console.log("The banner now says:\\nYou've hit your limit")`);
  expect((await prompt('Go')).reason).toBe('finished');
});
