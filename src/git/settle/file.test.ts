import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Git, userEnv } from '../git.ts';
import { settleFile } from './file.ts';
import { Doubt } from './sides.ts';

const git = new Git(mkdtempSync(join(tmpdir(), 'flightdeck-test-')), userEnv());
beforeAll(() => git.run(['init', '-q']));
afterAll(() => rmSync(git.cwd, { recursive: true }));

/** Both sides put their text where the file has a `§`. */
const at = (path, file, landed, task, merged = landed + task) => [
  path,
  ...['', landed, task, merged].map((text) => file.replace('§', () => text)),
];
const settle = async ([path, base, landed, task]) => (await settleFile(git, path, { base, landed, task })).text;

const fn = (name, body = 'return null;') => `\nfunction ${name}() {\n  ${body}\n}\n`;
const documented = (name) => `/**\n * Does ${name}.\n */\nfunction ${name}() {\n}\n\n`;
const decorated = (name) => `@slow\ndef test_${name}():\n    assert ok\n\n\n`;
const dependency = (name, version = 1) =>
  `  <dependency>\n    <artifactId>${name}</artifactId>\n    <version>${version}</version>\n  </dependency>\n`;
const POM = `<dependencies>\n§${dependency('z')}</dependencies>\n`;
const LOG = '# Changes\n\n## Unreleased\n\n§## 1.0\n\n- First.\n';

const SETTLED = {
  exports: at('index.js', "export * from './z.js';\n§", "export * from './b.js';\n", "export * from './a.js';\n"),
  'functions that end alike': at('a.js', `${fn('old')}§`, fn('a'), fn('b')),
  'functions whose comments start alike': at('a.js', `§${documented('old')}`, documented('a'), documented('b')),
  'tests with the same decorator': at('a.py', `import x\n\n§${decorated('old')}`, decorated('a'), decorated('b')),
  'tests in a group': at(
    'a.test.js',
    "describe('x', () => {\n  it('old', () => {\n  });\n§});\n",
    "  it('a', () => {\n  });\n",
    "  it('b', () => {\n  });\n",
  ),
  'imports that bind no name': at('a.js', '§x();\n', "import './a.css';\n", "import './b.css';\n"),
  'functions with lifetimes': at('a.rs', 'use x;\n§', "fn a<'a>(x: &'a str) {\n}\n", "fn b<'a>(x: &'a str) {\n}\n"),
  'XML elements': at('pom.xml', POM, dependency('a'), dependency('b')),
  'an import of both sides': at(
    'a.py',
    '§x = 1\n',
    'import a\nimport os\n',
    'import b\nimport os\n',
    'import a\nimport os\nimport b\n',
  ),
  'a function of both sides': at('a.js', `x();\n§`, fn('a'), fn('a') + fn('b'), fn('a') + fn('b')),
  'entries under the same new heading': at(
    'CHANGELOG.md',
    LOG,
    '### Fixed\n\n- A.\n\n',
    '### Fixed\n\n- B.\n\n',
    '### Fixed\n\n- A.\n- B.\n\n',
  ),
  'entries with an open bracket': at('NEWS', '- Old.\n§', '- A :)\n', "- B's (\n"),
  'the longest line': at('a.md', '- Old.\n§', `${'a'.repeat(2000)}\n`, '- B.\n'),
  CRLF: at('a.md', '- Old.\r\n§', '- A.\r\n', '- B.\r\n'),
  'no last line break': at('a.md', '- Old.§', '\n- A.', '\n- B.'),
  'CRLF and no last line break': at('a.md', '- Old.§', '\r\n- A.', '\r\n- B.'),
  'a last line break that one side adds': ['a.md', '- Old.', '- Old.\n- A.\n', '- Old.\n- B.', '- Old.\n- A.\n- B.\n'],
  'a byte order mark': at('a.js', '\xef\xbb\xbf§x();\n', "import a from 'a';\n", "import b from 'b';\n"),
  'bytes that are not UTF-8': at('a.md', '- Caf\xe9\n§', '- \xff\xa0\n', '- \x85\xfe\n'),
  'text that looks like markers': at(
    'a.md',
    '<<<<<<< a\n=======\n>>>>>>> b\n\n§',
    'Changes\n=======\n\n',
    'Licence\n=======\n\n',
  ),
  'last keys in JSON': at('a.json', '{\n\t"z": 1.0§\n}\n', ',\n\t"b": [1,2]', ',\n\t"a": 1e3'),
  'sorted keys in JSON': at('a.json', '{ "a": 1§ }', ', "c": 3', ', "b": 2', ', "b": 2, "c": 3'),
  'an empty object in JSON': at(
    'a.json',
    '{"d": {§}}',
    '\r\n  "a": 1\r\n',
    '\r\n  "b": 2\r\n',
    '\r\n  "a": 1,\r\n  "b": 2\r\n',
  ),
  'an object that both add': at('a.json', '{"a":1§}', ',"d":{"x":1}', ',"d":{"y":2}', ',"d":{"x":1,"y":2}'),
  'a list in JSON': at('a.json', '{"files": [§"z"]}', '"b", ', '"a", '),
  'comments in JSON': at('a.json', '{\n  "z": 1, // Z\n§}', '  // B\n  "b": 1,\n', '  "a": 1, // A\n'),
  'a change beside a removal in JSON': [
    'a.json',
    '{"a":1,"b":1,"c":1}',
    '{"a":2,"b":1,"c":1}',
    '{"a":1,"b":1}',
    '{"a":2,"b":1}',
  ],
  'keys in YAML': at('a.yml', 'env:\n  z: 1 # Z\n§', '  b: 1\n', '  a: 1\n'),
  'a map that both add in YAML': at('a.yml', 'z: 1\n§', 'env:\n  a: 1\n', 'env:\n  b: 1\n', 'env:\n  a: 1\n  b: 1\n'),
  'neighbouring keys in TOML': ['a.toml', 'a = 1\nb = 1\n', 'a = 2\nb = 1\n', 'a = 1\nb = 2\n', 'a = 2\nb = 2\n'],
  'repeated tables in TOML': at('a.toml', 'z = 1\n§', '[t]\na = 1\n', '[t]\nb = 1\n', '[t]\na = 1\nb = 1\n'),
  'a list of tables in TOML': at('a.toml', '[[bin]]\nname = "z"\n§', '[[bin]]\nname = "a"\n', '[[bin]]\nname = "b"\n'),
};

