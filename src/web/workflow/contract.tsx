import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { dotted } from '../../core/base/text.ts';
import { agentIdOf, JUDGE, type WorkflowNode, WRITER } from '../../kinds/workflow/state.ts';
import { useRun } from '../run/context.ts';
import { Code } from './artifact.tsx';

const LINK = 'text-accent underline underline-offset-2';

const Term = ({ name, children }: { name: string; children: ReactNode }) =>
  children && (
    <div className="flex gap-3 max-sm:flex-col max-sm:gap-0.5">
      <dt className="w-20 shrink-0 text-muted">{name}</dt>
      <dd className="min-w-0 flex-1 whitespace-pre-wrap break-words">{children}</dd>
    </div>
  );

/** What a node is asked for, what it is given and what its result must meet. */
export function Contract({ node }: { node: WorkflowNode }) {
  const { run, report } = useRun();
  const { spec, stage, task, incompleteInputs } = node;
  const { schema, judge } = spec.contract;
  const paths = [...stage.sharedInject, ...spec.inject].map((file) => (typeof file === 'string' ? file : file.path));
  const inputWarning = (name: string) => {
    const input = incompleteInputs?.find((each) => each.name === name);
    return input && <span className="text-warn"> ({input.cut ? 'cut short' : 'missing'})</span>;
  };
  const agentLink = (role: string) => {
    const { id, provider, model } = report.agents.find((each) => each.id === agentIdOf(node, role)) ?? {};
    return (
      id && (
        <Link href={`/runs/${run.id}/chat/${id}`} className={LINK}>
          {dotted(provider, model)}
        </Link>
      )
    );
  };
  return (
    <dl className="grid grid-cols-1 gap-2.5">
      <Term name="Task">{task.description}</Term>
      <Term name="Inputs">
        {task.dependsOn.length + paths.length > 0 && (
          <span className="flex flex-wrap gap-x-3 gap-y-1">
            {task.dependsOn.map((id) => (
              <span key={id}>
                <Link href={`/runs/${run.id}/workflow/${id}`} className={LINK}>
                  {id}
                </Link>
                {inputWarning(id)}
              </span>
            ))}
            {[...new Set(paths)].map((path) => (
              <span key={path} className="min-w-0">
                {path}
                {inputWarning(path)}
              </span>
            ))}
          </span>
        )}
      </Term>
      <Term name="Function">{spec.compute?.id}</Term>
      <Term name="Checkpoint">{dotted(spec.checkpoint?.mode, spec.checkpoint?.rubric)}</Term>
      <Term name="Writer">{agentLink(WRITER)}</Term>
      <Term name="Judge">{agentLink(JUDGE)}</Term>
      <Term name="Rubric">
        {judge && (
          <>
            {judge.rubric}
            <span className="block text-muted text-xs">
              If the judge still objects after the last repair, the node{' '}
              {judge.onReturn === 'fail-node' ? 'fails' : 'is marked as disputed'}.
            </span>
          </>
        )}
      </Term>
      <Term name="Schema">{schema !== undefined && <Code path="schema.json" text={JSON.stringify(schema)} />}</Term>
    </dl>
  );
}
