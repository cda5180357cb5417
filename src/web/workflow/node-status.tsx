import { isDisputed, type WorkflowNode } from '../../kinds/workflow/state.ts';
import { useRun } from '../run/context.ts';
import { Badge, Status } from '../ui/primitives.tsx';

export function NodeStatus({ node }: { node: WorkflowNode }) {
  const { report } = useRun();
  const status = report.tasks.find(({ id }) => id === node.spec.id)?.status;
  if (isDisputed(node)) return <Badge tone="warn">Disputed</Badge>;
  return status && <Status of={status} />;
}
