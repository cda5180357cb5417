import type { Committed } from '../base/outcomes.ts';
import { overlaps } from '../base/paths.ts';
import { listed } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { attemptNumber, feedbackOf, workOf } from '../state/attempt.ts';
import type { Run } from '../state/run.ts';
import type { Work } from '../state/submission.ts';
import type { Task } from '../state/task.ts';
import { guardedChanges } from './guarded-changes.ts';
import { warned } from './inbox.ts';
import { sendBack } from './send-back.ts';

type Accepted = Extract<Committed, { kind: 'committed' }>;

/** The maximum number of file names that an event lists. */
const MAX_FILES = 200;

/** What package managers and compilers usually write. Where git ignores these, that is no reason for a warning. */
const TOOL_OUTPUT = /(^|\/)(venv|target|vendor|\.\w+_cache|\.gradle)\//;

/** The ignored paths that look like a part of the task's work. */
function ignoredWork(run: Run, task: Task, { changes, ignored = [] }: Accepted): string[] {
  const expected = [...task.files, ...task.claimed].map((path) => `${run.project.subdir}/${path}`);
  const looksLikeWork = (path: string) => changes.length === 0 || expected.some((glob) => overlaps(glob, path));
  return ignored.filter((path) => !TOOL_OUTPUT.test(path) && looksLikeWork(path));
}

/** The files that the work changed before a conflict, and no longer does. */
function droppedInConflict(task: Task, { changes }: Accepted): string[] {
  const feedback = feedbackOf(task);
  if (feedback?.kind !== 'conflict' && feedback?.kind !== 'markers') return [];
  const changed = new Set(changes.flatMap(({ path, from }) => [path, from]));
  return workOf(task)?.files.filter((path) => !changed.has(path)) ?? [];
}

function accept(run: Run, task: Task, result: Accepted): Event[] {
  const { commit, base, changes, unclaimed, ignored, elsewhere = [] } = result;
  // An author is asked once about each thing that it left elsewhere. Submitting again confirms leaving it out.
  const alreadyReported = task.attempts.flatMap(({ feedback }) =>
    feedback?.kind === 'elsewhere' ? feedback.places : [],
  );
  const places = elsewhere.filter((place) => alreadyReported.every(({ commit }) => commit !== place.commit));
  if (places.length > 0) return sendBack(run, task, { kind: 'elsewhere', places });

  const ignoredFiles = ignoredWork(run, task, result);
  const namesFiles = task.files.length + task.claimed.length > 0;
  if (changes.length === 0 && ignoredFiles.length > 0 && attemptNumber(task) === 1 && namesFiles) {
    return sendBack(run, task, { kind: 'ignored', files: ignoredFiles });
  }

  const dropped = droppedInConflict(task, result);
  const files = changes.slice(0, MAX_FILES).map((change) => change.path);
  const work: Work = {
    ...result.facts,
    commit,
    base,
    files,
    unclaimed,
    ignored,
    dropped,
    guarded: guardedChanges(run, changes),
  };
  const warnings = [
    ignoredFiles.length > 0 && `Git ignores ${listed(ignoredFiles)}, so that is no part of the work of ${task.id}.`,
    dropped.length > 0 && `Since its conflict was resolved, ${task.id} no longer changes ${listed(dropped)}.`,
  ];
  return [
    ...warnings.flatMap((text): Event[] => (text ? [warned(text)] : [])),
    {
      type: 'task.committed',
      taskId: task.id,
      work,
      reviewers: run.kind.reviewersFor?.(run, task, files) ?? [...new Set(run.settings.review.reviewers)],
    },
  ];
}

/** What follows once an author's folder has been committed: the work goes to review, or back to its author. */
export function workCommitted(run: Run, task: Task, agentId: string, result: Committed): Event[] {
  switch (result.kind) {
    case 'committed':
      return accept(run, task, result);
    case 'markers':
    case 'unwanted':
      return sendBack(run, task, result);
    case 'refused':
      return sendBack(run, task, { kind: 'failure', failure: result.failure });
    case 'restored': {
      // A process can't work on in a folder that was deleted under it, even if one of the same name is back.
      const isLive = run.agents.get(agentId)?.process === 'live';
      const restart: Event[] = isLive ? [{ type: 'agent.stopping', agentId }] : [];
      return [...restart, ...sendBack(run, task, result)];
    }
  }
}
