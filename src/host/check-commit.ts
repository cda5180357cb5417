import { createHash } from 'node:crypto';
import { lstatSync, readFileSync } from 'node:fs';
import { readReport } from '../checks/reports/read.ts';
import { sumReports } from '../checks/reports/reader.ts';
import { LIST_XML } from '../checks/reports/report-files.ts';
import type { Checked, Failure } from '../core/base/outcomes.ts';
import type { TestReport } from '../core/base/test-report.ts';
import { clip, listed } from '../core/base/text.ts';
import { fileAt, overlapsAnyOf } from '../git/files.ts';
import { splitNul } from '../git/git.ts';
import type { Worktree } from '../git/worktree.ts';
import type { CheckRequest } from './host.ts';
import { isPlainInstall } from './package-folders.ts';
import { isSetUpFor, setUp, setupKey, type Workspace } from './setup.ts';

const EXCERPT_CHARS = 6000;
const MAX_FILES = 50;

/** A tracked file that a check has changed. */
interface Rewrite {
  path: string;
  /** The id of the file's committed content, a space, and its path. */
  key: string;
  command: string;
  /** A digest of the content that the checks left. */
  digest: string;
}

interface CheckRun {
  failure?: Failure;
  rewrites: Rewrite[];
  tests?: TestReport;
}

function digestOf(file: Buffer): string {
  const isFile = lstatSync(file, { throwIfNoEntry: false })?.isFile();
  return isFile ? createHash('sha256').update(readFileSync(file)).digest('hex') : '';
}

async function rewrittenFiles(tree: Worktree): Promise<Omit<Rewrite, 'command'>[]> {
  const paths = tree.withoutSetupFiles(await tree.git.paths(['ls-files', '-z', '--modified']));
  if (paths.length === 0) return [];
  const rows = splitNul(await tree.git.run(['ls-files', '-z', '--stage']));
  const blobs = new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.split(' ')[1]]));
  return paths.map((path) => ({
    path: String(path),
    key: `${blobs.get(String(path))} ${path}`,
    digest: digestOf(fileAt(tree.root, path)),
  }));
}

/** Runs the checks in order, up to the first that fails, and looks for changed files after each. */
async function runChecks(
  { place, tree, commands, signal }: Workspace,
  { checks, setup }: CheckRequest,
): Promise<CheckRun> {
  const rewrites = new Map<string, Rewrite>();
  let tests: TestReport | undefined;
  for (const command of checks) {
    const startedAt = Date.now();
    const { failure, log } = await commands.check(place, { command, limitMs: setup.commandMs, signal });
    const [listing, rewritten] = await Promise.all([tree.git.run(LIST_XML), failure ? [] : rewrittenFiles(tree)]);
    const xmlFiles = splitNul(listing);
    tests = sumReports([tests, await readReport({ command, log, root: tree.root, startedAt, xmlFiles })]);
    if (failure) return { failure, rewrites: [], tests };
    for (const file of rewritten) {
      rewrites.set(file.key, { ...file, command: rewrites.get(file.key)?.command ?? command });
    }
  }
  return { rewrites: [...rewrites.values()], tests };
}

async function rewriteFailure(tree: Worktree, rewrites: Rewrite[]): Promise<Failure> {
  const rewrote = rewrites.slice(0, MAX_FILES).map(({ path }) => path);
  // To find changes inside a submodule, git would run there, with a configuration that the checks can write.
  const options = ['--patch', '--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty'];
  const diff = await tree.git.run(['--literal-pathspecs', 'diff-files', ...options, '--', ...rewrote]);
  const ending = `rewrote ${listed(rewrites.map(({ path }) => path))}`;
  return { stage: 'check', command: rewrites[0]?.command ?? '', ending, excerpt: clip(diff, EXCERPT_CHARS), rewrote };
}

/**
 * Checks the commit out as a fresh clone would have it, and returns true. If the user has named set-up's inputs and
 * they are unchanged, what set-up made is kept, and it returns false.
 */
async function checkOut(tree: Worktree, { commit, setup, fromScratch }: CheckRequest): Promise<boolean> {
  const keepsSetup = !fromScratch && setup.inputs && tree.isReady && (await isSetUpFor(tree, commit, setup));
  if (!keepsSetup) {
    await tree.resetTo(commit);
    return true;
  }
  await tree.switchTo(commit);
  const { installed = [], copied, products } = tree.record;
  await tree.removeUntracked(overlapsAnyOf([...installed, ...copied, ...Object.keys(products)]));
  return false;
}

/** Checks the commit out and sets it up. If asked, it keeps a copy of its packages for the agents. */
async function prepare(workspace: Workspace, request: CheckRequest) {
  const { tree, packages } = workspace;
  const { commit, setup, keepsPackages } = request;
  const install = async () => ({
    fromScratch: await checkOut(tree, request),
    setupFailure: await setUp(workspace, setup),
  });
  if (!keepsPackages || !isPlainInstall(setup)) return install();
  return packages.keep(workspace, setup, await setupKey(tree, commit, setup), install);
}

/**
 * Runs the checks on exactly one commit.
 *
 * Checks that change tracked files, as `lint --fix` does, have passed on another tree than the one that would land, so
 * that is a failure. There are two exceptions, which no author could prevent: files that the request allows, and files
 * that change again on a second run, such as a time stamp.
 */
export async function checkCommit(workspace: Workspace, request: CheckRequest): Promise<Checked> {
  const { place, tree, packages } = workspace;
  const { fromScratch, setupFailure } = await prepare(workspace, request);
  if (setupFailure) return { failure: setupFailure, fromScratch, rewritten: [] };
  const removing = packages.removeExcept(place, tree.record.setupKey);
  const { failure, rewrites, tests } = await runChecks(workspace, request).finally(() => removing);
  const checked = { failure, fromScratch, tests, rewritten: rewrites.map(({ key }) => key) };
  const { mayRewrite } = request;
  const allowed = new Set(mayRewrite === 'any' ? checked.rewritten : mayRewrite);
  const unexpected = rewrites.filter(({ key }) => !allowed.has(key));
  if (unexpected.length === 0) return checked;

  const again = new Map((await runChecks(workspace, request)).rewrites.map(({ key, digest }) => [key, digest]));
  const preventable = unexpected.filter(({ key, digest }) => (again.get(key) ?? digest) === digest);
  return preventable.length === 0 ? checked : { ...checked, failure: await rewriteFailure(tree, preventable) };
}
