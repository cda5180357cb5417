import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { describe, expect, test } from 'vitest';
// The commands in this file are only judged. None is ever run.
import { EVERYDAY, FAR_REACHING } from '../../test/helpers/everyday-commands.ts';
import { CHANGING, edit, fetch, INSTALLING, LOOKING } from '../../test/helpers/requests.ts';
import type { Coverage } from '../core/base/sandbox.ts';
import { judge, type PathContext, type Policy } from './policy.ts';

const ROOT = '/home/me/state/worktrees/run/a';
const TOOLS = '/home/me/state/data/run/a/tools';
const isIn = (path: string, ...folders: string[]) => folders.some((folder) => `${path}/`.startsWith(`${folder}/`));

function sandboxed(elsewhere: Coverage, pythonEnvironment?: string): PathContext {
  function coverageOf(path: string): Coverage {
    if (isIn(path, ROOT, TOOLS, '/tmp')) return 'scratch';
    return isIn(path, '/home/me/state', '/home/me/shop', '/home/me/.gitconfig') ? 'refused' : elsewhere;
  }
  const exists = (path: string) => /^\/(?:|home|tmp|usr|etc|opt|var|dev)$/.test(path);
  return { ...UNCONFINED, sandbox: { coverageOf, exists, pythonEnvironment } };
}

const UNCONFINED: PathContext = { root: ROOT, cwd: ROOT, home: '/home/me', resolve: (path) => posix.resolve(path) };
const PROTECT = sandboxed('unprotected', `${TOOLS}/venv`);
const STRICT = sandboxed('refused', `${TOOLS}/venv`);
const DEFAULT: Policy = { mode: 'workspace', allow: [], deny: [], remembered: [], projectCommands: [], edits: true };

function ask(asked: string | object, policy: Partial<Policy> = {}, context = PROTECT) {
  const request = typeof asked === 'string' ? { command: asked.replaceAll('ROOT', ROOT) } : asked;
  return judge({ kind: 'execute', title: 'A call', paths: [], ...request }, { ...DEFAULT, ...policy }, context);
}

const deniedUnattended = (context: PathContext) =>
  EVERYDAY.filter((command) => ask(command, {}, context).verdict !== 'allow');

describe('everyday commands', () => {
  test.for([PROTECT, STRICT])('fewer than 1 in 20 are denied when nobody attends (%#)', (context) => {
    expect(EVERYDAY.length).toBeGreaterThanOrEqual(120);
    expect(deniedUnattended(context).length).toBeLessThan(EVERYDAY.length / 20);
    expect(deniedUnattended(context)).toEqual([
      'pkill -f "node server.js"',
      'lsof -ti:3000 | xargs kill',
      'git fetch origin',
      'docker compose up -d db',
    ]);
  });

  test('the manual gives the figures', () => {
    const manual = readFileSync(new URL('../../docs/permissions.md', import.meta.url), 'utf8').replace(/\s+/g, ' ');
    const [inside, outside] = [PROTECT, UNCONFINED].map((context) => deniedUnattended(context).length);
    expect(manual).toContain(
      `Of ${EVERYDAY.length} everyday commands, ${inside} are denied with the sandbox and ${outside} without`,
    );
  });

  test.each([
    ...LOOKING,
    ...CHANGING,
    ...INSTALLING,
    edit('/tmp/notes.md'),
    'cd src; touch ../a',
    'echo > /dev/tcp/localhost/3000',
    'node -e "fs.writeFileSync(\'a\', String(~1 / 2))" // done',
  ])('%j is allowed', (asked) => expect(ask(asked).verdict).toBe('allow'));
});

describe('what goes past the sandbox', () => {
  test.each([...FAR_REACHING, edit('~/.bashrc'), fetch('https://example.com'), 'echo "unclosed'])(
    '%j is asked about, and a remembered answer holds',
    (asked) => {
      const { verdict, remember } = ask(asked);
      expect(verdict).toBe('ask');
      expect(ask(asked, { remembered: remember }).verdict).toBe('allow');
    },
  );

  test('what is too long to read, or names no file, is asked about', () => {
    expect(ask(edit()).verdict).toBe('ask');
    expect(ask(`mytool "${"run('ls');".repeat(3000)}"`).why).toContain('too long');
    expect(ask(`${'ls;'.repeat(2000)} git push`).verdict).toBe('ask');
    expect(ask(`${'env '.repeat(20)} git push`).verdict).toBe('ask');
  });

  test.each([undefined, '/home/me/venv'])('pip is asked about where the Python environment is %s', (environment) => {
    expect(ask('pip install requests', {}, sandboxed('unprotected', environment)).verdict).toBe('ask');
  });

  test('an allow rule needs to cover only the part that goes past it', () => {
    expect(ask('for b in $(ls); do mytool $b && git push; done', { allow: ['git push'] }).by).toBe('allow-rule');
  });
});

describe('a write that the sandbox will refuse', () => {
  test.each<[string | object, PathContext]>([
    [edit('/home/me/shop/README.md'), PROTECT],
    ['echo x > ../b/file', PROTECT],
    ['cd ~/shop && git commit -am x', PROTECT],
    ['for f in a b; do cp $f ~/shop/; done', PROTECT],
    ['echo x >> ~/.bashrc', STRICT],
  ])('%j is denied at once, with the key that allows it', (asked, context) => {
    for (const mode of ['workspace', 'ask'] as const) {
      expect(ask(asked, { mode, allow: ['*', 'edit:/**'] }, context)).toMatchObject({
        verdict: 'deny',
        by: 'sandbox',
        why: expect.stringMatching(/The sandbox refuses.*sandbox\.write/),
      });
    }
  });

  test('reading there is allowed', () => {
    expect(ask('cp ~/shop/a . && git -C ~/shop log').verdict).toBe('allow');
  });
});

describe('what keeps its meaning', () => {
  test.each<Partial<Policy>>([{ mode: 'ask' }, { mode: 'all' }, { edits: false }, { sharesFolder: true }])(
    'with %j every everyday command is judged as without a sandbox',
    (policy) => {
      const judged = (context: PathContext) => EVERYDAY.map((command) => ask(command, policy, context));
      expect(judged(PROTECT)).toEqual(judged(UNCONFINED));
    },
  );

  test.each([
    ['git stash', 'for i in 1 2; do git stash; done', 'deny'],
    ['edit:/tmp/**', 'ls > /tmp/a', 'deny'],
    ['git tag', '$TOOL tag v1', 'ask'],
    ['git tag', `python -c "import os; os.system('git tag v1')"`, 'ask'],
    ['edit:*.lock', 'ls | xargs rm', 'ask'],
    ['edit:*.lock', `python -c "open('uv.lock', 'w')"`, 'ask'],
    ['read:.env', `node -e "fs.copyFileSync('.env', 'a')"`, 'ask'],
    ['edit:*.lock', `python -c "open('a.txt', 'w')"`, 'allow'],
  ])('the deny rule %s and %j: %s', (rule, command, verdict) => {
    expect(ask(command, { deny: [rule] }).verdict).toBe(verdict);
  });
});
