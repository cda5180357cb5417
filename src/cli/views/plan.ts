import { dotted, lines, listed, paragraphs, plural } from '../../core/base/text.ts';
import { outlineOfStories } from '../../plans/source.ts';
import type { Stories } from '../../plans/story.ts';
import { type Plan, type PlanNode, tasksIn } from '../../plans/workflow-schema.ts';

function nodeRow({ id, kind, checkpoint, contract, consumes }: PlanNode): string {
  const facts = dotted(
    kind !== 'agent' && (checkpoint ? `${checkpoint.mode} checkpoint` : kind),
    contract.schema !== undefined && 'schema',
    contract.judge && 'judged',
    consumes.length > 0 && `after ${listed(consumes)}`,
  );
  return `  ${id} > ${contract.outputPath}${facts && ` (${facts})`}`;
}

/** What `validate` prints for a workflow: a JSON document, and a text for people. */
export function describePlan(plan: Plan): { document: object; text: string } {
  const { name, stages } = plan;
  const tasks = tasksIn(plan).map(({ description: _, ...task }) => ({ ...task, done: false }));
  const rows = stages.map(({ id, title, gate, nodes }) =>
    lines(`${id}: ${title}${gate === 'human' ? ' (waits for you first)' : ''}`, ...nodes.map(nodeRow)),
  );
  return {
    document: {
      valid: true,
      kind: 'workflow',
      format: 'workflow',
      formatName: 'Workflow',
      name,
      stages: stages.length,
      tasks,
    },
    text: paragraphs(
      `${name}: ${plural(stages.length, 'stage')}, ${plural(tasks.length, 'node')}\nFormat: Workflow`,
      ...rows,
    ),
  };
}

/** What `validate` prints for a PRD or a task list: a JSON document, and a text for people. */
export function describeStories(prd: Stories, fileName: string): { document: object; text: string } {
  const { gates, ...outline } = outlineOfStories(prd, fileName);
  const { name, formatName, tag, tasks, order, notes } = outline;
  const rows = tasks.map(({ id, title, done, acceptance, dependsOn, leftOut }) =>
    lines(
      `[${done ? 'x' : ' '}] ${id}: ${title}${dependsOn.length > 0 ? ` (after ${listed(dependsOn)})` : ''}`,
      leftOut && `      Not run: ${leftOut}.`,
      ...acceptance.map((text) => `- ${text}`.replace(/^/gm, '      ')),
    ),
  );
  const text = paragraphs(
    lines(
      `${name}: ${plural(tasks.length, 'task')}, ${tasks.filter(({ done }) => done).length} done`,
      `Format: ${formatName}${tag === undefined ? '' : `, tag "${tag}"`}`,
    ),
    lines(...rows),
    lines(
      order.steps.length > 0 && `Order: ${order.steps.map((ids) => ids.join(' + ')).join(' > ')}`,
      order.rule,
      ...notes,
      gates.length > 0 && `These join the checks: ${gates.join('; ')}`,
    ),
  );
  return { document: { valid: true, ...outline, qualityGates: gates }, text };
}
