import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { probe } from '../../src/agents/probe.ts';
import { alive, killProcess } from '../helpers/world.ts';
import { bench, INSTRUCTIONS } from './bench.ts';
import { CALL } from './model.ts';

/**
 * `call` is what one scripted reply costs with the model that it starts with: as the CLI reports it, or as we
 * estimate it. `wish` is another model, `chosen` its name in the session, and `sent` its name in the request.
 */
const FACTS = {
  claude: { call: { costUsd: 0.005 }, wish: 'sonnet', chosen: 'sonnet', sent: 'claude-sonnet-5-5', effort: 'low' },
  codex: { call: { estimatedUsd: 0.0065 }, wish: '6 sol', chosen: 'gpt-6.2-sol', effort: 'low', folders: true },
  gemini: { call: { estimatedUsd: 0.00175 }, wish: '3.8 flash', chosen: 'gemini-3.8-flash', folders: true },
  copilot: { call: { estimatedUsd: 0.00375 }, wish: 'gpt-5', chosen: 'gpt-5' },
  opencode: { call: { costUsd: 0.0025 }, wish: 'm2', chosen: 'scripted/m2', sent: 'm2', folders: true },
};

const run = promisify(execFile);
const total = (usage, pick) => usage.reduce((sum, each) => sum + (pick(each) ?? 0), 0);

