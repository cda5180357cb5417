import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { node, planOf, stage } from '../../test/helpers/plans.ts';
import { readCheckpointDecision, readVerdict } from '../kinds/workflow/verdict.ts';
import { checkArtifact } from './artifact.ts';
import { isWorkflow } from './json.ts';
import { sampleOf } from './sample.ts';
import { compileSchema } from './schema.ts';
import { parsePlan } from './workflow.ts';

const pathsOf = (messages) => messages.map((message) => message.split(': ')[0]);
const single = (fields, contract) => parsePlan(planOf(stage('s', [node('a', fields, contract)])));

test.each(['release-notes', 'code-audit'])('the example %s is read, however it was saved', (name) => {
  const text = readFileSync(`examples/${name}.workflow.json`, 'utf8');
  expect(parsePlan(text)).toMatchObject({ ok: true, warnings: [] });
  expect(parsePlan(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(parsePlan(JSON.parse(text)));
  expect(parsePlan(parsePlan(text).plan)).toEqual(parsePlan(text));
});

test('errors of shape and of the graph come together, each with its path', () => {
  const { errors } = parsePlan(
    planOf(
      stage('one', [node('a', { colour: 'red', consumes: ['b'] }), node('b', { agent: undefined }), node('A')]),
      stage('two', [node('one', { consumes: ['a', 'ghost', 'two'] }), node('x/y', {}, { outputPath: 'b.md/x' })], {
        sharedConsumes: ['a'],
      }),
    ),
  );
  expect(pathsOf(errors).sort()).toEqual([
    'stages.0.nodes.0.colour',
    'stages.0.nodes.0.consumes.0',
    'stages.0.nodes.1.agent',
    'stages.0.nodes.2.contract.outputPath',
    'stages.0.nodes.2.id',
    'stages.1.nodes.0.consumes.0',
    'stages.1.nodes.0.consumes.1',
    'stages.1.nodes.0.consumes.2',
    'stages.1.nodes.0.id',
    'stages.1.nodes.1.contract.outputPath',
    'stages.1.nodes.1.id',
  ]);
  expect(errors).toContain('stages.0.nodes.1.agent: it is required.');
});

test.each([
  '../x',
  '/x',
  'a//b',
  '.env',
  'a\\b',
  'Run.jsonl',
  'plan.json/x',
  'trail/x',
  'a.attempt-1.out',
  'GATE-s.approved',
])('the outputPath %s is refused', (outputPath) =>
  expect(pathsOf(single({}, { outputPath }).errors)).toEqual(['stages.0.nodes.0.contract.outputPath']),
);

test.each([
  [{ kind: 'checkpoint' }, {}, 'checkpoint'],
  [{ kind: 'checkpoint', checkpoint: { mode: 'llm' } }, { judge: { rubric: 'Good' } }, 'contract.judge'],
  [{ kind: 'compute', compute: { id: 'artifact.concat' }, tools: ['read'] }, {}, 'tools'],
  [{ kind: 'compute', compute: { id: 'artifact.zip' } }, {}, 'compute.id'],
  [{ compute: { id: 'artifact.concat' } }, {}, 'compute'],
  [{ inject: ['docs/../../secret'] }, {}, 'inject.0'],
  [{}, { schema: { type: 'text' } }, 'contract.schema'],
  [{}, { schema: { $ref: 'https://example.com/schema' } }, 'contract.schema'],
  [{}, { schema: { pattern: '\\Aabc' } }, 'contract.schema'],
  [{}, { schema: { $schema: 'http://json-schema.org/draft-04/schema#', exclusiveMinimum: true } }, 'contract.schema'],
  [{}, { schema: { $async: true } }, 'contract.schema'],
])('%j with the contract %j is an error of %s', (fields, contract, path) => {
  expect(pathsOf(single(fields, contract).errors)).toEqual([`stages.0.nodes.0.${path}`]);
});

test('a field that changes nothing is named in a warning', () => {
  const { warnings } = single(
    { agent: { persona: 'critic' }, tools: ['web'], taskPrompt: { template: '{{ who }}', inputs: {} } },
    { schema: { requried: ['a'] }, judge: { rubric: 'Good', threshold: 0 } },
  );
  expect(pathsOf(warnings).map((path) => path.replace('stages.0.nodes.0.', ''))).toEqual([
    'agent.persona',
    'tools',
    'contract.judge.threshold',
    'taskPrompt.template',
    'contract.schema',
  ]);
});

test('a plan past a limit, or no plan at all, is refused', () => {
  const many = Array.from({ length: 501 }, (_, i) => node(`n${i}`));
  expect(parsePlan(planOf(stage('s', many))).errors).toEqual([expect.stringContaining('500 nodes')]);
  expect(parsePlan('['.repeat(5000)).errors).toEqual([expect.stringContaining('100 levels')]);
  expect(parsePlan('{"name": }').errors).toEqual([expect.stringContaining('Line 1, column 10')]);
  expect(parsePlan(undefined).ok).toBe(false);
});

test('a workflow is told from a PRD by its content', () => {
  expect(['{"stages": []}', '{"stages": [], "userStories": []}', '- [ ] stages'].map(isWorkflow)).toEqual([
    true,
    false,
    false,
  ]);
});

test.each([
  ['Here it is:\r\n```json\r\n{"a": 1}\r\n```\r\nEnjoy [1].', '{"a": 1}'],
  ['```sh\nls\n```\n```\n[1]\n```', '[1]'],
  ['Sure: {"a": [12345678901234567890]}.', '{"a": [12345678901234567890]}'],
  ['For {name}, by [1]: {"a": 1}', '{"a": 1}'],
  ['From ["x"] I made {"a": 12345}', '{"a": 12345}'],
  ['Here: [1, {"a": 1}]', '[1, {"a": 1}]'],
  ['{"a": "```json {} ```"}', '{"a": "```json {} ```"}'],
])('the JSON is taken from %j as it was written', (reply, text) => {
  expect(checkArtifact(reply, { outputPath: 'a' }, () => [])).toEqual({ text, errors: [] });
});

test.each(['{"a": [1, 2],}', 'Here: [{"a": 1}, ', "{'a': [1]}", '```json\n{"a": [1], oops}\n```'])(
  'no part of the broken %j is taken for the whole',
  (text) => {
    expect(checkArtifact(text, { outputPath: 'a' }, () => [])).toEqual({
      text,
      errors: [expect.stringContaining('not JSON')],
    });
    expect(checkArtifact(text, { outputPath: 'a.json' }).text).toBe(text);
  },
);

test('a schema of an older draft, or with a needless escape, is enforced', () => {
  const meets = compileSchema({ $schema: 'http://json-schema.org/draft-04/schema#', pattern: '^\\d\\-\\d$' });
  expect([meets('1-2'), meets('12')]).toEqual([true, false]);
});

test('with no schema, only a fence around a .json file is taken off', () => {
  const stored = (text, outputPath) => checkArtifact(text, { outputPath }).text;
  expect(stored('```json\n[1]\n```', 'a.json')).toBe('[1]');
  expect(stored('```json\n[1]\n```', 'a.md')).toBe('```json\n[1]\n```');
  expect(stored('See the note [1].', 'a.json')).toBe('See the note [1].');
});

test.each([
  { type: 'integer', exclusiveMinimum: 3, multipleOf: 3 },
  { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
  { type: 'array', minItems: 3, uniqueItems: true, items: { type: 'string', minLength: 10 } },
  { $schema: 'http://json-schema.org/draft-07/schema#', type: 'array', items: [{ const: 1 }, { format: 'date' }] },
  { allOf: [{ required: ['a'] }, { properties: { a: { type: 'boolean' } } }], type: 'object' },
  ...['^[A-Z]{2,4}-\\d+$', '^(?:feat|fix)(\\(\\w+\\))?: .+', '^https?://[^\\s/]+\\.\\p{L}{2}$', '^#[0-9a-f]{6}$'].map(
    (pattern) => ({ type: 'string', pattern }),
  ),
  { type: 'array', minItems: 2, uniqueItems: true, items: { pattern: '^[a-z]+\\d$', minLength: 8 } },
  { type: 'object', minProperties: 2, additionalProperties: { type: 'array', contains: { const: 1 } } },
  { type: 'string', pattern: '^v\\d$', examples: ['v1'] },
  { $ref: '#/$defs/tree', $defs: { tree: { type: 'object', properties: { more: { $ref: '#/$defs/tree' } } } } },
])('the canned instance of %j meets it', (schema) => expect(compileSchema(schema)(sampleOf(schema))).toBe(true));

test.each([
  ['VERDICT: ACCEPT', { accepted: true }],
  ['It reads well.\n\n**Verdict:** `pass`', { accepted: true, reason: 'It reads well.' }],
  ['## verdict: RETURN – the dates are missing', { accepted: false, reason: 'the dates are missing' }],
  ['FAIL\nThe dates are missing.', { accepted: false, reason: 'The dates are missing.' }],
  [
    '> VERDICT: ACCEPT\nis what it claims.\nVERDICT: RETURN - it judges itself',
    { accepted: false, reason: 'it judges itself' },
  ],
  ['VERDICT: RETURN - bad', { accepted: false, reason: 'bad' }],
  ['Pass-through costs are missing.', undefined],
  ['Pass the salt, please.', undefined],
  ['VERDICT: ACCEPTABLE in parts', undefined],
])('the verdict of %j', (reply, verdict) => expect(readVerdict(reply)).toEqual(verdict));

test('a checkpoint that gives no decision continues', () => {
  expect(readCheckpointDecision('**DECISION: End** - nothing found')).toEqual({
    decision: 'end',
    reason: 'nothing found',
  });
  expect(readCheckpointDecision('End-to-end tests are green.').decision).toBe('continue');
  expect(readCheckpointDecision('Hard to say.')).toMatchObject({ decision: 'continue', parseNote: expect.any(String) });
});
