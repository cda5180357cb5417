import { Lock, LockOpen } from 'lucide-react';
import { Link } from 'wouter';
import { dotted, plural } from '../../core/base/text.ts';
import { nodesOf, repairsOf, type WorkflowNode, workflowOf } from '../../kinds/workflow/state.ts';
import type { PlanStage } from '../../plans/workflow-schema.ts';
import { OpenQuestions } from '../questions/open-questions.tsx';
import { useRun } from '../run/context.ts';
import { NodeStatus } from './node-status.tsx';

function NodeRow({ node, current }: { node: WorkflowNode; current: boolean }) {
  const { run } = useRun();
  const { id, kind, contract } = node.spec;
  const repairs = repairsOf(node);
  return (
    <li>
      <Link
        href={`/runs/${run.id}/workflow/${id}`}
        aria-current={current || undefined}
        className="flex items-center gap-3 px-3 py-2 -outline-offset-2 hover:bg-hover lg:aria-[current]:shadow-[inset_2px_0_var(--color-accent)]"
      >
        <span className="min-w-0 flex-1">
          <span className="block truncate font-medium">{id}</span>
          <span className="block truncate text-muted text-xs">
            {dotted(kind !== 'agent' && kind, contract.outputPath, repairs > 0 && plural(repairs, 'repair'))}
          </span>
        </span>
        <NodeStatus node={node} />
      </Link>
    </li>
  );
}

function Stage({ stage, number, current }: { stage: PlanStage; number: number; current: string }) {
  const { run } = useRun();
  const nodes = nodesOf(run, stage);
  const opened = workflowOf(run).openedGates.has(stage.id);
  return (
    <section aria-label={stage.title} className="grid grid-cols-1 gap-2">
      <div className="flex items-center gap-2">
        <span className="text-muted tabular-nums">{number}</span>
        <h2 className="min-w-0 flex-1 truncate font-semibold">{stage.title}</h2>
        {stage.gate === 'human' && (
          <span className="flex shrink-0 items-center gap-1 text-muted text-xs">
            {opened ? <LockOpen className="size-3.5" /> : <Lock className="size-3.5" />}
            {opened ? 'Gate opened' : 'Gate'}
          </span>
        )}
      </div>
      <OpenQuestions
        about={(subject) =>
          subject.kind === 'gate'
            ? subject.stageId === stage.id
            : 'taskId' in subject && nodes.some(({ spec }) => spec.id === subject.taskId)
        }
      />
      <ul className="card divide-y overflow-hidden">
        {nodes.map((node) => (
          <NodeRow key={node.spec.id} node={node} current={node.spec.id === current} />
        ))}
      </ul>
    </section>
  );
}

export function Stages({ current }: { current: string }) {
  const { plan } = workflowOf(useRun().run);
  return (
    <div className="grid grid-cols-1 gap-4 p-4">
      <p className="line-clamp-4 break-words text-muted">{plan.description}</p>
      <OpenQuestions about={(subject) => subject.kind !== 'gate' && !('taskId' in subject)} />
      {plan.stages.map((stage, i) => (
        <Stage key={stage.id} stage={stage} number={i + 1} current={current} />
      ))}
    </div>
  );
}
