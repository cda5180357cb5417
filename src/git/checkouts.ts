import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import type { Project } from '../core/project.ts';

const textOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8').trim() : '');

/** Throws if a checkout that is not below `ours` is on the branch: moving it would change that checkout's HEAD. */
export function refuseIfCheckedOut({ gitDir }: Project, branch: string, ours?: string): void {
  const linked = join(gitDir, 'worktrees');
  for (const dir of [gitDir, ...(existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : [])]) {
    if (textOf(join(dir, 'HEAD')) !== `ref: refs/heads/${branch}`) continue;
    const where = dirname(dir === gitDir ? gitDir : textOf(join(dir, 'gitdir')));
    if (ours && join(where, sep).startsWith(join(ours, sep))) continue;
    throw new Error(
      `${branch} is checked out in ${where}. Leave it there with \`git switch --detach\`, then try again`,
    );
  }
}
