import { modelSpecOf } from '../core/base/models.ts';
import { dotted, lines, listed, paragraphs, plural } from '../core/base/text.ts';
import { candidateModels } from '../core/rules/candidates.ts';
import { triesOf } from '../core/state/candidates.ts';
import { tasksThatNeed, unmetNeeds } from '../core/state/graph.ts';
import { nextModel } from '../core/state/ladder.ts';
import { chooseModel, parseReviewer, usesModel } from '../core/state/roster.ts';
import { agentsOf, parallelTasks, type Run, tasksOf } from '../core/state/run.ts';
import { isClosed, type Task } from '../core/state/task.ts';

/** A task of the plan, as the user reviews it. */
export interface PlannedTask {
  task: Task;
  /** Counts from 1. Tasks of one step do not wait for each other. */
  step: number;
  /** The ids of the tasks that it waits for. */
  after: string[];
  /** The cancelled task without which it does not run. */
  blockedBy?: string;
  /** Who writes it, with which models and how often, in a few words. */
  authors: string;
}

/** Leaves out a model that an agent of the run has asked for and not got, since the provider's default is then used. */
function modelLabel(run: Run, role: string, named: string | undefined): string {
  const choice = chooseModel(run, role, { named });
  const isUnmatched = agentsOf(run).some((agent) => {
    const wishes = agent.unmatchedWishes ?? (agent.session?.unmatched ? agent.wishes : undefined);
    return wishes && usesModel({ ...agent, wishes }, choice);
  });
  return isUnmatched ? choice.provider : modelSpecOf({ provider: choice.provider, ...choice.wishes[0] });
}

function authorsOf(run: Run, task: Task): string {
  const models = candidateModels(run, task).map((named) => modelLabel(run, task.role, named));
  const authors = `${task.role} on ${[...new Set(models)].join(', ')}`;
  const next = nextModel(run, task);
  return dotted(
    authors,
    next && `then ${next} if it stays red`,
    models.length > 1 && `best of ${models.length}, at ${models.length} times the cost`,
  );
}

/** What several tries add to the cost of the plan, if any task has them. */
function triesTerm(run: Run): [string, string][] {
  const tries = plannedTasks(run).map(({ task }) => triesOf(run, task));
  const total = tries.reduce((sum, count) => sum + count, 0);
  if (total === tries.length) return [];
  const factor = Number((total / tries.length).toFixed(1));
  return [['Cost', `${total} tries at ${plural(tries.length, 'task')}, so about ${factor} times that of one try each`]];
}

/** The tasks that are still to do, in the order in which they can start. */
export function plannedTasks(run: Run): PlannedTask[] {
  const planned = new Map<string, PlannedTask>();
  const blockers = tasksThatNeed(run);
  function visit(task: Task): PlannedTask {
    const known = planned.get(task.id);
    if (known) return known;
    const entry = {
      task,
      step: 1,
      after: unmetNeeds(run, task),
      authors: authorsOf(run, task),
      blockedBy: blockers.get(task)?.id,
    };
    planned.set(task.id, entry);
    for (const earlier of entry.after.flatMap((id) => run.tasks.get(id) ?? [])) {
      if (!isClosed(earlier)) entry.step = Math.max(entry.step, visit(earlier).step + 1);
    }
    return entry;
  }
  return tasksOf(run)
    .filter((task) => !isClosed(task))
    .map(visit)
    .sort((a, b) => a.step - b.step);
}

/** What will judge the work, and within which limits it runs, each with its label. */
export function planTerms(run: Run): [label: string, text: string][] {
  const specs = tasksOf(run).flatMap((task) => run.kind.reviewersFor?.(run, task, task.files) ?? []);
  const reviewers = [...new Set(run.kind.reviewersFor ? specs : run.settings.review.reviewers)].map((spec) => {
    const { role, cast } = parseReviewer(spec);
    return cast ? `${role} on ${cast}` : role;
  });
  const noChecks = run.checks.open ? 'none found yet' : 'none, so work lands unchecked';
  return [
    ['Checks', run.checks.commands.join('; ') || noChecks],
    ['Reviews', reviewers.join(', ') || 'none'],
    ['At once', `up to ${parallelTasks(run)}`],
    ...triesTerm(run),
  ];
}

const indent = (text: string) => text.replace(/^(?=.)/gm, '   ');

export const whyBlocked = (blockedBy: string): string => `It can't start unless ${blockedBy} is brought back.`;

function describeTask({ task, step, after, authors, blockedBy }: PlannedTask): string {
  const { id, title, description, files, acceptance } = task;
  return lines(
    `${step}. ${id}: ${title}`,
    indent(
      lines(
        dotted(authors, after.length > 0 && `after ${listed(after, 30)}`),
        blockedBy && whyBlocked(blockedBy),
        description !== title && description.trim(),
        files.length > 0 && `Files: ${files.join(', ')}`,
        ...acceptance.map((criterion) => `- ${criterion}`),
      ),
    ),
  );
}

/** The whole plan as plain text. */
export const planText = (run: Run): string =>
  paragraphs(
    ...plannedTasks(run).map(describeTask),
    lines(...planTerms(run).map(([label, text]) => `${label}: ${text}`)),
  );
