import { expect } from 'vitest';
import { statusesOf, test } from '../../test/helpers/library.ts';
import { COUNT, node, planOf, stage } from '../../test/helpers/plans.ts';

const one = (contract, fields = {}) => planOf(stage('s', [node('a', fields, contract)]));
const judge = { rubric: 'Names each date' };
const NO = 'VERDICT: RETURN - the dates are missing';

test('invalid output goes back once with its errors, and is stored as plain JSON', async ({ lab }) => {
  const reply = ({ attempt }) => (attempt === 1 ? '{"count": 1.5}' : 'Done:\n```json\n{"count": 2}\n```');
  const { outcomes } = await lab.run(one({ schema: COUNT }), reply, { maxRepairs: 0 });
  expect(outcomes).toMatchObject([{ status: 'done', contractValid: true }]);
  expect(lab.calls[1].prompt).toContain('/count must be integer');
  expect([lab.read('a.md'), lab.read('a.attempt-1.out')]).toEqual(['{"count": 2}', '{"count": 1.5}']);
});

test('output that stays invalid fails its node, with no file', async ({ lab }) => {
  const result = await lab.run(one({ schema: COUNT }), () => 'Many.');
  expect(result).toMatchObject({ status: 'failed', failed: 1, outcomes: [{ contractValid: false }] });
  expect([lab.calls.length, lab.read('a.md')]).toEqual([2, undefined]);
  expect(lab.lines().map(({ type }) => type)).toEqual([
    ...['run_start', 'stage_start', 'node_start', 'node_step'],
    ...['node_retry', 'node_step', 'node_schema_fail', 'run_finish'],
  ]);
});

test.for([
  [' \n', 1, 'empty'],
  [{ text: 'Half a', finishReason: 'length' }, 2, 'cut off'],
  ['x'.repeat(1_000_001), 2, 'longer than'],
  ['<tool_call>{"name": "read"}</tool_call>', 2, 'tool call'],
  [{ words: 'Hello' }, 2, 'must give { text }'],
])('a reply that is no artifact fails: %#', async ([said, calls, why], { lab }) => {
  const { outcomes } = await lab.run(one({}), () => said);
  expect(outcomes).toMatchObject([{ status: 'failed', reason: expect.stringContaining(why) }]);
  expect([lab.calls.length, lab.read('a.md')]).toEqual([calls, undefined]);
});

test.for([
  ['dispute', { status: 'done', judgeDisputed: true }],
  ['fail-node', { status: 'failed', reason: expect.stringContaining('dates are missing') }],
])('a judge that never accepts, with onReturn %s', async ([onReturn, outcome], { lab }) => {
  const plan = one({ judge: { ...judge, onReturn, model: 'strict' } });
  const reply = ({ role, attempt }) => (role === 'judge' ? NO : `Draft ${attempt}`);
  const { outcomes } = await lab.run(plan, reply, { maxRepairs: 2, forceModel: 'forced' });
  expect(outcomes).toMatchObject([{ ...outcome, repairs: 2, judge: { pass: false } }]);
  expect(lab.calls.map(({ model }) => model)).toEqual(['forced', 'strict', 'forced', 'strict', 'forced', 'strict']);
  expect(lab.asked('a')[2].prompt).toMatch(/Draft 2[\s\S]*the dates are missing/);
  expect([lab.read('a.md'), lab.read('a.attempt-2.out')]).toEqual(['Draft 3', 'Draft 2']);
});

test('a pattern that would never end is given up', async ({ lab }) => {
  const reply = ({ attempt }) => JSON.stringify(attempt === 1 ? `${'a'.repeat(100)}!` : 'aa');
  expect(await lab.run(one({ schema: { type: 'string', pattern: '^(a+)+$' } }), reply)).toMatchObject({ done: 1 });
  expect(lab.calls[1].prompt).toContain('could not be validated');
});

