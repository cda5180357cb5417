import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { put, until } from '../../test/helpers/crew.ts';
import { statusesOf, test } from '../../test/helpers/library.ts';
import { node, planOf, stage } from '../../test/helpers/plans.ts';
import { runPlan } from './main.ts';

const concat = { kind: 'compute', compute: { id: 'artifact.concat' } };
const checkpoint = (mode, fields = {}) => node('check', { kind: 'checkpoint', checkpoint: { mode }, ...fields });
const failing = (id) => (request) => (request.nodeId === id ? '' : `Text of ${request.nodeId}`);
const gated = planOf(stage('s', [node('a')]), stage('t', [node('b', { consumes: ['a'] })], { gate: 'human' }));

test('no more nodes run at once than allowed, and a stage waits for the whole of the last', async ({ lab }) => {
  const wide = stage(
    's',
    ['a', 'b', 'c', 'd', 'e'].map((id) => node(id)),
  );
  const events = [];
  const reply = () => until(() => lab.calls.length >= 2 && 'Text');
  await lab.run(planOf(wide, stage('t', [node('z')])), reply, {
    concurrency: 2,
    onEvent: (event) => events.push(event),
  });
  const load = [0];
  for (const { type } of events) load.push(load.at(-1) + (type === 'node_start') - (type === 'node_finish'));
  expect(Math.max(...load)).toBe(2);
  expect(events.slice(-5, -1).map(({ type, stageId }) => `${type} ${stageId}`)).toEqual([
    'stage_start t',
    'node_start t',
    'node_step t',
    'node_finish t',
  ]);
  expect(JSON.parse(JSON.stringify(events))).toEqual(lab.lines());
});

test('a node gets what it consumes and injects, within the budgets, and nothing else', async ({ lab }) => {
  put(lab.dir, 'box/style.txt', '\uFEFFBe brief.');
  put(lab.dir, 'box/long.txt', `${'é'.repeat(120_000)}THE END`);
  const last = node('z', {
    consumes: ['a'],
    inject: ['long.txt', { path: 'gone.txt', optional: true }],
    taskPrompt: { template: 'For {{ who }}, not {{toString}}', inputs: { who: '$& {{who}}' } },
  });
  const plan = planOf(
    stage('s', [node('a'), node('b'), node('c')]),
    stage('t', [last], { sharedConsumes: ['b'], sharedInject: ['style.txt'] }),
  );
  const { outcomes } = await lab.run(plan, undefined, { sandboxRoot: join(lab.dir, 'box') });
  const [{ prompt }] = lab.asked('z');
  expect(prompt).toMatch(/\nBe brief.*Text of b.*z\.md.*was cut.*Missing: the file gone.txt.*Text of a/s);
  expect(prompt).toContain('For $& {{who}}, not {{toString}}');
  expect(prompt).not.toMatch(/Text of c|THE END/);
  expect(outcomes.map(({ degradedPack }) => degradedPack)).toEqual([false, false, false, true]);
});

test('a file that is missing, binary or outside the root fails its node before any call', async ({ lab }) => {
  put(lab.dir, 'box/image.png', 'PNG\0');
  symlinkSync(put(lab.dir, 'private.txt', 'Private'), join(lab.dir, 'box/link.txt'));
  const nodes = ['gone.txt', 'image.png', 'link.txt'].map((file, i) => node(`n${i}`, { inject: [file] }));
  const plan = planOf(stage('s', [...nodes, node('out', { agent: { cwd: '..' } })]));
  const { outcomes } = await lab.run(plan, undefined, { sandboxRoot: join(lab.dir, 'box') });
  const reasons = ['is missing', 'not UTF-8', 'leads outside', 'leads outside'].map((text) =>
    expect.stringContaining(text),
  );
  expect([outcomes.map(({ reason }) => reason), lab.calls]).toEqual([reasons, []]);
});

