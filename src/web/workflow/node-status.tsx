import { type FlowNode, isDisputed } from '../../core/workflow/workflow.ts';
import { useRun } from '../run/context.ts';
import { Badge, Status } from '../ui/parts.tsx';

export function NodeStatus({ node }: { node: FlowNode }) {
  const { report } = useRun();
  const status = report.tasks.find(({ id }) => id === node.spec.id)?.status;
  if (isDisputed(node)) return <Badge tone="warn">Disputed</Badge>;
  return status && <Status of={status} />;
}
