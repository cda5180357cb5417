import { isClosed } from '../../core/state/task.ts';
import { nodesOf } from '../../kinds/workflow/state.ts';
import { useRun } from '../run/context.ts';
import { Empty, Scroll } from '../ui/primitives.tsx';
import { NodePanel } from './node-panel.tsx';
import { Stages } from './stages.tsx';

export default function WorkflowTab({ view }: { view?: string }) {
  const { run } = useRun();
  const nodes = nodesOf(run);
  const named = run.workflow?.nodes.get(view ?? '');
  const shown =
    named ??
    nodes.find(({ task, admittedAt }) => admittedAt !== undefined && !isClosed(task)) ??
    nodes.findLast(({ drafts }) => drafts.length > 0) ??
    nodes[0];
  if (!shown) return <Empty>The plan has not been read yet.</Empty>;
  return (
    <div className="flex min-h-0 flex-1">
      <Scroll className={`w-full shrink-0 lg:w-80 lg:border-r xl:w-96 ${named ? 'max-lg:hidden' : ''}`}>
        <Stages current={shown.spec.id} />
      </Scroll>
      <Scroll key={shown.spec.id} className={`min-w-0 flex-1 bg-surface ${named ? '' : 'max-lg:hidden'}`}>
        <NodePanel node={shown} follows={!named} />
      </Scroll>
    </div>
  );
}
