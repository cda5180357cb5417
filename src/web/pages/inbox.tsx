import { useState } from 'react';
import { Link } from 'wouter';
import { listed, plural } from '../../core/base/text.ts';
import type { Summary } from '../../views/summary.ts';
import { postCommand } from '../data/api.ts';
import { useProjectNames, useSummaries } from '../data/summaries.ts';
import { ask } from '../ui/dialog.tsx';
import { isTyping, useKeys } from '../ui/keys.ts';
import { Badge, Button, Empty, Page } from '../ui/primitives.tsx';
import { scrollIntoViewRef } from '../ui/scroll-into-view.ts';

export type Question = Summary['waitingFor'][number] & { runId: string };
type Verdict = 'approve' | 'always' | 'reject';

async function answer(questions: Question[], verdict: Verdict): Promise<void> {
  const title = `Reject ${questions.length === 1 ? 'this' : plural(questions.length, 'request')}`;
  const text = `This will ${listed([...new Set(questions.map(({ reject }) => reject))])}.`;
  const reason =
    verdict === 'reject'
      ? await ask({ title, text, submitLabel: 'Reject', field: 'Reason, which goes back to the crew' })
      : '';
  if (reason === undefined) return;
  // Storing a rule may settle other questions before their own answers arrive, so answers that store one go last.
  const storesRule = (question: Question) => verdict === 'always' && question.always !== undefined;
  await Promise.all(
    questions
      .toSorted((a, b) => Number(storesRule(a)) - Number(storesRule(b)))
      .map((question) =>
        postCommand(question.runId, verdict === 'reject' ? 'reject' : 'approve', {
          id: question.id,
          reason,
          always: storesRule(question),
        }),
      ),
  );
}

export function Answers({ question, quiet }: { question: Question; quiet?: boolean }) {
  return (
    <div className="flex flex-wrap gap-1.5">
      <Button kind={quiet ? 'plain' : 'primary'} title={question.approve} onClick={() => answer([question], 'approve')}>
        Approve
      </Button>
      {question.always && (
        <Button title={`Allow from now on: ${question.always.join(', ')}`} onClick={() => answer([question], 'always')}>
          Always allow
        </Button>
      )}
      <Button title={question.reject} onClick={() => answer([question], 'reject')}>
        Reject
      </Button>
    </div>
  );
}

const TAB_OF: Record<string, string> = { change: 'changes', gate: 'workflow', checkpoint: 'workflow' };
const KEYS: Record<string, Verdict> = { a: 'approve', A: 'always', r: 'reject' };
const STEP: Record<string, number> = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

export function Inbox() {
  const runs = useSummaries((summaries) => summaries.runs);
  const nameOf = useProjectNames();
  const [cursor, setCursor] = useState(0);
  const [picked, setPicked] = useState<string[]>([]);
  // Oldest first, so that a new question never changes which one the cursor is on.
  const questions = runs
    .flatMap(({ runId, project, waitingFor }) => waitingFor.map((question) => ({ ...question, runId, project })))
    .sort((a, b) => a.at - b.at);
  const at = Math.min(cursor, questions.length - 1);
  const current = questions[at];
  const batch = questions.filter(({ id }) => picked.includes(id));
  const toggle = (id: string) =>
    setPicked(picked.includes(id) ? picked.filter((other) => other !== id) : [...picked, id]);

  useKeys((event) => {
    if (!current || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return false;
    const [verdict, step] = [KEYS[event.key], STEP[event.key]];
    if (step) setCursor(Math.max(0, at + step));
    else if (event.key === 'x') toggle(current.id);
    else if (verdict && !event.repeat) void answer(batch.length > 0 ? batch : [current], verdict);
    else return false;
    return true;
  });

  return (
    <Page title="Inbox">
      <div className="card">
        {questions.length === 0 ? (
          <Empty>
            Nothing waits for you. Permissions, held changes, gates and decisions from all projects come here.
          </Empty>
        ) : (
          <div className="row min-h-12 flex-wrap border-b">
            <input
              type="checkbox"
              aria-label="Select all"
              checked={batch.length === questions.length}
              onChange={({ target }) => setPicked(target.checked ? questions.map(({ id }) => id) : [])}
            />
            <span className="mr-auto text-muted">
              {batch.length > 0 ? `${batch.length} selected` : plural(questions.length, 'question')}
            </span>
            {batch.length > 0 && <Button onClick={() => answer(batch, 'approve')}>Approve selected</Button>}
            {batch.some(({ always }) => always) && (
              <Button onClick={() => answer(batch, 'always')}>Always allow selected</Button>
            )}
            {batch.length > 0 && <Button onClick={() => answer(batch, 'reject')}>Reject selected</Button>}
          </div>
        )}
        <ul className="divide-y">
          {questions.map((question) => (
            <li
              key={question.id}
              ref={question === current ? scrollIntoViewRef : undefined}
              aria-current={question === current}
              className="flex items-start gap-2.5 p-3.5 aria-[current=true]:shadow-[inset_2px_0_var(--color-accent)]"
            >
              <input
                type="checkbox"
                className="mt-1"
                aria-label={`Select ${question.id}`}
                checked={picked.includes(question.id)}
                onChange={() => toggle(question.id)}
              />
              <div className="grid min-w-0 flex-1 grid-cols-1 gap-2">
                <div className="flex items-center gap-2 text-muted text-xs">
                  <Badge tone="warn">{question.kind}</Badge>
                  <Link
                    href={`/runs/${question.runId}/${TAB_OF[question.kind] ?? 'chat'}`}
                    className="truncate hover:underline"
                  >
                    {nameOf(question.project)} · run {question.runId}
                  </Link>
                </div>
                <p className="break-words">{question.summary}</p>
                {question.kind !== 'decision' && (
                  <p className="break-words text-muted text-xs">
                    Approve: {question.approve}. {question.always && `Always: ${question.always.join(', ')}. `}Reject:{' '}
                    {question.reject}.
                  </p>
                )}
                <Answers question={question} />
              </div>
            </li>
          ))}
        </ul>
      </div>
      {current && (
        <p className="text-center text-muted text-xs max-md:hidden">
          J and K move · X selects · A approves · Shift A always allows · R rejects
        </p>
      )}
    </Page>
  );
}
