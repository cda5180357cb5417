import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError, messageOf } from '../core/base/errors.ts';
import type { WorkflowDefinition } from '../kinds/workflow/state.ts';
import { faulty, type Stories } from '../plans/story.ts';
import { type Plan, tasksIn } from '../plans/workflow-schema.ts';

const FILE_BYTES = 1024 * 1024;

/** A file that a run starts from, as it was understood. */
export type Source = { file: string; text: string } & (
  | { kind: 'prd'; prd: Stories }
  | { kind: 'workflow'; plan: Plan; warnings: string[] }
);

export const hashOf = (plan: Plan): string =>
  createHash('sha256').update(JSON.stringify(plan)).digest('hex').slice(0, 16);

export function readText(file: string): string {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw new InputError(`${file} ${stat ? 'is not a file' : 'does not exist'}.`);
  if (stat.size > FILE_BYTES) throw new InputError(`${file} is larger than 1 MB.`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new InputError(`${file} could not be read as UTF-8 text: ${messageOf(error)}. Save it as UTF-8.`);
  }
}

/** With `as` set to `prd`, boxes that belong to no story are not taken for a checklist. */
export async function readSource(file: string, as: 'prd' | 'plan'): Promise<Source> {
  const text = readText(file);
  const json = /\.json$/i.test(file);
  if (text.trim() === '') throw new InputError(`${file} is empty, so it has no stories.`);
  try {
    if ((await import('../plans/json.ts')).isWorkflow(text)) {
      if (as === 'prd') throw new InputError('It is a workflow, not a PRD. Run it with --plan.');
      const parsed = (await import('../plans/workflow.ts')).parsePlan(text);
      if (!parsed.ok) throw faulty(parsed.errors);
      return { file: realpathSync(file), text, kind: 'workflow', plan: parsed.plan, warnings: parsed.warnings };
    }
    const { readPrd } = await import('../plans/prd.ts');
    return { file: realpathSync(file), text, kind: 'prd', prd: readPrd(text, { json, checklist: as === 'plan' }) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${file} is not valid:\n${error.message.replace(/^/gm, '  ')}`);
  }
}

/** What was understood of a file, in brief. */
export async function outlineOf(file: string) {
  const source = await readSource(file, 'plan');
  if (source.kind === 'workflow') {
    const { plan, warnings } = source;
    const tasks = tasksIn(plan).map(({ id, title, dependsOn }) => ({ id, title, done: false, dependsOn }));
    return { kind: source.kind, name: plan.name, warnings, tasks };
  }
  const { name = basename(file), stories, warnings } = source.prd;
  return {
    kind: source.kind,
    name,
    warnings,
    tasks: stories.map(({ id, title, done, dependsOn }) => ({ id, title, done, dependsOn })),
  };
}

/** A run has its own copy of the plan, so it goes on if the file is gone, but not against a file that says otherwise. */
export async function assertUnchanged(runId: string, { file, hash }: WorkflowDefinition): Promise<void> {
  if (file === undefined || !existsSync(file)) return;
  const parsed = (await import('../plans/workflow.ts')).parsePlan(readText(file));
  if (parsed.ok && hashOf(parsed.plan) === hash) return;
  throw new InputError(
    `The plan in ${file} has changed since run ${runId} started. Undo the change (plan.json in the run's folder is the plan as it was), or start a new run.`,
  );
}
