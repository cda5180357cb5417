import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { posix } from 'node:path';
import { InputError } from '../core/base/errors.ts';
import { CONFIG_FILE, type Project } from '../core/base/project.ts';
import { listed, oneLine } from '../core/base/text.ts';
import { whyNoFolder } from '../processes/user-path.ts';
import { Git, splitNul, userEnv } from './git.ts';
import { gitSettings } from './settings.ts';

const GET_GIT = 'Install git 2.38 or later: https://git-scm.com/downloads';

/** Returns git's version. Throws unless git is installed and new enough for `merge-tree --write-tree`. */
export async function gitVersion(): Promise<string> {
  const output = await new Git(tmpdir(), userEnv()).run(['--version']).catch(() => '');
  const [version, major, minor] = /(\d+)\.(\d+)[.\d]*/.exec(output) ?? [];
  if (!version) throw new InputError(`git was not found. ${GET_GIT}`);
  if (Number(major) * 1000 + Number(minor) < 2038) throw new InputError(`git ${version} is too old. ${GET_GIT}`);
  return version;
}

export async function findProject(dir: string): Promise<Project> {
  await gitVersion();
  const problem = whyNoFolder(dir);
  if (problem) throw new InputError(`${problem} Name the folder of your repository.`);
  const where = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir', '--show-prefix'];
  const { code, stdout, stderr } = await new Git(dir, userEnv()).tryRun(where);
  if (/not a git repository/.test(stderr)) {
    throw new InputError(
      `${dir} is not a git repository. Name another folder (on the command line, with --project), or make one there:\n  git init && git add -A && git commit -m "Start"`,
    );
  }
  if (code !== 0) throw new InputError(`${dir} is not a git checkout that can be used. Git says: ${stderr.trim()}`);
  const [root = '', gitDir = '', prefix = ''] = stdout.split('\n');
  return { root: realpathSync(root), gitDir: realpathSync(gitDir), subdir: prefix.replace(/\/$/, '') };
}

/** The commit that a name from the user stands for, if any. */
export async function commitNamed(git: Git, name: string): Promise<string | undefined> {
  const { code, stdout } = await git.tryRun([
    'rev-parse',
    '--quiet',
    '--verify',
    '--end-of-options',
    `${name}^{commit}`,
  ]);
  return code === 0 ? stdout.trim() : undefined;
}

/** The full name of the local or remote branch that a name stands for. A tag, a commit or a detached HEAD has none. */
async function branchNamed(git: Git, name: string): Promise<string | undefined> {
  const { stdout } = await git.tryRun([
    'rev-parse',
    '--quiet',
    '--verify',
    '--symbolic-full-name',
    '--end-of-options',
    name,
  ]);
  return /^refs\/(heads|remotes)\/.+/.exec(stdout)?.[0];
}

/** The commit that a run would start from, and what the user should know before it does. */
export async function openRepository(
  dir: string,
  ref?: string,
): Promise<{ project: Project; head: string; baseRef?: string; warnings: string[] }> {
  const project = await findProject(dir);
  const { git, lacksLfs } = await gitSettings(project);
  const [head, baseRef] = await Promise.all([
    ref ? commitNamed(git, ref) : git.commitOf('HEAD'),
    branchNamed(git, ref ?? 'HEAD'),
  ]);
  if (!head && ref)
    throw new InputError(`The repository ${project.root} has no branch, tag or commit "${oneLine(ref, 200)}".`);
  if (!head) {
    throw new InputError(
      `The repository ${project.root} has no commits yet. Make the first one:\n  git add -A && git commit --allow-empty -m "Start"`,
    );
  }
  if (project.subdir && !(await git.hasPath(head, project.subdir))) {
    throw new InputError(
      `Nothing in ${dir} is committed to the repository around it, ${project.root}. Commit it, or run \`git init\` in it.`,
    );
  }
  const dirty = splitNul(await git.run(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal']));
  const usesLfs =
    lacksLfs && (await git.query(['grep', '-q', 'filter=lfs', head, '--', '*.gitattributes'])) !== undefined;
  // The configuration is read from the checkout, so it counts whether it is committed or not.
  const configPath = posix.join(project.subdir, CONFIG_FILE);
  const names = dirty.map((entry) => entry.slice(3)).filter((name) => name !== configPath);
  const warnings = [
    names.length > 0 &&
      `Uncommitted changes are not part of the run: ${listed(names, 5)}. It starts from ${ref ?? 'the last commit'}.`,
    usesLfs && 'Git LFS is not installed, so agents see pointers, and LFS files that they add are committed whole.',
  ];
  return { project, head, baseRef, warnings: warnings.filter((text) => text !== false) };
}

export async function createBranch(project: Project, branch: string, commit: string): Promise<void> {
  const { git } = await gitSettings(project);
  const { code, stderr } = await git.tryRun(['update-ref', `refs/heads/${branch}`, commit, '']);
  if (code === 0) return;
  const isNameTaken = await git.commitOf('refs/heads/flightdeck');
  throw new InputError(
    isNameTaken
      ? 'Your branch "flightdeck" is in the way of our branches, flightdeck/*. Rename it: git branch -m flightdeck NEW-NAME'
      : `Could not make the branch ${branch}. Git says: ${stderr.trim()}`,
  );
}

export async function ensureBranch(project: Project, branch: string, commit: string): Promise<void> {
  const { git } = await gitSettings(project);
  if (!(await git.commitOf(`refs/heads/${branch}`))) await createBranch(project, branch, commit);
}
