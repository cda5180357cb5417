import { useState } from 'react';
import { Link } from 'wouter';
import { plural } from '../../core/base/text.ts';
import { useProjectNames, useUnarchivedRuns } from '../data/summaries.ts';
import { answer, type Question } from '../questions/answer.ts';
import { Answers, NoLongerWaits } from '../questions/answers.tsx';
import type { Verdict } from '../questions/batch.ts';
import { QuestionText } from '../questions/question-text.tsx';
import { useHasSettled, useOnce } from '../ui/clicks.ts';
import { continuesTyping, isTyping, useKeys } from '../ui/keys.ts';
import { Badge, Button, Empty, Page } from '../ui/primitives.tsx';
import { scrollIntoViewRef } from '../ui/scroll-into-view.ts';
import { SteadyRow, useSteadyList } from '../ui/steady-list.tsx';
import { showCursor, useCursor } from './inbox-cursor.ts';

const KEYS: Record<string, Verdict> = { a: 'approve', n: 'note', r: 'reject' };
const STEP: Record<string, number> = { j: 1, arrowdown: 1, k: -1, arrowup: -1 };

/** The page of the run that shows what the question is about. */
function hrefOf({ runId, kind, taskId }: Question): string {
  if (kind === 'plan') return `/runs/${runId}/plan`;
  if (kind === 'pick' && taskId) return `/runs/${runId}/candidates?${new URLSearchParams({ task: taskId })}`;
  if (kind === 'gate' || kind === 'checkpoint') return `/runs/${runId}/workflow${taskId ? `/${taskId}` : ''}`;
  return `/runs/${runId}/${taskId ? `changes?${new URLSearchParams({ task: taskId })}` : 'chat'}`;
}

/** Caps Lock makes a capital letter too, and must not store a rule. */
const verdictOf = (key: string, { shiftKey }: KeyboardEvent) => (key === 'a' && shiftKey ? 'always' : KEYS[key]);

const isShortcut = (event: KeyboardEvent) => !(isTyping(event) || event.ctrlKey || event.metaKey || event.altKey);

type Listed = Question & { project: string };

/** A task that the user has taken over has buttons of its own. Approving it would submit work that may be half done. */
const takesVerdict = ({ kind }: Question) => kind !== 'takeover';

function Entry({ question, isGone }: { question: Listed; isGone: boolean }) {
  const nameOf = useProjectNames();
  const { kind, project, runId, taskId } = question;
  return (
    <div className="grid min-w-0 flex-1 grid-cols-1 gap-2">
      <div className="flex items-center gap-2 text-muted text-xs">
        <Badge tone={isGone ? 'muted' : 'warn'}>{kind}</Badge>
        <Link href={hrefOf(question)} className="truncate underline hover:text-text">
          {nameOf(project)} · run {runId}
          {taskId && ` · ${taskId}`}
        </Link>
      </div>
      <QuestionText question={question} />
      {isGone ? <NoLongerWaits /> : <Answers question={question} />}
    </div>
  );
}

export function Inbox() {
  const runs = useUnarchivedRuns();
  const [picked, setPicked] = useState<string[]>([]);
  const questions = runs
    .flatMap(({ runId, project, waitingFor }) => waitingFor.map((question) => ({ ...question, runId, project })))
    .sort((a, b) => a.at - b.at);
  const { rows, isHeld, listProps } = useSteadyList(questions);
  const { current, move, pointAt, isRead } = useCursor(
    rows.flatMap(({ item, isGone }) => (isGone || !takesVerdict(item) ? [] : item)),
  );
  // The page follows the cursor only for the keys, since scrolling after a click would move the list under the pointer.
  const [usesKeys, setUsesKeys] = useState(false);
  const scrollTo = usesKeys ? current?.id : undefined;
  const { busy, runOnce } = useOnce();
  const selectable = questions.filter(takesVerdict);
  const batch = selectable.filter(({ id }) => picked.includes(id));
  // Once a selection is answered, the keys act on the cursor's question again. A second key press must miss that too.
  const hasSelectionSettled = useHasSettled(batch.length > 0);
  const toggle = (id: string) =>
    setPicked(picked.includes(id) ? picked.filter((other) => other !== id) : [...picked, id]);

  function answerChosen(verdict: Verdict): void {
    if (batch.length > 0) runOnce(() => answer(batch, verdict));
    else if (current && isRead && hasSelectionSettled && showCursor()) runOnce(() => answer([current], verdict));
  }

  useKeys((event) => {
    if (selectable.length === 0 || !isShortcut(event)) return false;
    const key = event.key.toLowerCase();
    const [verdict, step] = [verdictOf(key, event), STEP[key]];
    const isText = continuesTyping(event);
    if (step) move(step);
    else if (isText) return false;
    else if (key === 'x' && current) toggle(current.id);
    else if (verdict && !event.repeat) answerChosen(verdict);
    else return false;
    setUsesKeys(true);
    return true;
  });

  const batchButton = (verdict: Verdict, verb: string, rest = '') => (
    <Button waiting={busy} onClick={() => answerChosen(verdict)}>
      <span>
        {verb} <span className="max-md:sr-only">selected</span> {rest}
      </span>
    </Button>
  );
  return (
    <Page title="Inbox">
      <div className="card" onPointerDown={() => setUsesKeys(false)} {...listProps}>
        {rows.length > 0 && (
          // It never wraps, since a second line would put its buttons where the box of the first question was.
          <div className="row relative min-h-13 overflow-x-auto border-b">
            <input
              type="checkbox"
              className="shrink-0"
              aria-label="Select all"
              disabled={selectable.length === 0}
              checked={batch.length > 0 && batch.length === selectable.length}
              onChange={({ target }) => setPicked(target.checked ? selectable.map(({ id }) => id) : [])}
            />
            <span className="mr-auto shrink-0 text-muted">
              {batch.length > 0 ? `${batch.length} selected` : plural(questions.length, 'question')}
            </span>
            {batch.length > 0 && (
              <>
                {batchButton('approve', 'Approve')}
                {batchButton('reject', 'Reject')}
                {batch.some(({ always }) => always) && batchButton('always', 'Always allow')}
                {batchButton('note', 'Approve', 'with a note…')}
              </>
            )}
          </div>
        )}
        <ul className="divide-y">
          {rows.map(({ item: question, isGone }) => (
            <SteadyRow
              key={question.id}
              isHeld={isHeld}
              ref={question.id === scrollTo ? scrollIntoViewRef : undefined}
              aria-current={question === current}
              onPointerDown={() => isGone || pointAt(question)}
              onFocus={() => isGone || pointAt(question)}
              className="aria-[current=true]:shadow-[inset_2px_0_var(--color-accent)]"
            >
              <div className="flex items-start gap-2.5 p-3.5">
                <input
                  type="checkbox"
                  className="mt-1"
                  aria-label={`Select ${question.id}`}
                  disabled={isGone || !takesVerdict(question)}
                  checked={!isGone && picked.includes(question.id)}
                  onChange={() => toggle(question.id)}
                />
                <Entry question={question} isGone={isGone} />
              </div>
            </SteadyRow>
          ))}
        </ul>
        {questions.length === 0 && (
          <Empty>
            Nothing waits for you. Permissions, held changes, gates and decisions from all projects come here.
          </Empty>
        )}
      </div>
      {selectable.length > 0 && (
        <p className="text-center text-muted text-xs max-md:hidden">
          J and K move · X selects · A approves · N approves with a note · Shift A always allows · R rejects
        </p>
      )}
    </Page>
  );
}
