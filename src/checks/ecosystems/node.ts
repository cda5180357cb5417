import picomatch from 'picomatch';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { check, type Finding, setup, skipped } from '../finding.ts';
import type { Folder } from '../folder.ts';
import { type Manager, managerOf } from './node-managers.ts';
import { hasScript, hazardOfScript, type Manifest, manifestIn, withoutHazard } from './package-json.ts';

/** Scripts that projects keep for CI when the usual one watches or rewrites files. */
const CI_SCRIPTS: Record<string, string[]> = {
  lint: ['lint:check', 'lint:ci'],
  test: ['test:ci', 'test:run', 'test:once'],
};

/** The check for one script. If the script watches or rewrites files, it looks for a form that does not. */
function scriptCheck(manifest: Manifest, manager: Manager, name: string): Finding[] {
  if (!hasScript(manifest, name)) return [];
  const call = (script: string) => (script === 'test' ? manager.test : `${manager.program} run ${script}`);
  const source = (script: string) => `the script \`${script}\` in package.json`;
  const hazard = hazardOfScript(manifest, name);
  if (!hazard) return [check(call(name), source(name))];

  const why = `${source(name)} ${hazard}`;
  const other = CI_SCRIPTS[name]?.find((script) => hasScript(manifest, script) && !hazardOfScript(manifest, script));
  if (other) return [check(call(other), why)];
  const bare = withoutHazard(manifest, name);
  if (!bare) return [skipped(call(name), why)];
  return [check(bare.startsWith('node ') ? bare : `${manager.exec} ${bare}`, why)];
}

const pnpmWorkspaceSchema = z.object({ packages: z.array(z.string()) }).catch({ packages: [] });

async function membersOf({ files, read }: Folder, { workspaces }: Manifest): Promise<Manifest[]> {
  const pnpm = parseDocument(await read('pnpm-workspace.yaml'));
  const globs = workspaces ?? pnpmWorkspaceSchema.parse(pnpm.errors.length > 0 ? {} : pnpm.toJS()).packages;
  const manifestGlobs = globs.map((glob) => `${glob.replace(/\/$/, '')}/package.json`);
  const ignore = manifestGlobs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const isMember = picomatch(
    manifestGlobs.filter((glob) => !glob.startsWith('!')),
    { ignore },
  );
  const members: Manifest[] = [];
  for (const path of files.filter((each) => each.endsWith('/package.json') && isMember(each))) {
    const member = manifestIn(await read(path));
    if (member) members.push(member);
  }
  return members;
}

/** For a workspace whose root has no `test` script. */
function memberTests(members: Manifest[], { name, testMembers }: Manager): Finding[] {
  if (!members.some((member) => hasScript(member, 'test'))) return [];
  const hazard = members.map((member) => hazardOfScript(member, 'test')).find(Boolean);
  if (hazard) return [skipped(testMembers, `the script \`test\` of a workspace member ${hazard}`)];
  // A placeholder fails under every package manager, and Yarn 1 also fails on a member that has no such script.
  const fails = (member: Manifest) => !hasScript(member, 'test') && (name === 'yarn' || 'test' in member.scripts);
  if (members.some(fails)) return [skipped(testMembers, 'it would fail on a workspace member that has no tests')];
  return [check(testMembers, "the script `test` of the workspace's members")];
}

async function testsOf(folder: Folder, manifest: Manifest, manager: Manager): Promise<Finding[]> {
  if (hasScript(manifest, 'test')) return scriptCheck(manifest, manager, 'test');
  const ofMembers = memberTests(await membersOf(folder, manifest), manager);
  if (ofMembers.length > 0 || manager.name !== 'bun') return ofMembers;
  const testFile = folder.files.find((path) => /[._](test|spec)\.[jt]sx?$/.test(path));
  return testFile ? [check('bun test', `${manager.reason}, and ${testFile}`)] : [];
}

function installOf({ has }: Folder, manifest: Manifest, manager: Manager): Finding[] {
  const { dependencies, devDependencies, optionalDependencies, workspaces } = manifest;
  const hasDependencies = Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies }).length > 0;
  const inWorkspace = workspaces !== undefined || manager.isMember || has('pnpm-workspace.yaml');
  // Yarn Berry runs no script before an install, even with nothing to install.
  if (!hasDependencies && !inWorkspace && manager.name !== 'berry') return [];
  const command = manager.lockfile ? manager.installLocked : manager.install;
  const withRoot = manager.name === 'npm' && manager.isMember;
  return [setup(withRoot ? `${command} --include-workspace-root` : command, manager.reason)];
}

/** npm, pnpm, Yarn and Bun. */
export async function node(folder: Folder): Promise<Finding[]> {
  const manifest = manifestIn(await folder.read('package.json'));
  if (!manifest) return [];
  const manager = await managerOf(folder, manifest);
  const tests = await testsOf(folder, manifest, manager);
  const isTested = tests.some(({ kind }) => kind === 'check');
  const others = isTested ? ['typecheck', 'lint'] : ['typecheck', 'lint', 'build'];
  return [
    ...installOf(folder, manifest, manager),
    ...others.flatMap((name) => scriptCheck(manifest, manager, name)),
    ...tests,
  ];
}
