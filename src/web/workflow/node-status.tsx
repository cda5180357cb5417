import { isDisputed, type WorkflowNode } from '../../kinds/workflow/state.ts';
import { shownStatus } from '../../views/summary.ts';
import { useRun } from '../run/context.ts';
import { Badge, Status } from '../ui/primitives.tsx';

export function NodeStatus({ node }: { node: WorkflowNode }) {
  const { report } = useRun();
  const task = report.tasks.find(({ id }) => id === node.spec.id);
  if (isDisputed(node)) return <Badge tone="warn">Disputed</Badge>;
  return task && <Status of={shownStatus(task)} />;
}
