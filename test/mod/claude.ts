import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, realpathSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { put } from '../helpers/crew.ts';

export const ROOT = join(import.meta.dirname, '../..');
/** The provider tests' lockfile pins it: their adapter for Claude brings the whole of Claude Code. */
export const CLAUDE = join(
  ROOT,
  `test/providers/node_modules/@anthropic-ai/claude-agent-sdk-linux-${process.arch}/claude`,
);
const KEY = 'dummy-key';

/** An empty home, a project and a copy of the marketplace, since Claude Code writes beside a mod that it loads. */
export function scratch(modelUrl = 'http://127.0.0.1:9') {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'mod-')));
  const [cwd, home, market] = ['shop', 'home', 'market'].map((name) => join(dir, name));
  for (const part of ['mod', '.claude-plugin']) cpSync(join(ROOT, part), join(market, part), { recursive: true });
  put(cwd, 'cart.js', 'export const total = 0;\n');
  const trust = { customApiKeyResponses: { approved: [KEY] }, projects: { [cwd]: { hasTrustDialogAccepted: true } } };
  put(home, '.claude.json', JSON.stringify({ hasCompletedOnboarding: true, theme: 'dark', ...trust }));
  put(home, '.claude/settings.json', JSON.stringify({ permissions: { deny: ['Bash(rm:*)'], allow: ['Edit'] } }));
  const env = {
    ...{ PATH: process.env.PATH, HOME: home, TMPDIR: dir, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: modelUrl },
    ...{ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' },
    CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false',
  };
  async function run(command, ...args) {
    const running = promisify(execFile)(command, args, { cwd, env });
    running.child.stdin.end();
    const { stdout, stderr } = await running.catch((error) => Promise.reject(new Error(error.message + error.stdout)));
    return stdout + stderr;
  }
  const mod = join(market, 'mod');
  return {
    ...{ cwd, env, market, mod },
    claude: (...args) => run(CLAUDE, ...args),
    /** Needs the declarations that an interactive session has written. */
    typecheck() {
      symlinkSync(join(ROOT, 'src'), join(market, 'src'));
      symlinkSync(join(ROOT, 'node_modules'), join(market, 'node_modules'));
      return run(process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), '-p', mod);
    },
  };
}