describe.for(Object.keys(FACTS))('%s', (id) => {
  const facts = FACTS[id];
  // The tests of one CLI share a session, in this order.
  let b;
  let live;
  let costCounter;

  async function prompt(...args) {
    const turn = await live.prompt(...args);
    costCounter = turn.usage.findLast((usage) => usage.costCounter)?.costCounter ?? costCounter;
    return turn;
  }
  const addTask = (description) => ({ name: b.cli.crewTool('add_task'), args: { description } });

  /** The turn made this many calls of the model, and they are booked once each. */
  function expectBooked({ usage, requests }, calls) {
    expect(requests).toHaveLength(calls);
    for (const key of ['costUsd', 'estimatedUsd']) {
      expect(total(usage, (each) => each[key])).toBeCloseTo(calls * (facts.call[key] ?? 0), 8);
    }
    // OpenCode reports only the last call's tokens.
    const counted = id === 'opencode' ? 1 : calls;
    const tokens = { input: counted * CALL.input, output: counted * CALL.output, cacheRead: 0, cacheWrite: 0 };
    expect(usage.flatMap((each) => each.tokens ?? [])).toEqual([tokens]);
    expect(usage.some((each) => each.tokensEstimated)).toBe(id === 'opencode');
  }

  beforeAll(async () => {
    b = await bench(id);
    live = await b.start();
  });
  afterAll(() => b.close());

  test('the model is shown the crew tools, and no person is asked about them', async () => {
    const command = { name: b.cli.crewTool('command'), args: { name: 'lock_file', args: { path: 'a.txt' } } };
    const turn = await prompt('The password is swordfish.', [addTask('Paint it'), command, 'Added.']);
    expect(turn).toMatchObject({ reason: 'finished', words: 'Added.', asked: [] });
    expect(b.crew.calls).toEqual([
      { tool: 'add_task', args: { description: 'Paint it' } },
      { tool: 'command', args: command.args },
    ]);
    const [first] = turn.requests;
    const name = b.provider.toolName.replace('{tool}', 'add_task');
    expect(first.text).toContain(name);
    // Codex keeps MCP tools behind a search.
    expect(first.tools.includes(name)).toBe(id !== 'codex');
    const systemPrompt = id === 'claude' || id === 'codex';
    expect([live.agent.session.systemPrompt, first.text.includes(INSTRUCTIONS)]).toEqual([systemPrompt, systemPrompt]);
    expect(turn.usage.findLast((usage) => usage.context).context.used).toBeGreaterThanOrEqual(CALL.input);
    expectBooked(turn, 3);
  });

  test('it asks before it writes a file or runs a command', async () => {
    const [file, sub] = [join(b.cwd, 'a note.txt'), join(b.cwd, 'sub')];
    const folder = facts.folders ? sub : undefined;
    // So long that a CLI might show its description instead.
    const command = `touch "made it" && echo '${'x'.repeat(200)}'\ntouch second`;
    mkdirSync(sub);
    const turn = await prompt('Write.', [b.cli.write(file, 'hello\n'), b.cli.shell(command, folder), 'Written.']);
    expect(turn.asked).toMatchObject([
      { kind: 'edit', paths: [file] },
      { kind: 'execute', command, cwd: folder },
    ]);
    expect(readFileSync(file, 'utf8')).toBe('hello\n');
    expect(existsSync(join(folder ?? b.cwd, 'made it'))).toBe(true);
    const tools = new Map(turn.pieces.filter(({ tool }) => tool).map(({ item, tool }) => [item, tool]));
    expect([...tools.values()]).toEqual(['edit', 'execute'].map((kind) => ({ kind, status: 'completed' })));
    expectBooked(turn, 3);
  });

  test('tokens read from the cache are counted once, and cost less', async () => {
    const { usage } = await prompt('Remember.', ['Remembered.'], { cached: 600 });
    const tokens = { input: CALL.input - 600, output: CALL.output, cacheRead: 600, cacheWrite: 0 };
    expect(usage.flatMap((each) => each.tokens ?? [])).toEqual([tokens]);
    const [[key, whole]] = Object.entries(facts.call);
    const spent = total(usage, (each) => each[key]);
    expect([spent > 0, spent < whole]).toEqual([true, true]);
  });

  test.for(['edit', 'execute'])('a denied %s does not happen, and is no fault', async (kind) => {
    const file = join(b.cwd, 'denied.txt');
    const step = kind === 'edit' ? b.cli.write(file, 'no\n') : b.cli.shell('touch denied.txt');
    const turn = await prompt('Try.', [step, 'Very well.'], { allow: false });
    expect(turn).toMatchObject({ reason: 'finished', asked: [{ kind }] });
    expect(existsSync(file)).toBe(false);
    // The others end the turn at a denial.
    expectBooked(turn, id === 'claude' || id === 'gemini' ? 2 : 1);
  });

  test('a turn can be cancelled, and the session goes on', async () => {
    const hang = () => {
      live.agent.cancel();
      return { hang: true };
    };
    const turn = await prompt('Think.', [hang]);
    expect(turn.reason).toBe('cancelled');
    // Copilot reports its context before a call, so the call is estimated until its next report.
    expect(total(turn.usage, (each) => each.costUsd ?? each.estimatedUsd) > 0).toBe(id === 'copilot');
    const next = await prompt('Go on.', ['Going on.']);
    expect(next).toMatchObject({ reason: 'finished', words: 'Going on.' });
    expectBooked({ ...next, usage: [...turn.usage, ...next.usage] }, 1);
  });

  test.for(['killed', 'stopped'])('once %s, it comes back with its history, none of it told again', async (how) => {
    const sessionId = live.agent.session.id;
    const pids = b.running();
    expect(pids).not.toEqual([]);
    if (how === 'killed') for (const pid of pids) killProcess(pid);
    await live.agent.stop();
    expect(pids.filter(alive)).toEqual([]);

    live = await b.start({ resume: { sessionId, costCounter } });
    expect(live.agent.session).toMatchObject({ id: sessionId, reloaded: true });
    const turn = await prompt('Again.', [addTask(how), b.cli.write(join(b.cwd, `${how}.txt`), 'back\n'), 'Back.']);
    expect(turn.requests[0].text).toContain('swordfish');
    expect(b.crew.calls.at(-1).args).toEqual({ description: how });
    expect(turn).toMatchObject({ reason: 'finished', asked: [{ kind: 'edit' }] });
    expect(live.opening).toMatchObject({ pieces: [], usage: [] });
    const told = JSON.stringify(turn.pieces);
    for (const old of ['swordfish', 'Added.', 'a note.txt', 'Going on.']) expect(told).not.toContain(old);
    expectBooked(turn, 3);
  });

  test.for([
    [429, 'Slow down', 'unavailable'],
    [500, 'Oops', 'unavailable'],
    [401, 'Invalid API key', 'signed_out'],
    // OpenCode does not say which status it got.
    [400, 'Malformed', id === 'opencode' ? 'unavailable' : 'error'],
  ])('a %i "%s" from the model in the middle of a turn is `%s`', async ([status, message, reason]) => {
    const turn = await prompt('Work.', [addTask('Before the fault'), { status, message }]);
    expect(turn).toMatchObject({ reason, detail: expect.any(String) });
    expect(await prompt('Go on.', ['Recovered.'])).toMatchObject({ reason: 'finished', words: 'Recovered.' });
  });

  test('its model can be changed while it lives', async () => {
    const { wish, chosen, sent = chosen, effort } = facts;
    const session = await live.agent.choose([{ model: wish, effort }]);
    expect([session.model, session.effort, session.unmatched]).toEqual([chosen, effort, undefined]);
    const turn = await prompt('Who are you?', ['Another.']);
    expect(turn.requests.at(-1).model).toBe(sent);
    expect(turn.usage.at(-1).model).toBe(id === 'opencode' ? chosen : sent);
  });

  test('the command that we give for signing in exists', async () => {
    const { stdout, stderr } = await run('sh', ['-c', `${b.provider.login} --help`], { cwd: b.cwd, env: b.env });
    // Gemini has none: it offers to sign in when it starts.
    expect(stdout + stderr).toContain(
      id === 'gemini' ? 'Usage: gemini' : `${id} ${/(auth )?login$/.exec(b.provider.login)[0]}`,
    );
  });

  test('a probe gives its version and tells signed in from signed out', async () => {
    const out = await bench(id, { signedIn: false });
    onTestFinished(() => out.close());
    const where = { limitMs: 120_000, signal: new AbortController().signal };
    const look = ({ provider, cwd, env, processes }) => probe(provider, { cwd, env, ...where }, processes);
    const [yes, no] = [await look(b), await look(out)];
    expect(yes.version).toMatch(/^\d+\.\d+\.\d+$/);
    // With no account, OpenCode takes a free model of its maker's.
    expect([yes.signIn, no.signIn]).toEqual(id === 'opencode' ? ['unknown', 'unknown'] : ['yes', 'no']);
    expect([yes.fault, no.fault, out.running()]).toEqual([undefined, undefined, []]);
  });
});

