import { modelSpecOf } from '../base/models.ts';
import { USER } from '../base/roles.ts';
import { lines, listed, oneLine, quote } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { approvalsOfKind, type SubjectOf } from '../state/approval.ts';
import { verdictsOf } from '../state/attempt.ts';
import type { Comparison } from '../state/candidates.ts';
import {
  candidateAuthors,
  candidatesOf,
  currentComparison,
  finalistsOf,
  hasFinished,
  isUndecided,
  triesOf,
} from '../state/candidates.ts';
import { modelForTask } from '../state/ladder.ts';
import { listedModels, parseReviewer } from '../state/roster.ts';
import { agentsOf, freeTaskId, type Run, taskOf, tasksOf } from '../state/run.ts';
import { isClosed, type Task } from '../state/task.ts';
import { bestByEvidence, choose, endCandidates, mostPromising, onlyFinalist } from './choosing.ts';
import { cancelTurns } from './inbox.ts';
import { awaitsAuthor } from './late-changes.ts';
import { ask, type QuestionType } from './question.ts';
import { firstEvents } from './rule.ts';
import { failTask } from './send-back.ts';
import { findOrCreateAgent } from './staffing.ts';

/** The role's models, if it has several. A model that overrides a provider's preferences still does so. */
function modelsOfRole({ roster }: Run, role: string): string[] {
  const specs = listedModels(roster, role).map((preference) =>
    Object.hasOwn(roster.models, preference.provider) ? preference.provider : modelSpecOf(preference),
  );
  return specs.length > 1 ? specs : [];
}

/** The model of each try at the task. They take turns through the role's, unless the task names one or the role has a ladder. */
export function candidateModels(run: Run, task: Task): (string | undefined)[] {
  const named = modelForTask(run, task);
  const models = named || triesOf(run, task) === 1 ? [] : modelsOfRole(run, task.role);
  return Array.from({ length: triesOf(run, task) }, (_, index) => models[index % models.length] ?? named);
}

export function startCandidates(run: Run, task: Task): Event[] {
  const earlier = tasksOf(run).filter(({ candidate }) => candidate?.of === task.id).length;
  const candidates = candidateModels(run, task).map((cast, index) => ({
    id: freeTaskId(run, `${task.id.slice(0, 90)}#${earlier + index + 1}`),
    cast,
  }));
  return [{ type: 'candidates.started', taskId: task.id, candidates }];
}

/** What is done to the task is done to its candidates. */
function followTask(run: Run, task: Task): Event[] {
  if (isClosed(task))
    return endCandidates(
      run,
      task,
      undefined,
      task.phase === 'failed' ? 'the task failed' : `the task was ${task.phase}`,
    );
  if (task.agentId) return endCandidates(run, task, undefined, `the task was given to ${task.agentId}`);
  const living = candidatesOf(run, task).filter((candidate) => !isClosed(candidate));
  if (task.unread.length > 0 && living.length > 0) return [{ type: 'candidates.instructed', taskId: task.id }];
  return living.flatMap((candidate): Event[] => {
    if (candidate.paused === task.paused) return [];
    if (!task.paused) return [{ type: 'task.resumed', taskId: candidate.id }];
    return [...cancelTurns(run, candidate), { type: 'task.paused', taskId: candidate.id }];
  });
}

function askUserToPick(run: Run, task: Task, comparison: Comparison): Event[] {
  const { winnerId, reason } = bestByEvidence(run, comparison);
  const ids = finalistsOf(run, task).map(({ id }) => id);
  const summary = `Pick one of ${listed(ids)} for ${task.id}. Code would take ${winnerId}: ${reason}.`;
  return [{ type: 'task.held', taskId: task.id }, ask(run, { kind: 'pick', taskId: task.id }, summary)];
}

/** The first of the task's reviewers compares the finalists. Its verdict on the one that it picks is its review. */
function chooseAmongSeveral(run: Run, task: Task, comparison: Comparison): Event[] {
  const isAsked = approvalsOfKind(run, 'pick').some(({ taskId }) => taskId === task.id);
  if (isAsked || agentsOf(run).some(({ job }) => job?.taskId === task.id)) return [];
  if (run.settings.review.candidates === 'person') return askUserToPick(run, task, comparison);
  const [first] = finalistsOf(run, task);
  const [seat] = first ? verdictsOf(first).keys() : [];
  if (seat === undefined) return choose(run, task, bestByEvidence(run, comparison));
  const { role, cast } = parseReviewer(seat);
  const reviewer = findOrCreateAgent(run, role, {
    reviewOf: first?.id,
    model: cast,
    avoid: candidateAuthors(run, task),
  });
  if (!reviewer) return [];
  const { agentId, events } = reviewer;
  return [...events, { type: 'review.started', taskId: task.id, agentId, commit: comparison.commit, seat }];
}

function failWithAllCandidates(run: Run, task: Task): Event[] {
  const candidates = candidatesOf(run, task);
  const reasons = lines(...candidates.map(({ reason = '', branch }) => `${reason} (on ${branch})`));
  const reason = `all ${candidates.length} tries failed: ${oneLine(candidates[0]?.reason ?? '', 600)}`;
  return failTask(run, task, reason, quote('the crew', reasons));
}

function decideIfFinished(run: Run, task: Task): Event[] {
  const comparison = currentComparison(run, task);
  if (task.phase !== 'open' && !comparison) {
    return [...cancelTurns(run, task), { type: 'candidates.reopened', taskId: task.id }];
  }
  const isSettled = (candidate: Task) =>
    hasFinished(candidate) && (isClosed(candidate) || (candidate.unread.length === 0 && !awaitsAuthor(run, candidate)));
  if (task.paused || !candidatesOf(run, task).every(isSettled)) return [];
  if (comparison) return chooseAmongSeveral(run, task, comparison);
  const [finalist, ...others] = finalistsOf(run, task);
  // The effect `compareCandidates` is under way.
  if (others.length > 0) return [];
  const choice = finalist ? onlyFinalist(finalist) : mostPromising(run, task);
  return choice ? choose(run, task, choice) : failWithAllCandidates(run, task);
}

/** Keeps candidates in step with their task, and chooses among them once all have finished. */
export const settleCandidates = (run: Run): Event[] =>
  firstEvents(tasksOf(run).filter(isUndecided), (task) => {
    const followed = followTask(run, task);
    return followed.length > 0 ? followed : decideIfFinished(run, task);
  });

export const pickQuestion: QuestionType<SubjectOf<'pick'>> = {
  choices: () => ({ approve: 'go on with the one that code would take', reject: 'take none, and fail the task' }),
  onAnswer(run, { taskId }, { approved, reason: text }) {
    const task = taskOf(run, taskId);
    const comparison = currentComparison(run, task);
    if (!approved) return failTask(run, task, 'the user took none of its candidates', text && quote(USER, text));
    const chosen = comparison ? choose(run, task, { ...bestByEvidence(run, comparison), by: USER }) : [];
    return text ? [...chosen, { type: 'task.instructed', taskId, instructions: { by: USER, text } }] : chosen;
  },
  isObsolete(run, { taskId }) {
    const task = taskOf(run, taskId);
    return task.phase !== 'held' || task.paused || !isUndecided(task);
  },
};
