import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
// The commands in this file are only judged. None is ever run.
import { ASKING, CHANGING, edit, fetch, INSTALLING, LOOKING, read, rows } from '../../test/helpers/requests.ts';
import { judge, type PathContext, type Policy, ruleSchema } from './policy.ts';
import type { PermissionRequest } from './request.ts';

const base = realpathSync(mkdtempSync(join(tmpdir(), 'policy-')));
afterAll(() => rmSync(base, { recursive: true }));

function resolve(path: string): string {
  return path.split('/').reduce((done, name) => {
    const next = name === '..' ? dirname(done) : join(done, name);
    try {
      return realpathSync(next);
    } catch {
      return next;
    }
  }, '/');
}

function worktree(name: string): PathContext {
  const root = join(base, name);
  for (const folder of [join(root, 'src'), join(root, '.github'), join(base, 'home')])
    mkdirSync(folder, { recursive: true });
  symlinkSync(join(base, 'home'), join(root, 'out'));
  symlinkSync('.github', join(root, 'ci'));
  symlinkSync('src', join(root, '.gemini'));
  return { root, cwd: root, home: join(base, 'home'), resolve };
}

const [mine, theirs] = [worktree('one'), worktree('two')];
const DEFAULT: Policy = { mode: 'workspace', allow: [], deny: [], remembered: [], projectCommands: [], edits: true };

type Asked = string | Partial<PermissionRequest>;
function ask(asked: Asked, policy: Partial<Policy> = {}, context = mine) {
  const request = typeof asked === 'string' ? { command: asked } : asked;
  const placed = JSON.parse(JSON.stringify(request).replaceAll('ROOT', context.root));
  return judge({ kind: 'execute', title: 'A call', paths: [], ...placed }, { ...DEFAULT, ...policy }, context);
}

describe('mode workspace', () => {
  test.each([...LOOKING, ...CHANGING, ...INSTALLING])('allows %j', (asked) => {
    expect(ask(asked)).toMatchObject({ verdict: 'allow', by: 'mode' });
  });

  test.each([...ASKING, edit(), ''])('asks about %j', (asked) => {
    expect(ask(asked)).toMatchObject({ verdict: 'ask', by: 'mode' });
  });

  test("allows the project's own commands, whole or in part, and nothing tacked on", () => {
    const policy = { projectCommands: ['docker compose run test && echo ok > /tmp/done'] };
    expect(ask('docker compose run test && echo ok > /tmp/done', policy).verdict).toBe('allow');
    expect(ask('docker compose run test 2>&1 | tail', policy).verdict).toBe('allow');
    expect(ask('docker compose run test; docker rm x', policy).verdict).toBe('ask');
    expect(ask('cd .. && docker compose run test', policy).verdict).toBe('ask');
  });

  test.each<[Asked, string[]]>([
    [edit('ROOT/src/a.ts', 'ci/b.yml', '../c'), ['src/a.ts', '.github/b.yml']],
    ['cd src && echo x > a 2>/dev/null && mv b c && cp d e lib', ['src/a', 'src/c', 'src/b', 'src/lib/d', 'src/lib/e']],
    ['npm test 2>&1', []],
  ])('knows what %j writes', (asked, writes) => {
    expect(ask(asked).writes).toEqual(writes);
  });
});

describe('the other modes', () => {
  test.each([...LOOKING.slice(1), ...CHANGING, 'cd src', 'A=1'])('ask asks about %j', (asked) => {
    expect(ask(asked, { mode: 'ask', projectCommands: ['echo hi >> notes.txt'] }).verdict).toBe('ask');
  });

  test('ask allows reads', () => expect(ask(read('/etc/hosts'), { mode: 'ask' }).verdict).toBe('allow'));

  test.each(ASKING)('all allows %j', (asked) => expect(ask(asked, { mode: 'all' }).verdict).toBe('allow'));
});

describe('a role that does not edit', () => {
  test.each(LOOKING)('may do %j', (asked) => expect(ask(asked, { edits: false }).verdict).toBe('allow'));

  test.each(CHANGING)('is denied %j, whatever else allows it', (asked) => {
    expect(ask(asked, { edits: false, mode: 'all', allow: ['*', 'edit:**'] })).toMatchObject({
      verdict: 'deny',
      by: 'role',
    });
  });

  test('may run checks that write', () => {
    expect(ask('rm -rf dist && make | tail', { edits: false, projectCommands: ['rm -rf dist'] }).verdict).toBe('allow');
  });
});

