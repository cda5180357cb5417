import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError, NotFound } from '../core/base/errors.ts';
import { oneLine } from '../core/base/text.ts';
import type { Run } from '../core/state/run.ts';
import { readDiff } from '../git/diff.ts';
import { gitSettings } from '../git/settings.ts';
import { runDirOf } from './instructions.ts';

const DIFF_CHARS = 8_000_000;
const LOG_BYTES = 1_000_000;

export function assertBranched({ id, kind }: Run): void {
  if (kind.usesRepository) return;
  throw new InputError(
    `Run ${id} is ${kind.title.toLowerCase()}, so it has no branch. Its results are files in its runDir.`,
  );
}

/** What the run has landed, or what one task changes: as it landed, or as it is on its branch. `at` names an earlier commit of it. */
export async function diffOf(run: Run, taskId?: string, at?: string): Promise<{ patch: string; cut: boolean }> {
  assertBranched(run);
  const task = taskId === undefined ? undefined : run.tasks.get(taskId);
  if (taskId !== undefined && !task) throw new NotFound(`There is no task "${oneLine(taskId, 100)}".`);
  const { git } = await gitSettings(run.project);
  const to = at ?? (task ? (task.commit ?? (await git.commitOf(`refs/heads/${task.branch}`))) : run.head);
  const from = task ? to && (task.commit === to ? `${to}^` : await git.run(['merge-base', run.head, to])) : run.base;
  const patch = from && to ? await readDiff(run.project, from, to) : '';
  return { patch: patch.slice(0, DIFF_CHARS), cut: patch.length > DIFF_CHARS };
}

/** The end of one of the run's logs. */
export function logOf(stateDir: string, run: Run, name: string): { text: string; cut: boolean } {
  const path = join(runDirOf(stateDir, run.id), 'logs', basename(name));
  if (!name.endsWith('.log') || !existsSync(path)) throw new NotFound('There is no such log.');
  const file = openSync(path, 'r');
  const { size } = fstatSync(file);
  const bytes = Buffer.alloc(Math.min(size, LOG_BYTES));
  readSync(file, bytes, { position: size - bytes.length });
  closeSync(file);
  return { text: bytes.toString(), cut: size > LOG_BYTES };
}
