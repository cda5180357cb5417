import { expect, test } from 'vitest';
import { configSchema } from '../config/schema.ts';
import { ineffectiveSettings } from './ineffective-settings.ts';

const found = (config, roles = []) =>
  ineffectiveSettings(configSchema.parse(config), roles, { HOME: '/' }).map(({ message }) => message);

test('only values that have no effect are named', () => {
  expect(
    found({ sandbox: { write: ['~'] }, models: { defaults: { lead: ['claude:opus:high', 'opus:low'] } } }),
  ).toEqual([]);
  expect(
    found({ sandbox: { write: ['~/no-such-folder'] }, models: { defaults: { lead: [':::', 'nope:x:high'] } } }),
  ).toEqual([
    '~/no-such-folder does not exist, so it has no effect.',
    '":::" names no model, so it is passed over.',
    '"nope" is no provider, so this counts only where a model is named "nope:x".',
  ]);
});

test("a command that holds its arguments, and a role's model of no provider, are named", () => {
  const providers = { mine: { command: 'node agent.js' }, good: { command: process.execPath } };
  expect(found({ providers }, [{ id: 'poet', defaultModel: 'nope:x' }])).toEqual([
    'There is no program "node agent.js". Give its arguments apart from the command.',
    expect.stringContaining('"nope" is no provider'),
  ]);
});

test("a mistyped effort and warnings in the wrong order are named, but a model's tag is not", () => {
  const lead = ['claude:opus:hihg', 'opencode:ollama/llama3:8b', 'opencode:ollama/llama3:latest:high'];
  expect(found({ models: { defaults: { lead } }, budget: { thresholds: { warning: 0.99 } } })).toEqual([
    'It is below the first warning, so it comes before that.',
    expect.stringMatching(/^"hihg" is no effort .* named "opus:hihg"/),
  ]);
});

test('several rules or models that are written as one are named', () => {
  const deny = ['git push, git tag', 'edit:{a,b}.env', 'git commit -m "a, b"'];
  expect(found({ permissions: { deny } }, [{ id: 'poet', defaultModel: 'opus, haiku' }])).toEqual([
    '"git push, git tag" is read as one rule, with its commas. Write each rule on a line of its own.',
    '"opus, haiku" is read as one model, with its commas.',
  ]);
});
