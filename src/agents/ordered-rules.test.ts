import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PRESETS } from '../config/presets.ts';
import { Processes } from '../processes/processes.ts';
import { providerFrom } from '../protocol/provider.ts';
import { tightenedRules, withTightenedRules } from './ordered-rules.ts';

const bashRules = (config: object, agent = 'build') =>
  Object.entries(tightenedRules(config, { bash: 'ask' }).agent[agent].permission['bas?']).map((rule) => rule.join(' '));

test.for([
  [{}, ['* ask']],
  [{ permission: { '*': 'deny' } }, ['* deny']],
  [{ permission: { '*': 'deny', bash: { ls: 'allow' }, edit: 'allow' } }, ['* deny', 'ls ask']],
  [{ permission: { bash: { rm: 'deny' } }, agent: { build: { permission: { bash: 'allow' } } } }, ['rm deny', '* ask']],
])('the rules of %j keep their order, and allow nothing', ([config, expected]) => {
  expect(bashRules(config)).toEqual(expected);
});

test("the user's default agent is tightened, whatever its name", () => {
  expect(bashRules({ default_agent: 'mine', permission: { bash: { rm: 'deny' } } }, 'mine')).toEqual([
    '* ask',
    'rm deny',
  ]);
});

function tightenedWith(script: string) {
  const cwd = mkdtempSync(join(tmpdir(), 'rules-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const provider = providerFrom('opencode', { command: '/bin/sh', args: ['-c', script, 'acp'] }, PRESETS);
  const processes = new Processes(join(cwd, 'processes'));
  return withTightenedRules({ provider, cwd, env: {} }, provider.orderedRules, processes, new AbortController().signal);
}

test("a plugin's lines around the configuration are skipped", async () => {
  const { jsonEnv } = await tightenedWith(`printf 'loaded\n{\n  "permission": {"edit": "deny"}\n}\nbye\n'`);
  expect(jsonEnv.OPENCODE_CONFIG_CONTENT.agent.build.permission['edi?']).toEqual({ '*': 'deny' });
});

test('an agent whose rules can not be read does not start', async () => {
  await expect(tightenedWith('echo Bad config >&2; exit 1')).rejects.toThrow(
    /OpenCode did not show its permission rules.*exited with 1.*Bad config/,
  );
});
