import { type Git, splitNul } from '../git/git.ts';

/** The tracked files of a worktree that decide what its environment needs. */
export interface ToolchainFiles {
  hasPython: boolean;
  /** The lockfiles and workspace files of pnpm, below the top folder. */
  pnpm: string[];
}

const PYTHON = ['*.py', '*pyproject.toml', '*requirements*.txt'];
const PNPM = ['*/pnpm-lock.yaml', '*/pnpm-workspace.yaml'];

/** `git` lists the worktree's files, and must not read its `.git`, which an agent can rewrite. */
export async function toolchainFiles(git: Git): Promise<ToolchainFiles> {
  const files = splitNul(await git.run(['ls-files', '-z', '--', ...PYTHON, ...PNPM]));
  const pnpm = files.filter((file) => file.endsWith('.yaml'));
  return { hasPython: files.length > pnpm.length, pnpm };
}
