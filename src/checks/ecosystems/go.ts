import { posix } from 'node:path';
import { check, type Finding, isPlainWord } from '../finding.ts';
import type { Folder } from '../folder.ts';

/** Go's cache of test results does not see what a test's subprocesses read, so it is turned off. */
const GO_TEST = 'go test -count=1';

/** The folders in the `use` directives of a go.work file. */
function modulesIn(work: string): string[] {
  const directives = work.replace(/\/\/.*/g, '').matchAll(/^\s*use\b\s*(?:\(([^)]*)\)|(.+))/gm);
  return [...directives].flatMap(([, block, line]) => (block ?? line ?? '').match(/[^\s"`]+/g) ?? []);
}

export async function go({ has, read }: Folder): Promise<Finding[]> {
  const modules = modulesIn(await read('go.work')).filter((dir) => isPlainWord(dir) && has(`${dir}/go.mod`));
  if (modules.length > 0) {
    const patterns = modules.map((dir) => `./${posix.join(dir, '...')}`);
    return [check(`${GO_TEST} ${patterns.join(' ')}`, 'the modules in go.work')];
  }
  return has('go.mod') ? [check(`${GO_TEST} ./...`, 'go.mod')] : [];
}