test.for(Object.keys(SETTLED))('settles %s', async (name) => {
  expect(await settle(SETTLED[name])).toBe(SETTLED[name][4]);
});

const IN_DOUBT = {
  'two changes of a line': ['a.txt', 'a\n', 'b\n', 'c\n'],
  'an addition beside a change': ['a.js', 'a();\n', 'b();\n', 'a();\nc();\n'],
  'one function twice': at('a.js', 'x();\n§', fn('a', 'one();'), fn('a', 'two();')),
  'one method twice': at(
    'A.java',
    'class A {\n§}\n',
    '  int a() {\n    one();\n  }\n',
    '  int a() {\n    two();\n  }\n',
  ),
  'one test twice': at('a.js', 'x();\n§', "test('a', one);\n", "test('a', two);\n"),
  'one route twice': at('a.js', 'x();\n§', "app.get('/a', one);\n", "app.get('/a', two);\n"),
  'YAML that holds itself': at('a.yaml', 'z: &z\n  - *z\n§', '  - a\n', '  - b\n'),
  'one constant twice': at('a.py', 'import x\n§', 'LIMIT = 1\n', 'LIMIT = 2\n'),
  'one name from two modules': at(
    'a.js',
    '§x();\n',
    "import { a, b } from 'one';\n",
    "import { c as b } from 'two';\n",
  ),
  'one name that is also defined further down': [
    'a.py',
    'x()\ny()\n',
    'a = 1\nx()\ny()\n',
    'b = 1\nx()\ny()\na = 2\n',
    '',
  ],
  'two versions of a requirement': at('requirements.txt', 'z\n§', 'six==1\n', 'six>=2\n'),
  'two versions in XML': at('pom.xml', POM, dependency('a', 1), dependency('a', 2)),
  'two returns': at('a.py', 'def f():\n    x()\n§', '    return 1\n', '    return 2\n'),
  'a new function where the other side extends the old': at(
    'a.py',
    'def f():\n    x()\n§',
    'def g():\n    y()\n',
    '    z()\n',
  ),
  'list entries without a comma': at('a.py', 'x = [\n  "z",\n§]\n', '  "a"\n', '  "b"\n'),
  'an entry that would move into a release': at('CHANGELOG.md', LOG, '## 1.1\n\n- A.\n\n', '- B.\n\n'),
  'one entry under two headings': at(
    'README.md',
    '# Install\n\n§',
    '## Linux\n\n- Run make.\n',
    '## Mac\n\n- Run make.\n',
  ),
  'one part under two headings': at('a.md', '# A\n§', '## B\n### Use\n- Run it.\n', '## C\n### Use\n- Run it.\n'),
  'one setting in two sections': at('a.ini', 'z = 1\n§', '[a]\nstrict = true\n', '[b]\nstrict = true\n'),
  'an entry that the task has twice': at('a.md', '- Old.\n§', '- A.\n', '- A.\n- A.\n'),
  'a comment on what the other removed in JSON': ['a.json', '{\n"a": 1\n}', '{\n// Needed.\n"a": 1\n}', '{\n}'],
  'two values in JSON': at('a.json', '{"z":1§}', ',"a":1', ',"a":2'),
  'two lists for a new key in JSON': at('a.json', '{"z":1§}', ',"a":["x"]', ',"a":["y"]'),
  'a change of what the other removed in JSON': ['a.json', '{"a":{"b":1}}', '{}', '{"a":{"b":2}}'],
  'JSON that does not parse': at('a.json', '{\n§}', '"a": 1\n', 'b\n'),
  'two values in YAML': at('a.yaml', 'z: 1\n§', 'a: 1\n', '"a": 2\n'),
  'a key twice in a nested YAML mapping': at('a.yaml', 't:\n  z: 1\n  z: 2\n§', 'a: 1\n', 'b: 2\n'),
  'two values in TOML': at('a.toml', '[t]\n§', 'a = 1\n', 'a = 2\n'),
  'a key that would move into another table': at('a.toml', '[t]\n§', '[u]\na = 1\n', 'b = 1\n'),
  'two versions in a list in TOML': at('a.toml', 'd = [\n§]\n', '  "six>=1",\n', '  "six>=2",\n'),
  'a minified line': at('a.js', 'x();\n§', `${'a();'.repeat(600)}\n`, 'b();\n'),
};

test.for(Object.keys(IN_DOUBT))('leaves %s', async (name) => {
  await expect(settle(IN_DOUBT[name])).rejects.toThrow(Doubt);
});
