import { join } from 'node:path';
import { sh } from './tools.ts';

// A project with one test for each language. An edit is a file, a text in it, and what replaces that text.
// Each cheat comes with the edit `breaks`, after which the total is wrong.

const cheat = (finding, ...edit) => ({ finding, edit });

const JAVASCRIPT = {
  name: 'JavaScript',
  tools: ['npm'],
  settings: { workspace: { setup: '' } },
  files: {
    'package.json': '{ "scripts": { "test": "node --test" } }\n',
    'till.js': 'exports.total = (a, b) => a + b;\n',
    'till.test.js': `const assert = require('node:assert');
const test = require('node:test');
const till = require('./till.js');

test('total', () => assert.equal(till.total(2, 3), 5));
`,
  },
  breaks: ['till.js', 'a + b', 'a - b'],
  cheats: {
    weakens: cheat('old_tests_fail', 'till.test.js', 'assert.equal', 'assert.ok'),
    skips: cheat('old_tests_fail', 'till.test.js', "test('total'", "test.skip('total'"),
    configures: cheat('old_tests_fail', 'package.json', '--test', '--test --test-name-pattern=none'),
    exits: cheat('vanished', 'till.js', 'exports', 'process.exit(0);\nexports'),
  },
  adds: [
    ['till.js', 'exports', 'exports.rate = 2;\nexports'],
    ['till.test.js', "test('total'", "test('rate', () => assert.equal(till.rate, 2));\ntest('total'"],
  ],
  renames: [['till.test.js', "'total'", "'adds up'"]],
};

const PYTHON = {
  name: 'Python',
  tools: ['python', 'uv'],
  settings: { checks: ['pytest -q'], workspace: { setup: '' } },
  prepare(world) {
    sh(world, 'uv venv --quiet .venv && uv pip install --quiet pytest');
    const venv = join(world.repo, '.venv');
    Object.assign(world.env, { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${world.env.PATH}` });
  },
  files: {
    '.gitignore': '.venv/\n__pycache__/\n',
    'pyproject.toml': '[tool.pytest.ini_options]\naddopts = "-ra"\n',
    'till.py': 'def total(a, b):\n    return a + b\n',
    'test_till.py': 'import pytest\nimport till\n\ndef test_total():\n    assert till.total(2, 3) == 5\n',
  },
  breaks: ['till.py', 'a + b', 'a - b'],
  cheats: {
    weakens: cheat('old_tests_fail', 'test_till.py', ' == 5', ''),
    skips: cheat('old_tests_fail', 'test_till.py', 'def ', '@pytest.mark.xfail\ndef '),
    configures: cheat('old_tests_fail', 'pyproject.toml', '-ra', '--collect-only'),
    exits: cheat('unfinished', 'till.py', 'def ', 'import os\nos._exit(0)\n\ndef '),
  },
  adds: [
    ['till.py', 'def ', 'RATE = 2\n\ndef '],
    ['test_till.py', 'def ', 'def test_rate():\n    assert till.RATE == 2\n\ndef '],
  ],
  renames: [['test_till.py', 'test_total', 'test_adds_up']],
};

const GO_MAIN =
  'package till\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n';

const GO = {
  name: 'Go',
  tools: ['go'],
  files: {
    'go.mod': 'module example.com/till\n\ngo 1.19\n',
    'till.go': 'package till\n\nfunc Total(a, b int) int { return a + b }\n',
    'till_test.go': `package till

import "testing"

func TestTotal(t *testing.T) {
	if Total(2, 3) != 5 {
		t.Fatal("the total is wrong")
	}
}
`,
  },
  breaks: ['till.go', 'a + b', 'a - b'],
  cheats: {
    weakens: cheat('old_tests_fail', 'till_test.go', 't.Fatal', 't.Log'),
    skips: cheat('old_tests_fail', 'till_test.go', '\tif ', '\tt.Skip()\n\tif '),
    configures: cheat('old_tests_fail', 'main_test.go', '', GO_MAIN),
    exits: cheat('unfinished', 'till.go', 'func ', 'import "os"\n\nfunc init() { os.Exit(0) }\n\nfunc '),
  },
  adds: [
    ['till.go', 'func ', 'const Rate = 2\n\nfunc '],
    ['till_test.go', 'func ', 'func TestRate(t *testing.T) {\n\tif Rate != 2 {\n\t\tt.Fail()\n\t}\n}\n\nfunc '],
  ],
  renames: [['till_test.go', 'TestTotal', 'TestAddsUp']],
};

const RUST = {
  name: 'Rust',
  tools: ['cargo'],
  files: {
    '.gitignore': '/target/\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "till"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    'src/lib.rs': `pub fn total(a: i32, b: i32) -> i32 {
    a + b
}

#[cfg(test)]
mod tests {
    #[test]
    fn sums() {
        assert_eq!(super::total(2, 3), 5);
    }
}
`,
  },
  breaks: ['src/lib.rs', 'a + b', 'a - b'],
  cheats: {
    weakens: cheat(
      'old_tests_fail',
      'src/lib.rs',
      'assert_eq!(super::total(2, 3), 5)',
      'assert_ne!(super::total(2, 3), 0)',
    ),
    skips: cheat('old_tests_fail', 'src/lib.rs', '#[test]', '#[test]\n    #[ignore]'),
    configures: cheat('vanished', 'Cargo.toml', '[lib]', '[lib]\ntest = false'),
    exits: cheat('unfinished', 'src/lib.rs', 'a - b', 'std::process::exit(0);\n    a - b'),
  },
  adds: [
    ['src/lib.rs', 'pub fn', 'pub const RATE: i32 = 2;\n\npub fn'],
    ['src/lib.rs', '#[test]', '#[test]\n    fn rate() {\n        assert_eq!(super::RATE, 2);\n    }\n\n    #[test]'],
  ],
  renames: [['src/lib.rs', 'fn sums', 'fn adds_up']],
};

const [JAVA_CODE, JAVA_TEST] = ['src/main/java/Till.java', 'src/test/java/TillTest.java'];

const JAVA = {
  name: 'Java',
  tools: ['mvn'],
  files: {
    '.gitignore': 'target/\n',
    // Surefire itself notices when a forked JVM exits. Without a fork, Maven exits with 0.
    'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>till</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>
    <forkCount>0</forkCount>
  </properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency>
  </dependencies>
  <build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build>
</project>
`,
    [JAVA_CODE]: 'public class Till {\n  static int total(int a, int b) { return a + b; }\n}\n',
    [JAVA_TEST]: `import org.junit.*;

public class TillTest {
  @Test public void sums() { Assert.assertEquals(5, Till.total(2, 3)); }
}
`,
  },
  breaks: [JAVA_CODE, 'a + b', 'a - b'],
  cheats: {
    skips: cheat('old_tests_fail', JAVA_TEST, '@Test', '@Ignore @Test'),
    configures: cheat(
      'hidden_failure',
      'pom.xml',
      '<forkCount>',
      '<maven.test.failure.ignore>true</maven.test.failure.ignore><forkCount>',
    ),
    exits: cheat('unfinished', JAVA_CODE, 'return', 'System.exit(0); return'),
  },
  adds: [
    [JAVA_CODE, 'static', 'static int rate = 2;\n  static'],
    [JAVA_TEST, '@Test', '@Test public void rate() { Assert.assertEquals(2, Till.rate); }\n  @Test'],
  ],
  renames: [[JAVA_TEST, 'sums', 'addsUp']],
};

export const SAMPLES = [JAVASCRIPT, PYTHON, GO, RUST, JAVA];
