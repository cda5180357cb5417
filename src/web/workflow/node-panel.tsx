import { ArrowLeft, Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { dotted } from '../../core/base/text.ts';
import { isFinished } from '../../core/state/run.ts';
import { money } from '../../core/state/spend.ts';
import { isClosed } from '../../core/state/task.ts';
import { agentIdOf, artifactOf, isDisputed, type WorkflowNode, WRITER } from '../../kinds/workflow/state.ts';
import { asksModel } from '../../plans/workflow-schema.ts';
import { GivenNotes } from '../crew/given-notes.tsx';
import { OpenQuestions } from '../questions/open-questions.tsx';
import { useRun } from '../run/context.ts';
import { taskActions } from '../tasks/actions.ts';
import { useHasSettled } from '../ui/clicks.ts';
import { Button, Note } from '../ui/primitives.tsx';
import { Artifact } from './artifact.tsx';
import { Contract } from './contract.tsx';
import { Drafts, hasHistory } from './drafts.tsx';
import { NodeStatus } from './node-status.tsx';

const NODE_ACTIONS = ['retry_task', 'reopen_task', 'pause_task', 'resume_task', 'skip_task'];

const LAPSED_RULING = {
  overruled: 'This decision to end the run no longer holds, since a node after it was retried.',
  outdated: 'This decision to end the run no longer holds, since an earlier node was retried.',
};

function download(path: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: path.replace(/.*\//, '') }).click();
  URL.revokeObjectURL(href);
}

function titleOfOutput(node: WorkflowNode): string {
  if (node.task.phase === 'done' || !artifactOf(node)) return 'Artifact';
  return node.spec.checkpoint ? 'Earlier decision, which no longer holds' : 'Latest draft';
}

const Section = ({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) => (
  <section aria-label={title} className="grid grid-cols-1 gap-2.5 border-t pt-3">
    <div className="flex min-h-7 items-center justify-between gap-3">
      <h3 className="font-semibold">{title}</h3>
      {action}
    </div>
    {children}
  </section>
);

/**
 * With `follows`, the address names no node, and the panel passes from node to node as the run goes on. Its buttons then
 * take no click that was aimed at the node before, and using one keeps the panel on this node.
 */
export function NodePanel({ node, follows }: { node: WorkflowNode; follows: boolean }) {
  const [, navigate] = useLocation();
  const hasSettled = useHasSettled(node.spec.id);
  const { run, report, replaying } = useRun();
  const { spec, stage, task } = node;
  const path = spec.contract.outputPath;
  const artifact = artifactOf(node);
  const row = report.tasks.find(({ id }) => id === spec.id);
  const card = { runId: run.id, finished: isFinished(run), past: replaying, hasNoAuthor: !asksModel(spec) };
  const menuItems = row ? taskActions({ ...row, ...card }) : [];
  function stayAndAct(act: () => unknown): unknown {
    navigate(`/runs/${run.id}/workflow/${spec.id}`, { replace: true });
    return act();
  }
  return (
    <article aria-label={`Node ${spec.id}`} className="mx-auto grid max-w-3xl grid-cols-1 gap-4 p-4 lg:px-6">
      <Link href={`/runs/${run.id}/workflow`} className="flex w-fit items-center gap-1.5 text-muted lg:hidden">
        <ArrowLeft /> All stages
      </Link>
      <div className="flex flex-wrap items-center gap-2">
        <div className="min-w-0 flex-1 basis-40">
          <div className="flex items-center gap-2">
            <h2 className="truncate font-semibold text-base">{spec.id}</h2>
            <NodeStatus node={node} />
          </div>
          <p className="truncate text-muted text-xs">{dotted(stage.title, row && money(row))}</p>
        </div>
        {menuItems
          .filter(({ name }) => NODE_ACTIONS.includes(name))
          .map(({ label, act }) => (
            <Button key={label} waiting={follows && !hasSettled} onClick={() => stayAndAct(act)}>
              {label}
            </Button>
          ))}
      </div>
      {/* A wide page shows them in the list of stages beside this. */}
      <div className="grid grid-cols-1 gap-2 empty:hidden lg:hidden">
        <OpenQuestions about={(subject) => 'taskId' in subject && subject.taskId === spec.id} />
      </div>
      {isDisputed(node) && (
        <Note tone="warn">
          The judge did not accept this draft, and no repair is left: {artifact?.verdict?.feedback}
        </Note>
      )}
      {node.rulingIs && <Note tone="warn">{LAPSED_RULING[node.rulingIs]}</Note>}
      {task.reason && (
        <Note tone={task.phase === 'failed' ? 'bad' : 'muted'}>
          {task.reason.replace(/^./, (first) => first.toUpperCase())}
        </Note>
      )}
      <Section
        title={titleOfOutput(node)}
        action={
          artifact && (
            <Button
              kind="quiet"
              className="h-7 min-w-0 shrink"
              title="Download"
              onClick={() => download(path, artifact.text)}
            >
              <Download /> <span className="truncate">{path}</span>
            </Button>
          )
        }
      >
        {artifact ? (
          <Artifact path={spec.checkpoint ? 'decision.json' : path} text={artifact.text} />
        ) : (
          <p className="break-words text-muted">
            {path} {isClosed(task) ? 'was not written' : 'has not been written yet'}.
          </p>
        )}
      </Section>
      {hasHistory(node) && (
        <Section title="Verdicts and repairs">
          <Drafts node={node} artifact={artifact} />
        </Section>
      )}
      <Section title="Contract">
        <Contract node={node} />
      </Section>
      <GivenNotes agentId={agentIdOf(node, WRITER)} />
    </article>
  );
}
