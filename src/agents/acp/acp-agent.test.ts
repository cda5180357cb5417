import { expect, test } from 'vitest';
import { prompt, stage } from '../../../test/helpers/acp.ts';

const EDIT = "{ toolCallId: 'c', kind: 'edit', title: 'Edit a', locations: [{ path: 'a' }] }";

test('it is offered no files and no terminal, and gets the crew over HTTP with its token', async () => {
  const { start, received } = stage();
  expect(await prompt(await start())).toEqual({ reason: 'finished', words: 'Hello.' });
  const [hello, opening] = received();
  expect(Object.keys(hello.params.clientCapabilities)).toEqual(['session']);
  expect(opening.params.mcpServers).toMatchObject([{ type: 'http', headers: [{ value: 'Bearer token' }] }]);
});

test.for([
  [{ permissionMode: 'workspace' }, 'w'],
  [{ permissionMode: 'all', edits: false }, 'r'],
  [{ resume: { sessionId: 's' } }, 'a'],
])('with %j its mode is set to "%s"', async ([spec, modeId]) => {
  const { start, received } = stage('', { ...spec, preset: { modes: { read: 'r', ask: 'a', workspace: 'w' } } });
  await start();
  expect(received().at(-1)).toMatchObject({ method: 'session/set_mode', params: { modeId } });
});

test.for([
  ['initialize: () => ({ protocolVersion: 99 })', 'does not speak version 1', undefined],
  ["initialize() { console.error('No disk'); process.exit(3) }", /exited with 3.*No disk/, undefined],
  ["'session/set_mode'() { throw { code: -32602, message: 'No such mode' } }", 'No such mode', undefined],
  ["'session/new'() { throw { code: -32000, message: 'Authentication required' } }", 'Authentication', 'signed_out'],
  ["'session/new'() { throw { code: 503, message: 'Busy' } }", 'Busy', 'unavailable'],
])('a start fails and leaves no process: %s', async ([handlers, message, kind]) => {
  const { start, alive } = stage(handlers, { preset: { modes: { ask: 'a' } } });
  const error = await start().catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect([error.kind, alive()]).toEqual([kind, false]);
});

test('a start that is aborted leaves no process', async () => {
  const { start, received, alive } = stage('initialize: never');
  const control = new AbortController();
  const started = start(control.signal).catch((error) => error);
  await expect.poll(received).toHaveLength(1);
  control.abort(new Error('Enough'));
  expect([(await started).message, alive()]).toEqual(['Enough', false]);
});

test('replayed history is not passed on, and a session that can not be loaded gives way to a new one', async () => {
  const loads =
    "'session/load'({ sessionId }) { if (sessionId !== 's') throw { code: -32002, message: 'Gone' }; say('Old.') }";
  const kept = stage(loads, { resume: { sessionId: 's' } });
  const agent = await kept.start();
  await prompt(agent);
  expect([agent.session.reloaded, kept.replies()]).toEqual([true, ['Hello.']]);
  const fresh = await stage(loads, { resume: { sessionId: 'other' } }).start();
  expect(fresh.session).toMatchObject({ id: 's', reloaded: false });
});

test.for([
  ['allowed', async () => true, 'allow_once'],
  ['denied', async () => false, 'reject_once'],
  ['failed on', () => Promise.reject(new Error('No store')), 'reject_once'],
])('a request that we have %s is answered for this once', async ([, permission, words]) => {
  const { start } = stage(`'session/prompt': async () => say(await ask(${EDIT}))`, { permission });
  expect(await prompt(await start())).toEqual({ reason: 'finished', words });
});

test('a cancel withdraws the open question, and a second prompt is refused meanwhile', async () => {
  let question;
  const permission = (_, signal) => {
    question = signal;
    return new Promise(() => {});
  };
  const agent = await stage(`'session/prompt': async () => say(await ask(${EDIT}))`, { permission }).start();
  const turn = prompt(agent);
  await expect.poll(() => question).toBeDefined();
  expect(await prompt(agent)).toMatchObject({ reason: 'error', detail: expect.stringContaining('in flight') });
  agent.cancel();
  expect([await turn, question.aborted]).toEqual([{ reason: 'cancelled', words: 'cancelled' }, true]);
});

test.for([
  ['process.exit(2)', 'exited with 2', {}],
  ['never()', 'was silent for 0.2 s', { silenceMs: 200 }],
  ["{ console.log('junk\\n'.repeat(100)); return never() }", '100 lines of junk', {}],
  ["{ process.stdout.write('x'.repeat(33 * 2 ** 20)); return never() }", 'more than 32 MB', {}],
])('a turn that does %s is lost, with its process', async ([body, detail, spec]) => {
  const { start, alive, losses } = stage(`'session/prompt': () => ${body}`, spec);
  expect(await prompt(await start())).toMatchObject({ reason: 'lost', detail: expect.stringContaining(detail) });
  expect([alive(), losses]).toEqual([false, []]);
});

test('an agent that ignores a cancel is ended', async () => {
  const { start, alive } = stage("'session/prompt': never");
  const agent = await start();
  const turn = prompt(agent);
  agent.cancel();
  expect(await turn).toMatchObject({ reason: 'lost', detail: expect.stringContaining('ignored') });
  expect(alive()).toBe(false);
});

test('a banner and an unknown update cost nothing', async () => {
  const { start } = stage("'session/prompt'() { console.log('Welcome!'); tell({ sessionUpdate: 'new' }); say('Hi.') }");
  expect(await prompt(await start())).toEqual({ reason: 'finished', words: 'Hi.' });
});

test('between turns it is still heard, and its death is told', async () => {
  const later = "setImmediate(() => { say('Later.'); process.exit(4) })";
  const { start, replies, losses } = stage(`'session/prompt'() { ${later} }`);
  expect((await prompt(await start())).reason).toBe('finished');
  await expect.poll(() => losses).toEqual(['mine exited with 4.']);
  expect(replies()).toEqual(['Later.']);
});
