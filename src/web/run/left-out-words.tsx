import { isFinished } from '../../core/state/run.ts';
import { actionsFor } from '../../views/actions.ts';
import { draftOf, setDraft, useDraftKeysFrom } from '../data/drafts.ts';
import { useOpenDraftKeys } from '../ui/ask.tsx';
import { Button, Note, Scroll } from '../ui/primitives.tsx';
import { type RunView, useRun } from './context.ts';
import { actionDraftKey, answerDraftKey, wordDraftPrefix } from './word-drafts.ts';

const TAKEOVER_COMMANDS = ['submit_task', 'hand_back_task'];

/** The keys of the drafts that one of the run's questions or actions would show. */
function offeredKeys({ run, report }: RunView): string[] {
  const actionKeys = report.tasks.flatMap((task) => [
    ...actionsFor(task, isFinished(run)).map(({ name, taskId }) => actionDraftKey(run.id, name, taskId)),
    ...(task.taken ? TAKEOVER_COMMANDS.map((name) => actionDraftKey(run.id, name, task.id)) : []),
  ]);
  return [...actionKeys, ...report.waitingFor.map((question) => answerDraftKey({ ...question, runId: run.id }))];
}

/** The unsent reasons and instructions whose question or action is gone, to be copied or discarded. */
export function LeftOutWords() {
  const view = useRun();
  const keys = useDraftKeysFrom(wordDraftPrefix(view.run.id));
  const openKeys = useOpenDraftKeys() ?? [];
  if (keys.length === 0 || view.replaying) return null;
  const reachable = new Set([...openKeys, ...offeredKeys(view)]);
  return keys
    .filter((key) => !reachable.has(key))
    .map((key) => (
      <section key={key} aria-label="Unsent words" className="px-4 pt-2">
        <Note tone="warn">
          <div className="flex items-center justify-between gap-2">
            You had not sent this, and the question or action that it was for is gone.
            <Button onClick={() => setDraft(key, undefined)}>Discard</Button>
          </div>
          <Scroll className="max-h-[15vh] text-text">{draftOf(key)}</Scroll>
        </Note>
      </section>
    ));
}
