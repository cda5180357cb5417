import { InputError } from '../core/base/errors.ts';
import type { Stories } from './story.ts';
import { planError } from './story.ts';
import type { Plan } from './workflow-schema.ts';
import { tasksIn } from './workflow-schema.ts';

/** The text of a file that a run starts from. `file` is its real path. */
export interface SourceText {
  file: string;
  fileName: string;
  text: string;
}

/** Such a file, as it was understood. */
export type Source = SourceText &
  ({ kind: 'prd'; prd: Stories } | { kind: 'workflow'; plan: Plan; hash: string; warnings: string[] });

/** A short fingerprint, by which a resumed run notices that its plan has changed. */
export async function hashOfPlan(plan: Plan): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(JSON.stringify(plan)));
  return Array.from(new Uint8Array(digest, 0, 8), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/**
 * Reads a PRD, a checklist or a workflow. With `as` set to `prd`, boxes that belong to no story are not taken for a
 * checklist. The readers are large, so only the one that is needed is loaded.
 */
export async function parseSource(source: SourceText, as: 'prd' | 'plan'): Promise<Source> {
  const { text, fileName } = source;
  const { isWorkflow } = await import('./json.ts');
  if (!isWorkflow(text)) {
    const { readPrd } = await import('./prd.ts');
    const prd = readPrd(text, { json: /\.json$/i.test(fileName), checklist: as === 'plan' });
    return { ...source, kind: 'prd', prd };
  }
  if (as === 'prd') throw new InputError('It is a workflow, not a PRD. Run it with --plan.');
  const { parsePlan } = await import('./workflow.ts');
  const parsed = parsePlan(text);
  if (!parsed.ok) throw planError(parsed.errors);
  return {
    ...source,
    kind: 'workflow',
    plan: parsed.plan,
    hash: await hashOfPlan(parsed.plan),
    warnings: parsed.warnings,
  };
}

/**
 * What was understood of a file, in brief. A PRD's `gates` are commands that must pass; a workflow's are the titles of
 * the stages that wait for a person.
 */
export function outlineOfSource(source: Source) {
  if (source.kind === 'workflow') {
    const { plan, warnings } = source;
    const tasks = tasksIn(plan).map(({ description: _, ...task }) => ({ ...task, done: false }));
    const gates = plan.stages.filter(({ gate }) => gate === 'human').map(({ title }) => title);
    return { kind: source.kind, name: plan.name, warnings, gates, tasks };
  }
  const { name = source.fileName, stories, gates, warnings } = source.prd;
  const tasks = stories.map(({ id, title, done, dependsOn, acceptance }) => ({
    id,
    title,
    done,
    dependsOn,
    acceptance,
  }));
  return { kind: source.kind, name, warnings, gates, tasks };
}
