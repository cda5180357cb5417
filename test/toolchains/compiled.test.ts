import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../helpers/world.ts';
import { configure, equip, initLocked, isInMavenRepository, landsGoodAndRefusesBad } from './tools.ts';

const rustTotal = (sign) => `pub fn total(a: i32, b: i32) -> String { itoa::Buffer::new().format(a ${sign} b).into() }
#[test]
fn adds() { assert_eq!(total(2, 3), "5", "the total is wrong"); }
`;
const crate = (name, more = '') => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;
const WORKSPACE = {
  '.gitignore': '/target/\n',
  'Cargo.toml': crate('shop', '[workspace]\nmembers = ["till"]\n'),
  'src/main.rs': 'fn main() {}\n',
  'till/Cargo.toml': crate('till', '[dependencies]\nitoa = "=1.0.11"\n'),
  'till/src/lib.rs': rustTotal('+'),
};
const BREAKS_RUST = {
  good: { 'src/main.rs': 'fn main() { println!("open"); }\n' },
  bad: { 'till/src/lib.rs': rustTotal('-') },
  because: /the total is wrong/,
};

/** How many runs of the checks compiled a crate. */
function compilations(world, { runId }, name) {
  const dir = join(world.env.FLIGHTDECK_STATE_DIR, 'runs', runId, 'logs');
  return readdirSync(dir).filter((log) => readFileSync(join(dir, log), 'utf8').includes(`Compiling ${name} `)).length;
}

test("a Cargo workspace compiles downloads once, and the project's own crates for each check", async ({ world }) => {
  equip(world, 'cargo');
  initLocked(world, WORKSPACE, 'cargo generate-lockfile');
  const { report, landed } = await landsGoodAndRefusesBad(world, BREAKS_RUST);
  expect(landed).toEqual(['src/main.rs']);
  expect(compilations(world, report, 'itoa')).toBe(1);
  expect(compilations(world, report, 'shop')).toBeGreaterThanOrEqual(3);
});

test("the user's CARGO_TARGET_DIR is left alone", async ({ world }) => {
  equip(world, 'cargo');
  initLocked(world, WORKSPACE, 'cargo generate-lockfile');
  world.env.CARGO_TARGET_DIR = join(world.dir, 'shared-target');
  const { report } = await landsGoodAndRefusesBad(world, BREAKS_RUST);
  expect(existsSync(world.env.CARGO_TARGET_DIR)).toBe(false);
  expect(compilations(world, report, 'itoa')).toBe(1);
});

test('what an earlier build script left in OUT_DIR does not stand in', async ({ world }) => {
  equip(world, 'cargo');
  world.init({
    'Cargo.toml': crate('till'),
    'build.rs': 'fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/rate.rs", "").unwrap(); }\n',
    'src/lib.rs': 'include!(concat!(env!("OUT_DIR"), "/rate.rs"));\n',
  });
  const good = { 'README.md': '# Till\n' };
  await landsGoodAndRefusesBad(world, {
    good,
    bad: { 'build.rs': 'fn main() {}\n' },
    because: /couldn't read.*rate\.rs/,
  });
});

test('a binary that an earlier commit built does not stand in', async ({ world }) => {
  equip(world, 'cargo');
  world.init({ 'Cargo.toml': crate('till'), 'src/lib.rs': '', 'src/bin/open.rs': 'fn main() {}\n' });
  configure(world, { checks: ['cargo build && target/debug/open'] });
  const bad = (turn) => turn.sh('rm src/bin/open.rs');
  await landsGoodAndRefusesBad(world, { good: { 'README.md': '# Till\n' }, bad, because: /open.*(not found|No such)/ });
});

const goTotal = (sign) => `package till\n\nfunc Total(a, b int) int { return a ${sign} b }\n`;
const GO_TEST = `package till

import "testing"

func TestTotal(t *testing.T) {
	if Total(2, 3) != 5 {
		t.Fatal("the total is wrong")
	}
}
`;

test.for([
  ['module', '', {}],
  ['workspace', 'till/', { 'go.work': 'go 1.19\n\nuse (\n\t./till // the only one\n)\n' }],
])('a Go %s', async ([, dir, more], { world }) => {
  equip(world, 'go');
  world.init({
    [`${dir}go.mod`]: 'module example.com/till\n\ngo 1.19\n',
    [`${dir}till.go`]: goTotal('+'),
    [`${dir}till_test.go`]: GO_TEST,
    ...more,
  });
  await landsGoodAndRefusesBad(world, {
    good: { [`${dir}tax.go`]: 'package till\n\nconst Rate = 2\n' },
    bad: { [`${dir}till.go`]: goTotal('-') },
    because: /the total is wrong/,
  });
});

const javaTotal = (sign) => `public class Till { static int total(int a, int b) { return a ${sign} b; } }\n`;

test('a Maven project, which is not installed into the local repository', async ({ world }) => {
  equip(world, 'mvn');
  world.init({
    '.gitignore': 'target/\n',
    'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>till</artifactId><version>1</version>
  <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency>
  </dependencies>
</project>
`,
    'src/main/java/Till.java': javaTotal('+'),
    'src/test/java/TillTest.java': `public class TillTest {
  @org.junit.Test public void adds() { org.junit.Assert.assertEquals("the total is wrong", 5, Till.total(2, 3)); }
}
`,
  });
  await landsGoodAndRefusesBad(world, {
    good: { 'src/main/java/Tax.java': 'public class Tax {}\n' },
    bad: { 'src/main/java/Till.java': javaTotal('-') },
    because: /the total is wrong/,
  });
  expect([isInMavenRepository('junit/junit'), isInMavenRepository('example/till')]).toEqual([true, false]);
});

test('a Makefile', async ({ world }) => {
  equip(world, 'make');
  world.init({ Makefile: 'test:\n\tgrep 5 total.txt\n', 'total.txt': '5\n' });
  await landsGoodAndRefusesBad(world, { good: { 'tax.txt': '2\n' }, bad: { 'total.txt': '6\n' }, because: /Error 1/ });
});