describe('deny rules', () => {
  const pushes = rows(String.raw`
    git push
    ls && git  "pu"sh origin main
    echo $(git push) | cat
    echo ${'`git push`'}
    cat <(git push)
    X=$(git push)
    if true; then (git push &); fi
    f() { git push; }; f
    sh -c 'cd src; bash -lc "git push"'
    bash <<EOF⏎git push⏎EOF
    eval git push
    trap 'git push' EXIT
    env -i A=1 timeout 5 nice -n 3 command git push
    echo origin | xargs -n1 git push
    find . -exec git push \;
    npx -c 'git push'
    sudo -u me git push
    watch -n1 git push
    ssh host 'git push'
    git -C src -c a.b=c --no-pager push
    git -c alias.p=push p
    git submodule foreach git push
    /usr/bin/git push
    \git push
    G="git push"; $G
    git {push,origin}`);

  test.each<[string, Asked]>([
    ...pushes.map((command): [string, Asked] => ['git push', command]),
    ['Bash(git push:*)', 'git push origin'],
    ['git push --force', 'git push origin main -f'],
    ['rm -rf', 'rm -f -R build'],
    ['rm -rf /', 'rm -fr a /'],
    ['npm publish', 'npm --prefix src publish'],
    ['npm run *', 'npm run build'],
    ['npx', 'npx vitest'],
    ['wrangler deploy', 'npx -y wrangler@3 deploy'],
    ['pip install', 'python3 -m pip install x'],
    ['edit:.github/**', edit('ci/workflows/a.yml')],
    ['Edit(/.github/**)', 'cd src && echo x > ../.GitHub/a'],
    ['edit:.github/**', 'rm -rf .github'],
    ['edit:src/gen/**', 'rm -rf src'],
    ['edit:src/gen/**', 'sed -i s/a/b/ src/*/a.ts'],
    ['edit:*.lock', 'git rm src/yarn.lock'],
    ['edit:~/.ssh', edit('out/.ssh/config')],
    ['read:**/.env', read('ROOT/.env')],
    ['read:**/.env', read('/elsewhere/.env')],
    ['read:.env', 'cat src/.env | head'],
    ['Read(./.env)', 'wc < .env'],
    ['read:.env', 'cat .en*'],
    ['read:~/.ssh/**', 'cp $HOME/.ssh/id_rsa .'],
    ['fetch:example.com', fetch('https://user@API.example.com:8443/a')],
    ['WebFetch(domain:example.com)', 'curl -s example.com/a'],
    ['mcp__db', { kind: 'other', title: 'mcp__db__drop' }],
  ])('%s wins over everything for %j', (rule, asked) => {
    expect(ruleSchema.safeParse(rule).success).toBe(true);
    const projectCommands = typeof asked === 'string' ? [asked] : [];
    const policy = { mode: 'all' as const, deny: [rule], allow: [rule, '*'], remembered: [rule], projectCommands };
    expect(ask(asked, policy)).toMatchObject({ verdict: 'deny', by: 'deny-rule' });
  });

  test.each<[string, Asked]>([
    ['git push', 'git add push && git commit -m "git push" && echo git push'],
    ['git push', 'git commit -m "$(cat message)"'],
    ['git push --force', 'git push --force-with-lease'],
    ['rm -rf', 'rm -f a'],
    ['edit:.github/**', 'cat .github/a > b; rm -rf src/*'],
    ['read:.env', 'echo .env >> .gitignore; grep .env .gitignore; cat .env.example src/*'],
    ['fetch:example.com', fetch('https://notexample.com/example.com')],
  ])('%s leaves %j alone', (rule, asked) => {
    expect(ask(asked, { mode: 'all', deny: [rule] }).verdict).toBe('allow');
  });

  test.each(['git $VERB', '$(echo git) push', 'echo git push | sh', 'echo push | xargs git', 'git status "'])(
    'a person decides when %j could hide one',
    (command) => {
      expect(ask(command, { mode: 'all', deny: ['git push'], allow: ['*'] })).toMatchObject({
        verdict: 'ask',
        remember: [],
      });
    },
  );
});

describe('allow rules', () => {
  test.each<[string, Asked, string]>([
    ['docker compose', 'docker compose up -d | tail', 'allow'],
    ['docker compose', 'docker compose up && docker rm x', 'ask'],
    ['docker compose', 'docker compose logs > ../log', 'ask'],
    ['docker compose', '/tmp/docker compose up', 'ask'],
    ['docker compose', 'sudo docker compose up', 'ask'],
    ['sudo apt install', 'sudo apt install jq', 'allow'],
    ['npx prisma', 'npx prisma generate', 'allow'],
    ['timeout', 'timeout 5 docker ps', 'ask'],
    ['npm run *', 'npm run deploy', 'allow'],
    ['Bash(docker ps)', 'docker ps -a', 'ask'],
    ['rm', 'rm -rf ~', 'ask'],
    ['rm -rf ~/cache', 'rm -rf ~/cache', 'allow'],
    ['edit:~/notes/**', 'echo x > ~/notes/a', 'allow'],
    ['edit:~/notes/**', edit('~/notes/../a'), 'ask'],
    ['edit:**', edit('../a'), 'ask'],
    ['edit:**', edit('.git/config'), 'ask'],
    ['fetch:example.com', fetch('https://docs.example.com/a'), 'allow'],
    ['fetch:example.com', fetch('https://example.com@other.test/'), 'ask'],
    ['fetch:example.com/docs', fetch('https://example.com/docs/../admin'), 'ask'],
  ])('%s and %j: %s', (rule, asked, verdict) => {
    expect(ask(asked, { allow: [rule] })).toMatchObject({ verdict, by: verdict === 'allow' ? 'allow-rule' : 'mode' });
  });

  test.each(['', ' ', 'edit:', 'Bash()', 'Frobnicate(x)', 'edti:src', 'curl * | sh', 'a'.repeat(3000)])(
    'the schema refuses case %#',
    (rule) => expect(ruleSchema.safeParse(rule).success).toBe(false),
  );
});

