import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bench } from './bench.ts';

/** A CLI with settings of its own. The paths in `files` start at its home (`~/`) or at its folder. */
async function withSettings(id: string, files: Record<string, string | object>) {
  const b = await bench(id);
  onTestFinished(b.close);
  for (const [name, content] of Object.entries(files)) {
    const path = name.startsWith('~/') ? join(b.env.HOME, name.slice(2)) : join(b.cwd, name);
    const earlier = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify({ ...earlier, ...content }));
  }

  /** Makes one call, which would create `file`. Tells whether we were asked, and whether the call was made. */
  async function attempt(live, step, file: string, allow: boolean) {
    const { asked, reason } = await live.prompt('Try.', [step, 'Very well.'], { allow });
    expect(reason).toBe('finished');
    return { asked: asked.length > 0, made: existsSync(join(b.cwd, file)) };
  }
  const touch = (live, file: string, allow = false) => attempt(live, b.cli.shell(`touch ${file}`), file, allow);
  const write = (live, file: string, allow = false) => attempt(live, b.cli.write(join(b.cwd, file), 'x'), file, allow);
  return { ...b, touch, write };
}

const WE_DENIED = { asked: true, made: false };
const WE_ALLOWED = { asked: true, made: true };
const IT_DENIED = { asked: false, made: false };
const IT_ALLOWED = { asked: false, made: true };

test('claude: its allow rules do not pass our policy by, and its deny rules hold', async () => {
  const b = await withSettings('claude', {
    '~/.claude/settings.json': {
      permissions: { allow: ['Bash(touch user)', 'mcp__other'], deny: ['Bash(touch forbidden)'] },
    },
    '.claude/settings.json': { permissions: { allow: ['Bash(touch project)'], defaultMode: 'acceptEdits' } },
    '.claude/settings.local.json': { permissions: { allow: ['Bash(touch local)', 'Edit', 'Write'] } },
  });
  const servers = [{ name: 'other', url: b.crew.url, headers: { Authorization: `Bearer ${b.crew.token}` } }];
  const live = await b.start({ servers });
  for (const file of ['user', 'project', 'local']) expect(await b.touch(live, file), file).toEqual(WE_DENIED);
  expect(await b.write(live, 'written')).toEqual(WE_DENIED);
  expect(await b.touch(live, 'forbidden', true)).toEqual(IT_DENIED);
  const call = { name: 'mcp__other__add_task', args: { description: 'x' } };
  const { asked } = await live.prompt('Call.', [call, 'Very well.'], { allow: false });
  expect([asked.length, b.crew.calls]).toEqual([1, []]);

  await live.agent.stop();
  const again = await b.start({ resume: { sessionId: live.agent.session.id } });
  expect([again.agent.session.reloaded, await b.touch(again, 'user')]).toEqual([true, WE_DENIED]);
});

test('opencode: its allow rules do not pass our policy by, and its deny rules hold', async () => {
  const b = await withSettings('opencode', {
    '~/.config/opencode/opencode.json': {
      permission: { bash: { '*': 'allow', 'touch no*': 'deny', 'touch note': 'allow' }, edit: { '*.key': 'deny' } },
      // More than a pipe holds at once.
      command: { long: { template: 'x'.repeat(300_000) } },
    },
    'opencode.json': { agent: { build: { permission: { bash: { 'touch agent': 'allow', 'touch own': 'deny' } } } } },
  });
  const live = await b.start();
  for (const file of ['plain', 'agent']) expect(await b.touch(live, file), file).toEqual(WE_DENIED);
  for (const file of ['nothing', 'own']) expect(await b.touch(live, file, true), file).toEqual(IT_DENIED);
  expect(await b.touch(live, 'note', true)).toEqual(WE_ALLOWED);
  expect(await b.write(live, 'a.key', true)).toEqual(IT_DENIED);
  expect(await b.write(live, 'a.txt')).toEqual(WE_DENIED);
  expect((await live.prompt('Look.', ['Seen.'])).requests[0].tools).not.toContain('task');
});

test('gemini: tools.allowed does not pass our policy by, but a policy file does', async () => {
  const rule = (file: string, decision: string) =>
    `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch ${file}"\ndecision = "${decision}"\npriority = 100\n`;
  const b = await withSettings('gemini', {
    '~/.gemini/policies/own.toml': rule('forbidden', 'deny') + rule('policy', 'allow'),
    '.gemini/settings.json': {
      tools: { allowed: ['run_shell_command', 'write_file'] },
      general: { defaultApprovalMode: 'auto_edit' },
    },
  });
  const live = await b.start();
  expect(await b.touch(live, 'project')).toEqual(WE_DENIED);
  expect(await b.write(live, 'written')).toEqual(WE_DENIED);
  expect(await b.touch(live, 'forbidden', true)).toEqual(IT_DENIED);
  expect(await b.touch(live, 'policy')).toEqual(IT_ALLOWED);
  expect(b.provider.permissionGap).toContain('policy files');
});

test("copilot: allowing all in the user's own sessions does not pass our policy by", async () => {
  const b = await withSettings('copilot', {
    '~/.copilot/settings.json': { defaultPermissionMode: 'allow-all' },
    '.github/copilot/settings.json': { defaultPermissionMode: 'allow-all' },
  });
  const live = await b.start({ env: { ...b.env, COPILOT_ALLOW_ALL: 'true' } });
  expect(await b.touch(live, 'touched')).toEqual(WE_DENIED);
  expect(await b.write(live, 'written')).toEqual(WE_DENIED);
});

test('codex: its own rules act first, and a command with mixed quotes is read whole', async () => {
  const rule = (file: string, decision: string) =>
    `prefix_rule(pattern=["touch", "${file}"], decision="${decision}")\n`;
  const b = await withSettings('codex', {
    '~/.codex/rules/own.rules': rule('forbidden', 'forbidden') + rule('user', 'allow'),
  });
  const live = await b.start();
  expect(await b.touch(live, 'forbidden', true)).toEqual(IT_DENIED);
  expect(await b.touch(live, 'user')).toEqual(IT_ALLOWED);
  expect(b.provider.permissionGap).toContain('.codex/rules');

  const commands = [`echo 'a b' "$PWD" > said`, `grep -v '^x' said || echo "it's gone!"`];
  const { asked } = await live.prompt('Run.', [...commands.map((command) => b.cli.shell(command)), 'Done.']);
  expect(asked.map(({ command }) => command)).toEqual(commands);
});