test('the skip rule, and a rerun that brings back what was skipped', async ({ lab }) => {
  const plan = planOf(
    stage('s', [node('a'), node('b')]),
    stage('t', [
      node('part', { consumes: ['s'] }),
      node('none', { consumes: ['a'] }),
      node('join', { ...concat, consumes: ['s'] }),
    ]),
    stage('u', [node('shared'), node('next', { consumes: ['none', 'b'] })], { sharedConsumes: ['a'] }),
  );
  expect(statusesOf(await lab.run(plan, failing('a')))).toEqual({
    ...{ a: 'failed', b: 'done', part: 'done', shared: 'done' },
    ...{ none: 'skipped', join: 'skipped', next: 'skipped' },
  });
  expect(lab.lines()).toContainEqual(expect.objectContaining({ type: 'node_retry', nodeId: 'part' }));
  lab.calls.length = 0;
  expect(await lab.run(plan, undefined, { resume: true })).toMatchObject({ failed: 1 });
  expect(await lab.run(plan, undefined, { resume: true, rerunFailed: true })).toMatchObject({
    status: 'done',
    done: 7,
  });
  expect(lab.calls.map(({ nodeId }) => nodeId)).toEqual(['a', 'none', 'next']);
  expect(lab.read('join.md')).toBe('===== a =====\nText of a\n\n===== b =====\nText of b');
});

test('a gate holds until it is approved, and a resume repeats nothing and refuses another plan', async ({ lab }) => {
  expect(await lab.run(gated)).toMatchObject({ status: 'waiting', done: 1, stoppedAtGate: 't' });
  await expect(lab.run(gated)).rejects.toThrow('resume: true');
  await expect(lab.run({ ...gated, name: 'Other' }, undefined, { resume: true })).rejects.toThrow('has changed');
  writeFileSync(lab.place('a.md'), 'My own words');
  writeFileSync(lab.place('GATE-t.approved'), '');
  rmSync(lab.place('run.jsonl'));
  expect(await lab.run(gated, undefined, { resume: true, defaultModel: 'newer' })).toMatchObject({ status: 'done' });
  expect(lab.calls.map(({ nodeId, model }) => `${nodeId} ${model}`)).toEqual(['a usual', 'b newer']);
  expect([lab.read('a.md'), lab.read('trail/edited/a.md')]).toEqual(['Text of a', 'My own words']);
  expect(lab.lines().map(({ type }) => type)).toEqual([
    ...['run_start', 'stage_start', 'node_start', 'node_step', 'node_finish', 'gate_pending', 'run_finish'],
    ...['run_start', 'node_cached', 'control', 'stage_start', 'node_start', 'node_step', 'node_finish', 'run_finish'],
  ]);
});

test('a gate waits for its file for as long as it is told', async ({ lab }) => {
  expect(await lab.run(gated, undefined, { humanGateWaitMs: 1 })).toMatchObject({ stoppedAtGate: 't' });
  const approve = () => void setImmediate(() => writeFileSync(lab.place('GATE-t.approved'), ''));
  const options = { resume: true, approve, humanGateWaitMs: Number.POSITIVE_INFINITY, humanGatePollMs: 1 };
  expect(await lab.run(gated, undefined, options)).toMatchObject({ status: 'done' });
});

test('a run that awaits pre-approval, or was refused it, does not start', async ({ lab }) => {
  put(lab.dir, 'runs/r/GATE-preapprove.pending', '');
  await expect(lab.run(gated)).rejects.toThrow('awaits approval');
  put(lab.dir, 'runs/r/GATE-preapprove.approved', '');
  expect(await lab.run(gated)).toMatchObject({ done: 1 });
  put(lab.dir, 'runs/r/GATE-preapprove.rejected', '');
  await expect(lab.run(gated, undefined, { resume: true })).rejects.toThrow('was rejected');
});

test('an executor answers for its runner, as writer and as judge', async ({ lab }) => {
  const judge = { rubric: 'Good', runner: 'cli-claude' };
  const plan = planOf(stage('s', [node('a', { agent: { runner: 'cli-claude' } }), node('b', {}, { judge })]));
  const run = ({ role }) => ({ text: role === 'judge' ? 'PASS' : 'From the executor' });
  const { outcomes } = await lab.run(plan, undefined, { executors: { 'cli-claude': { kind: 'cli', run } } });
  expect([lab.read('a.md'), lab.read('b.md'), outcomes[1].judge.pass]).toEqual([
    'From the executor',
    'Text of b',
    true,
  ]);
});