test.for(['claude', 'codex', 'gemini', 'copilot'])('%s, signed out, says so at its start or prompt', async (id) => {
  const b = await bench(id, { signedIn: false });
  onTestFinished(() => b.close());
  const reason = await b.start().then(
    async ({ prompt }) => (await prompt('Hello.', [])).reason,
    (fault) => fault.kind,
  );
  expect(reason).toBe('signed_out');
});

test("Codex's newer models reach the crew from a script, and its sandbox stands in for asking", async () => {
  const b = await bench('codex');
  onTestFinished(() => b.close());
  const { prompt } = await b.start({ models: [{ model: 'gpt-6.2-sol' }], permissionMode: 'workspace' });
  const script = `await tools.mcp__crew__add_task({ description: 'Paint it' });
    await tools.exec_command({ cmd: 'touch inside' });`;
  const turn = await prompt('Go.', [{ name: 'exec', args: { script } }, 'Done.']);
  expect(turn.requests[0].text).toContain('mcp__crew__add_task');
  expect(turn).toMatchObject({ reason: 'finished', asked: [] });
  expect(b.crew.calls).toEqual([{ tool: 'add_task', args: { description: 'Paint it' } }]);
  expect(existsSync(join(b.cwd, 'inside'))).toBe(true);
});

test.for(['claude', 'codex'])('%s reports a compaction', async (id) => {
  const b = await bench(id);
  onTestFinished(() => b.close());
  const { prompt } = await b.start();
  const compactions = ({ usage }) => usage.filter(({ compacted }) => compacted).length;
  expect(compactions(await prompt('Hello.', ['Hello.']))).toBe(0);
  expect(compactions(await prompt('/compact', ['<summary>We said hello.</summary>']))).toBe(1);
});
