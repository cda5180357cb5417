import type { Failure, MovedHead } from '../base/outcomes.ts';
import type { Event } from '../events/event.ts';
import { describeFailure } from '../prompts/feedback.ts';
import { flakeNoted } from '../rules/blame.ts';
import { headRechecked } from '../rules/environment.ts';
import { detectionFinished, headChecked } from '../rules/head.ts';
import { warned } from '../rules/inbox.ts';
import { batchBuilt, batchChecked, batchLanded } from '../rules/merge-queue.ts';
import { ask } from '../rules/question.ts';
import { hasFault, QUEUE } from '../state/approval.ts';
import { batchOf } from '../state/queue.ts';
import type { Run } from '../state/run.ts';
import type { EffectHandlers } from './effect.ts';

/** A failure of git or of the machine. The queue waits until a person has answered. */
const queueFault =
  (doing: string) =>
  (run: Run, _effect: unknown, message: string): Event[] =>
    hasFault(run, QUEUE) ? [] : [ask(run, { kind: 'fault', of: QUEUE }, `Could not ${doing}: ${message}`)];

const headMoved = ({ commit, missing }: MovedHead): Event[] => [{ type: 'head.moved', commit, missing }];

/** A hook that fails, or can't be run, only causes a warning. */
function hookRan(run: Run, failure?: Failure, warning?: string): Event[] {
  const hook = run.hooks[0]?.name ?? '';
  const ran: Event = { type: 'hook.ran', hook, failure };
  return warning ? [ran, warned(`${hook}: ${warning}`)] : [ran];
}

export const branchHandlers = {
  detectChecks: {
    onResult: (run, { commit }, found) => detectionFinished(run, commit, found),
    onError: queueFault('look for checks'),
  },
  checkHead: {
    onResult: (run, _effect, checked) => headChecked(run, checked),
    onError: queueFault('run the checks'),
  },
  recheckHead: {
    onResult: (run, _effect, checked, now) => headRechecked(run, checked, now),
    onError: queueFault('run the checks'),
  },
  examineTests: {
    onResult: (_run, { taskId }, result) => [
      ...flakeNoted(result, [taskId]),
      { type: 'tests.examined', taskId, evidence: result.evidence },
    ],
    onError: queueFault('run the old tests on new work'),
  },
  compareCandidates: {
    onResult: (_run, { taskId }, comparison) => [{ type: 'candidates.compared', taskId, comparison }],
    onError: queueFault('compare the candidates of a task'),
  },
  build: {
    onResult: (run, _effect, candidate) => batchBuilt(run, candidate),
    onError: queueFault('merge the waiting tasks'),
  },
  check: {
    onResult: (run, _effect, checked) => batchChecked(run, batchOf(run.queue), checked),
    onError: queueFault('run the checks'),
  },
  land: {
    onResult: (run, _effect, moved) => (moved ? headMoved(moved) : batchLanded(run, batchOf(run.queue))),
    onError: queueFault("move the run's branch"),
  },
  confirmHead: {
    onResult: (_run, _effect, moved) => (moved ? headMoved(moved) : [{ type: 'head.confirmed' }]),
    onError: queueFault("read the run's branch"),
  },
  hook: {
    onResult: (run, _effect, failure) =>
      hookRan(run, failure, failure && `${describeFailure(failure)}. See ${failure.log}`),
    onError: (run, _effect, message) => hookRan(run, undefined, message),
  },
  evict: {
    onResult: (_run, { taskId }) => [{ type: 'task.evicted', taskId }],
    onError: (_run, { taskId }, message) => [
      { type: 'task.evicted', taskId },
      warned(`The changes of ${taskId} are still in the shared folder: ${message}`),
    ],
  },
} satisfies Partial<EffectHandlers>;
