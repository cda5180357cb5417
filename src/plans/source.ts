import { InputError } from '../core/base/errors.ts';
import { FORMATS } from './formats.ts';
import { describeOrder } from './order.ts';
import type { PrdOptions } from './prd.ts';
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
export async function parseSource(
  source: SourceText,
  as: 'prd' | 'plan',
  options: Pick<PrdOptions, 'tag' | 'beside'> = {},
): Promise<Source> {
  const { text, fileName } = source;
  const [{ isWorkflow }, { isBeads }] = await Promise.all([import('./json.ts'), import('./lists/beads.ts')]);
  const format = /\.jsonl$/i.test(fileName) || isBeads(text) ? 'beads' : undefined;
  if (format || !isWorkflow(text)) {
    const { readPrd } = await import('./prd.ts');
    const prd = readPrd(text, { ...options, format, json: /\.json$/i.test(fileName), checklist: as === 'plan' });
    return { ...source, kind: 'prd', prd };
  }
  if (options.tag !== undefined) throw new InputError('Only a Task Master file has tags, and this is a workflow.');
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

/** What was understood of a PRD or a task list, for `validate` and the app. Its `gates` are commands that must pass. */
export function outlineOfStories(prd: Stories, fileName: string) {
  const { name = fileName, format, stories, gates, warnings, notes = [], tag, tags } = prd;
  const tasks = stories.map(({ id, title, done, acceptance, dependsOn, files, priority, line, leftOut }) => {
    return { id, title, done, acceptance, dependsOn, files, priority, line, leftOut };
  });
  const formatName = FORMATS[format];
  return {
    kind: 'prd' as const,
    name,
    format,
    formatName,
    tag,
    tags,
    tasks,
    order: describeOrder(prd),
    gates,
    notes,
    warnings,
  };
}

/** What was understood of a file, in brief. A workflow's `gates` are the titles of the stages that wait for a person. */
export function outlineOfSource(source: Source) {
  if (source.kind === 'prd') return outlineOfStories(source.prd, source.fileName);
  const { plan, warnings } = source;
  const tasks = tasksIn(plan).map(({ description: _, ...task }) => ({ ...task, done: false, leftOut: undefined }));
  const gates = plan.stages.filter(({ gate }) => gate === 'human').map(({ title }) => title);
  return { kind: source.kind, name: plan.name, formatName: 'Workflow', warnings, gates, tasks };
}
