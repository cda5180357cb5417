import { dotted, lines, listed, paragraphs, plural } from '../../core/base/text.ts';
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
    document: { valid: true, kind: 'workflow', name, stages: stages.length, tasks },
    text: paragraphs(`${name}: ${plural(stages.length, 'stage')}, ${plural(tasks.length, 'node')}`, ...rows),
  };
}
