import { useDraft } from '../data/drafts.ts';
import { useRunStatuses } from '../data/summaries.ts';
import { useIsUnanswered } from '../data/unanswered.ts';
import { askForBudget } from '../run/budget.ts';
import { answerDraftKey } from '../run/word-drafts.ts';
import { useIsStill, useOnce } from '../ui/clicks.ts';
import { Button } from '../ui/primitives.tsx';
import { askForRedo } from '../workflow/redo.ts';
import { answer, type Question } from './answer.ts';
import type { Verdict } from './batch.ts';
import { TakeoverAnswers } from './takeover.tsx';

/** The kinds of question whose text says all that Approve and Reject do. */
const SELF_EVIDENT = ['decision', 'plan'];

const Outcomes = ({ question: { approve, always, reject } }: { question: Question }) => (
  <p className="w-full break-words text-muted text-xs">
    Approve: {approve}. {always && `Always: ${always.join(', ')}. `}Reject: {reject}.
  </p>
);

/**
 * The buttons that answer a question. They take no click just after they have appeared or moved, since that click was
 * aimed at something else. Give the question's id as the key of this or a parent.
 */
function Verdicts({ question, quiet }: { question: Question; quiet?: boolean }) {
  const { ref, isStill } = useIsStill();
  const { busy, runOnce } = useOnce();
  const isStopped = useRunStatuses()(question.runId) === 'stopped';
  const draft = useDraft(answerDraftKey(question));
  const isUnanswered = useIsUnanswered(answerDraftKey(question)) && !busy;
  const gives = (verdict: Verdict) => ({
    waiting: busy || !isStill,
    onClick: () => runOnce(() => answer([question], verdict)),
  });
  return (
    <div ref={ref} className="flex flex-wrap gap-1.5">
      {!SELF_EVIDENT.includes(question.kind) && <Outcomes question={question} />}
      <Button kind={quiet ? 'plain' : 'primary'} title={question.approve} {...gives('approve')}>
        Approve
      </Button>
      {question.always && (
        <Button title={`Allow from now on: ${question.always.join(', ')}`} {...gives('always')}>
          Always allow
        </Button>
      )}
      {question.redo && (
        <Button title={question.redo} waiting={busy || !isStill} onClick={() => runOnce(() => askForRedo(question))}>
          Redo…
        </Button>
      )}
      {question.kind === 'budget' && (
        <Button waiting={busy || !isStill} onClick={() => runOnce(() => askForBudget(question.runId))}>
          Set another…
        </Button>
      )}
      <Button title={question.reject} {...gives('reject')}>
        Reject
      </Button>
      <Button kind="quiet" {...gives('note')}>
        Approve with a note…
      </Button>
      {isStopped && !quiet && (
        <p className="w-full text-warn text-xs">Stopped. An answer takes effect once you resume the run.</p>
      )}
      {draft && (
        <p className="w-full truncate text-muted text-xs">
          {isUnanswered ? 'Sent, but no answer came' : 'Not sent yet'}: {draft}
        </p>
      )}
    </div>
  );
}

export const Answers = (props: { question: Question; quiet?: boolean }) =>
  props.question.kind === 'takeover' ? <TakeoverAnswers question={props.question} /> : <Verdicts {...props} />;

/** Takes the place of the buttons in a list that keeps an answered question in view. */
export const NoLongerWaits = () => <p className="flex h-8 items-center text-muted">This no longer waits for you.</p>;