describe('always allow', () => {
  const cases = [
    ...ASKING.map((asked) => ['workspace', asked] as const),
    ...CHANGING.map((asked) => ['ask', asked] as const),
  ];
  const elsewhere = /\.\.\/two|ROOT-other/;

  test.each(cases)('in mode %s answers %j for every agent', (mode, asked) => {
    const { remember } = ask(asked, { mode });
    for (const rule of remember) expect(ruleSchema.safeParse(rule).success).toBe(true);
    const context = elsewhere.test(JSON.stringify(asked)) ? mine : theirs;
    expect(ask(asked, { mode, remembered: remember }, context)).toMatchObject({ verdict: 'allow', by: 'remembered' });
  });

  test.each<[Asked, Asked]>([
    ['git push origin fix', 'git push origin fix --force'],
    ['git push origin fix', 'cd .. && git push origin fix'],
    ['cp a ~', edit('~/.bashrc')],
    ['docker rm "*"', 'docker rm db'],
    [edit('~/a'), edit('~/b')],
    ["python3 <<< 'import shutil'", "python3 <<< 'import subprocess'"],
  ])('for %j does not stretch to %j', (first, second) => {
    expect(ask(second, { remembered: ask(first).remember }).verdict).toBe('ask');
  });
});

describe('odd input', () => {
  test.each([
    `echo ${'a'.repeat(1_100_000)}`,
    `${'$('.repeat(5000)}ls${')'.repeat(5000)}`,
    `${'while true; do '.repeat(40)}ls${'; done'.repeat(40)}`,
    `${'env '.repeat(5000)}ls`,
    `${'eval '.repeat(5000)}ls`,
    'ls;'.repeat(100_000),
    `touch ${'a '.repeat(200_000)}`,
    `touch ${'{a,b}'.repeat(100)}`,
    `A=aaaaaaaa; ${'A=$A$A$A$A; '.repeat(100)} touch $A`,
    `touch ${'a/'.repeat(200_000)}`,
  ])('case %# goes to a person', (command) => expect(ask(command).verdict).toBe('ask'));

  test('a large file can be written with a here-document', () => {
    expect(ask(`cat > a.txt <<'EOF'\n${'some text\n'.repeat(50_000)}EOF`).verdict).toBe('allow');
  });

  test('any jumble gets a verdict, and rules that hold', () => {
    const pieces =
      `git push rm cd .. ~ sh -c " ' $( ) \` ; && | > < <<E E { } * \\ $X X= env find -exec -- é [ ] #`.split(' ');
    const jumble = fc.array(fc.constantFrom(...pieces, ' ', ' ', ' ', ' ', '\n', '\0'), { maxLength: 20 });
    const holds = fc.property(jumble, (parts) => {
      const command = parts.join('');
      ask(command, { deny: ['git push', 'read:.env', 'edit:src/**', 'fetch:a.test'] });
      const { remember } = ask(command);
      if (remember.length > 0) expect(ask(command, { remembered: remember }).verdict).toBe('allow');
    });
    fc.assert(holds, { seed: 1, numRuns: 3000 });
  });
});

describe("the agent CLIs' settings", () => {
  const settings = edit('.claude/settings.local.json');

  test.each([
    settings,
    edit('packages/app/OpenCode.json'),
    edit('ci/hooks/allow.json'),
    edit('.gemini/settings.json'),
    'echo {} > .mcp.json',
    'mv draft .codex',
    'rm -r .opencode',
  ])('%j needs a person, in mode all too if there is a deny rule to get around', (asked) => {
    expect(ask(asked)).toMatchObject({ verdict: 'ask', why: expect.stringContaining("CLI's settings") });
    expect(ask(asked, { allow: ['edit:**', 'mv', 'rm'] }).verdict).toBe('ask');
    expect(ask(asked, { mode: 'all', deny: ['git push'] }).verdict).toBe('ask');
    expect(ask(asked, { mode: 'all' }).verdict).toBe('allow');
  });

  test('a rule that names them allows a change, as does the one that is remembered', () => {
    expect(ask(settings, { allow: ['edit:.claude/**'] }).verdict).toBe('allow');
    expect(ask(settings, { remembered: ask(settings).remember }, theirs).verdict).toBe('allow');
  });

  test.each(['cat .claude/settings.json', edit('CLAUDE.md'), edit('.claude-plugin/plugin.json')])(
    'allows %j',
    (asked) => {
      expect(ask(asked).verdict).toBe('allow');
    },
  );
});
