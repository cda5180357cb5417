import { useState } from 'react';
import type { Verdict } from '../../core/state/submission.ts';
import type { Draft, WorkflowNode } from '../../kinds/workflow/state.ts';
import type { Tone } from '../ui/format.ts';
import { Dot } from '../ui/primitives.tsx';
import { Artifact } from './artifact.tsx';

type Finding = [tone: Tone, what: string, detail?: string];

function findingOf({ by, verdict, feedback }: Verdict): Finding {
  const who = by === 'user' ? 'You' : 'The judge';
  return verdict === 'approve' ? ['ok', `${who} accepted it`, feedback] : ['warn', `${who} returned it`, feedback];
}

function findingsOn({ spec, task, drafts }: WorkflowNode, draft: Draft): Finding[] {
  const { errors, check, verdict, rejection } = draft;
  if (errors.length > 0) return [['bad', 'Broke the contract', errors.join('\n')]];
  const found: Finding[] = [];
  if (spec.contract.schema !== undefined && !spec.checkpoint) found.push(['ok', 'Meets the schema']);
  if (check) found.push(check.ok ? ['ok', 'Passed the checks'] : ['bad', 'Failed a check', check.report]);
  if (rejection) found.push(['warn', 'You returned it', rejection.reason]);
  else if (verdict) found.push(findingOf(verdict));
  else if (task.phase === 'review' && draft === drafts.at(-1)) found.push(['violet', 'Waits for a verdict']);
  return found;
}

function Reply({ path, text }: { path: string; text: string }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="w-fit cursor-pointer py-1 text-muted text-xs hover:text-text">What it replied</summary>
      {open && <Artifact path={path} text={text} />}
    </details>
  );
}

export const hasHistory = (node: WorkflowNode): boolean =>
  node.drafts.some((draft) => findingsOn(node, draft).length > 0);

/**
 * Lists a node's drafts with the results of the schema, the checks and the judge. The text of `artifact` is left out,
 * since the panel shows it above.
 */
export function Drafts({ node, artifact }: { node: WorkflowNode; artifact?: Draft }) {
  return (
    <ol className="grid grid-cols-1 gap-3">
      {node.drafts.map((draft, i) => (
        <li key={i} className="flex gap-3 max-sm:flex-col max-sm:gap-1">
          <span className="w-20 shrink-0 text-muted">Attempt {draft.attempt}</span>
          <div className="grid min-w-0 flex-1 grid-cols-1 gap-1">
            {findingsOn(node, draft).map(([tone, what, detail]) => (
              <div key={what}>
                <div className="flex items-center gap-2">
                  <Dot tone={tone} /> {what}
                </div>
                {detail && <p className="whitespace-pre-wrap break-words pl-4 text-muted">{detail}</p>}
              </div>
            ))}
            {draft === artifact && findingsOn(node, draft).length === 0 && (
              <p className="text-muted">It is shown above.</p>
            )}
            {draft !== artifact && draft.text && <Reply path={node.spec.contract.outputPath} text={draft.text} />}
          </div>
        </li>
      ))}
    </ol>
  );
}