test('what is not acted on is named in a warning, and http.connection fails only its own node', async ({ lab }) => {
  const call = node('call', { kind: 'compute', compute: { id: 'http.connection' }, consumes: ['a'] });
  const plan = planOf(stage('s', [node('a')]), stage('t', [call, node('b')]));
  const result = await lab.run(plan, undefined, { maxSteps: 8, medic: undefined, runMeta: { user: undefined } });
  expect(statusesOf(result)).toEqual({ a: 'done', call: 'failed', b: 'done' });
  expect(result.warnings.map((text) => text.split(':')[0])).toEqual([
    'stages.1.nodes.0.compute.id',
    'options.maxSteps',
  ]);
});

test('a rejected gate fails the run', async ({ lab }) => {
  const result = await lab.run(gated, undefined, { approve: () => false });
  expect([result.status, statusesOf(result)]).toEqual(['failed', { a: 'done', b: 'skipped' }]);
});

test.for([
  ['llm', 'DECISION: end\nNothing to add', undefined, 'end'],
  ['llm', 'DECISION: expand', undefined, 'expand'],
  ['human', '', true, 'continue'],
  ['human', '', false, 'end'],
  ['deterministic', '', undefined, 'end'],
])('a %s checkpoint that hears %j and %s decides %s', async ([mode, said, answer, decision], { lab }) => {
  const plan = planOf(
    stage('s', [node('a'), node('b')]),
    stage('t', [checkpoint(mode, { consumes: ['s'] }), node('c')]),
  );
  const reply = (request) => (request.role === 'checkpoint' ? said : failing('b')(request));
  const result = await lab.run(plan, reply, { approve: () => answer });
  expect(JSON.parse(lab.read('check.md'))).toMatchObject({ kind: 'checkpoint', mode, decision });
  expect([statusesOf(result).c, result.stoppedBy]).toEqual(
    decision === 'end' ? ['skipped', 'checkpoint'] : ['done', undefined],
  );
});

test('a run that waits at a checkpoint says so in its last line', async ({ lab }) => {
  await lab.run(planOf(stage('s', [node('a'), checkpoint('human'), node('b')])));
  expect(lab.lines().at(-1)).toMatchObject({ type: 'run_finish', detail: { done: 1, stoppedBy: 'checkpoint' } });
});

test('a signal stops a run in the middle of a call, and a resume finishes it', async ({ lab }) => {
  const plan = planOf(stage('s', [node('a')]), stage('t', [node('b')]));
  const control = new AbortController();
  const reply = ({ nodeId }) => (nodeId === 'a' ? 'Text' : new Promise(() => control.abort()));
  expect(await lab.run(plan, reply, { signal: control.signal })).toMatchObject({ stoppedBy: 'operator', done: 1 });
  expect(lab.calls[1].signal.aborted).toBe(true);
  expect(await lab.run(plan, undefined, { resume: true })).toMatchObject({ status: 'done', done: 2 });
  expect(lab.asked('a')).toHaveLength(1);
});

test('no output is written through a link', async ({ lab }) => {
  mkdirSync(join(lab.dir, 'elsewhere'));
  const reply = () => symlinkSync(join(lab.dir, 'elsewhere'), lab.place('out')) ?? 'Text';
  const plan = planOf(stage('s', [node('a', {}, { outputPath: 'out/a.md' })]));
  await expect(lab.run(plan, reply)).rejects.toThrow('behind a link');
  expect(lab.read('out/a.md')).toBeUndefined();
});

test('a bad id, option or folder is refused', async ({ lab }) => {
  await expect(runPlan(gated, '../up', {})).rejects.toThrow('A run id');
  await expect(lab.run(gated, undefined, { maxRepair: 1, concurrency: 0 })).rejects.toThrow(/maxRepair.*concurrency/s);
  put(lab.dir, 'runs/r/a.md', 'Mine');
  await expect(lab.run(gated)).rejects.toThrow('holds files');
});
