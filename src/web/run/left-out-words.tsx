import type { ReactNode } from 'react';
import { isFinished } from '../../core/state/run.ts';
import { actionsFor } from '../../views/actions.ts';
import { useDraft, useDraftKeysFrom } from '../data/drafts.ts';
import { MAY_HAVE_ARRIVED, useIsUnanswered } from '../data/unanswered.ts';
import { titledDraftKey, useOpenDraftKeys } from '../ui/ask.tsx';
import { type RunView, useRun } from './context.ts';
import { LeftOverDraft } from './left-over.tsx';
import { actionDraftKey, answerDraftKey, decisionDraftKey, wordDraftPrefix } from './word-drafts.ts';

const TAKEOVER_COMMANDS = ['submit_task', 'hand_back_task'];

/** The keys of the drafts that one of the run's questions or actions would show. */
function offeredKeys({ run, report }: RunView): string[] {
  const actionKeys = report.tasks.flatMap((task) => [
    ...actionsFor(task, isFinished(run)).map(({ name, taskId }) => actionDraftKey(run.id, name, taskId)),
    ...(task.taken ? TAKEOVER_COMMANDS.map((name) => actionDraftKey(run.id, name, task.id)) : []),
  ]);
  const decisionKeys = [...run.decisions.values()]
    .filter(({ status }) => status === 'recorded')
    .map(({ id }) => decisionDraftKey(run.id, id));
  return [
    ...actionKeys,
    ...decisionKeys,
    ...report.waitingFor.map((question) => answerDraftKey({ ...question, runId: run.id })),
  ];
}

function Unsent({ draftKey, children }: { draftKey: string; children: ReactNode }) {
  const text = useDraft(draftKey);
  const isUnanswered = useIsUnanswered(draftKey);
  if (useOpenDraftKeys()?.includes(draftKey)) return null;
  return (
    <LeftOverDraft label="Unsent words" draftKey={draftKey} text={text}>
      {isUnanswered ? MAY_HAVE_ARRIVED : children}
    </LeftOverDraft>
  );
}

/**
 * What the user typed into a dialog and has not sent, to be copied or discarded. A draft for a question or a task's action
 * is shown only once that is gone. The others are always shown, since it is not known whether their dialogs are offered.
 */
export function LeftOutWords() {
  const view = useRun();
  const titledPrefix = titledDraftKey(`/runs/${view.run.id}`);
  const titledKeys = useDraftKeysFrom(titledPrefix);
  const keys = useDraftKeysFrom(wordDraftPrefix(view.run.id));
  if (view.replaying) return null;
  const offered = new Set(keys.length > 0 ? offeredKeys(view) : []);
  return (
    <div className="max-h-[30vh] overflow-y-auto">
      {keys
        .filter((key) => !offered.has(key))
        .map((key) => (
          <Unsent key={key} draftKey={key}>
            You had not sent this, and the question or action that it was for is gone.
          </Unsent>
        ))}
      {titledKeys.map((key) => (
        <Unsent key={key} draftKey={key}>
          You began “{key.slice(titledPrefix.length)}” and have not sent it.
        </Unsent>
      ))}
    </div>
  );
}