test('an unreadable verdict is asked for again, and then counts as a return', async ({ lab }) => {
  const judged = [];
  const judgeGenerate = ({ attempt }) => ({ text: judged.push(attempt) && attempt === 1 ? 'Hm.' : 'VERDICT: ACCEPT' });
  const { outcomes } = await lab.run(one({ judge }), undefined, { judgeGenerate });
  expect(judged).toEqual([1, 1, 2]);
  expect(outcomes).toMatchObject([{ status: 'done', judgeDisputed: false, repairs: 1 }]);
});

test('a repair that breaks the schema leaves the earlier text standing, disputed', async ({ lab }) => {
  const draft = (attempt) => (attempt === 1 ? '{"count": 1}' : 'Sorry.');
  const reply = ({ role, attempt }) => (role === 'judge' ? NO : draft(attempt));
  await lab.run(one({ schema: COUNT, judge }), reply);
  expect(lab.read('a.md')).toBe('{"count": 1}');
  expect(lab.lines().at(-2)).toMatchObject({ type: 'node_finish', detail: { judgeDisputed: true, verified: false } });
});

test('a judge that keeps throwing is put to the caller', async ({ lab }) => {
  const options = { judgeGenerate: () => Promise.reject(new Error('No credit')), resume: true };
  expect(await lab.run(one({ judge }), undefined, options)).toMatchObject({ status: 'waiting', done: 0 });
  const approve = ({ kind, summary }) => kind === 'review' && summary.includes('No credit');
  expect(await lab.run(one({ judge }), undefined, { ...options, approve })).toMatchObject({ status: 'done' });
  expect(lab.calls).toHaveLength(1);
});

test('check hooks see the written file, and the judge is left out while they are red', async ({ lab }) => {
  const reply = ({ role, attempt }) => (role === 'judge' ? 'PASS' : `Draft ${attempt}`);
  const verifyTests = () => ({ ok: lab.read('a.md') === 'Draft 2', report: 'It is the wrong draft' });
  const { outcomes } = await lab.run(one({ judge }), reply, { verifyTests });
  expect(outcomes).toMatchObject([{ status: 'done', testsOk: true }]);
  expect(lab.calls.map(({ role }) => role)).toEqual(['writer', 'writer', 'judge']);
  expect(lab.calls[1].prompt).toContain('It is the wrong draft');
});

test.for([
  [() => ({ ok: false, report: 'Always' }), 3],
  [({ attempt }) => ({ ok: false, report: `Try ${attempt}` }), 7],
  [() => ({ ok: false, reason: 'gate-unavailable' }), 1],
  [() => Promise.reject(new Error('No compiler')), 1],
])('a check that stays red fails its node and keeps the file: %#', async ([verifyWrite, calls], { lab }) => {
  expect(await lab.run(one({}), undefined, { verifyWrite })).toMatchObject({ failed: 1 });
  expect([lab.calls.length, lab.read('a.md')]).toEqual([calls, 'Text of a']);
});

test('a stage of units with no hooks of its own gets the usual checks, and null passes', async ({ lab }) => {
  const plan = planOf(stage('s', [node('a'), node('b')], { gateScope: 'unit' }));
  const verifyWrite = ({ nodeId }) => (nodeId === 'a' ? { ok: false, report: 'Red' } : null);
  expect(statusesOf(await lab.run(plan, undefined, { verifyWrite }))).toEqual({ a: 'failed', b: 'done' });
});

test('a stage of units is checked lightly for each node, and whole at its end', async ({ lab }) => {
  const plan = planOf(stage('s', [node('a')], { gateScope: 'unit' }), stage('t', [node('b', { consumes: ['a'] })]));
  const seen = [];
  const hook = (name, ok) => () => seen.push(name) && { ok };
  const result = await lab.run(plan, undefined, {
    verifyWrite: hook('write', true),
    verifyUnitWrite: hook('unit', true),
    verifyStageBarrier: hook('barrier', false),
  });
  expect(result.warnings).toEqual([]);
  expect([seen, statusesOf(result)]).toEqual([['unit', 'barrier'], { a: 'failed', b: 'skipped' }]);
});
