import type { Entry } from '../core/events/event.ts';
import type { Agent } from '../core/state/agent.ts';
import { attemptNumber } from '../core/state/attempt.ts';
import { timeGoing } from '../core/state/breaks.ts';
import { declaredTasks, publicId } from '../core/state/candidates.ts';
import { agentOf, type Run, taskOf } from '../core/state/run.ts';
import { totalUsd } from '../core/state/spend.ts';
import { isTaken } from '../core/state/takeover.ts';
import type { Task } from '../core/state/task.ts';
import { evolve } from '../kinds/kinds.ts';

// Reads from one run's journal what `stats.ts` sums up.

interface Who {
  role: string;
  model: string;
}

/** A task that has landed or failed. It counts for the model that began it. */
export interface TaskSample extends Who {
  landed: boolean;
  attempts: number;
  /** With its reviews, and with any model that took it over. */
  usd: number;
  isEstimate: boolean;
  /** From its first prompt to its end, without the run's breaks. */
  ms: number;
  escalated: boolean;
  /** True if any of its submissions altered what the tests demand. */
  changedTests: boolean;
  reviews: number;
  changesRequested: number;
}

export interface ReviewSample extends Who {
  requestsChanges: boolean;
}

export interface Samples {
  tasks: TaskSample[];
  reviews: ReviewSample[];
}

const modelOf = ({ provider, session }: Agent) => `${provider}:${session?.model ?? 'default'}`;

function sampleOf(run: Run, task: Task, began: { model: string; at: number }): TaskSample {
  const verdicts = task.attempts.flatMap(({ reviews }) => reviews.flatMap((round) => [...round.verdicts.values()]));
  // An approval that is carried over to a later attempt is the same verdict again.
  const given = [...new Set(verdicts)].filter((each) => each && each.verdict !== 'none' && run.agents.has(each.by));
  const submissions = task.attempts.flatMap((attempt) => attempt.submissions);
  return {
    role: task.role,
    // One of several tries says nothing about what one try of its model would have done.
    model: task.candidates ? `best of ${task.candidates.ids.length}` : began.model,
    landed: task.phase === 'done',
    attempts: attemptNumber(task),
    usd: totalUsd(task.spend),
    isEstimate: task.spend.estimatedUsd > 0,
    ms: timeGoing(run.breaks, began.at, task.since),
    escalated: task.escalations !== undefined,
    changedTests: submissions.some(({ testEvidence }) => (testEvidence?.findings.length ?? 0) > 0),
    reviews: given.length,
    changesRequested: given.filter((each) => each?.verdict === 'request_changes').length,
  };
}

/** The task that an agent has just submitted, or finished a turn of work on. A prompt that its provider refused begins nothing. */
function workedOn(run: Run, entry: Entry): { task: Task; agent: Agent } | undefined {
  if (entry.type === 'task.submitted') {
    const task = taskOf(run, entry.taskId);
    return task.agentId && !isTaken(task) ? { task, agent: agentOf(run, task.agentId) } : undefined;
  }
  if (entry.type !== 'turn.ended' || entry.end.reason === 'unavailable') return undefined;
  const agent = agentOf(run, entry.agentId);
  const taskId = agent.lastCause === 'review' ? undefined : agent.turn?.taskId;
  return taskId === undefined ? undefined : { task: taskOf(run, taskId), agent };
}

export function samplesOf(entries: Iterable<Entry>): Samples {
  const began = new Map<string, { model: string; at: number }>();
  const reviews: ReviewSample[] = [];
  let run: Run | undefined;
  for (const entry of entries) {
    const worked = run && workedOn(run, entry);
    if (worked && !began.has(publicId(worked.task))) {
      began.set(publicId(worked.task), { model: modelOf(worked.agent), at: worked.agent.turn?.startedAt ?? entry.at });
    }
    run = evolve(run, entry);
    const reviewer =
      entry.type === 'review.submitted' && entry.review.verdict !== 'none' && run.agents.get(entry.review.by);
    if (reviewer) {
      reviews.push({
        role: reviewer.role,
        model: modelOf(reviewer),
        requestsChanges: entry.review.verdict !== 'approve',
      });
    }
  }
  return run?.kind.usesRepository ? { tasks: taskSamples(run, began), reviews } : { tasks: [], reviews: [] };
}

/** A merge of the base branch is left out, since its first attempt is no agent's. */
const taskSamples = (run: Run, began: Map<string, { model: string; at: number }>): TaskSample[] =>
  declaredTasks(run).flatMap((task) => {
    const beginning = began.get(task.id);
    const hasEnded = task.phase === 'done' || task.phase === 'failed';
    return beginning && hasEnded && !task.merges ? sampleOf(run, task, beginning) : [];
  });
