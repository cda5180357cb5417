import { plural } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { describeFindings } from '../prompts/evidence.ts';
import { describeFeedback } from '../prompts/feedback.ts';
import { openFindings } from '../state/attempt.ts';
import type { Choice, Comparison } from '../state/candidates.ts';
import { candidatesOf, faultOf, finalistsOf, isEmpty, submittedWork } from '../state/candidates.ts';
import { type Run, taskOf } from '../state/run.ts';
import type { Task } from '../state/task.ts';
import { cancelTurns } from './inbox.ts';
import { sendBack } from './send-back.ts';

// How code ranks a task's candidates, and what follows once one is chosen. `candidates.ts` says when that happens.

const CODE = 'code';

/** Why the candidate can't win by itself, if it has finished and that is so. */
export function whyRuledOut(run: Run, task: Task, candidate: Task): string | undefined {
  if (candidate.phase === 'failed') return candidate.reason;
  if (candidate.phase !== 'held' || finalistsOf(run, task).includes(candidate)) return undefined;
  const fault = faultOf(candidate);
  if (fault) return describeFeedback(fault);
  if (isEmpty(candidate)) return 'it changes nothing';
  return `it alters what the tests demand: ${describeFindings(openFindings(candidate))}`;
}

/** Ends the candidates. Without a choice, `otherwise` says why. */
export function endCandidates(run: Run, task: Task, choice: Choice | undefined, otherwise: string): Event[] {
  const candidates = candidatesOf(run, task);
  const outcomeOf = (candidate: Task) =>
    whyRuledOut(run, task, candidate) ?? (candidate.id === choice?.winnerId ? 'it was chosen' : otherwise);
  const outcomes = Object.fromEntries(candidates.map((candidate) => [candidate.id, outcomeOf(candidate)]));
  return [
    ...candidates.flatMap((candidate) => cancelTurns(run, candidate)),
    { type: 'candidates.ended', taskId: task.id, choice, outcomes },
  ];
}

/** The task goes on with a held candidate's work: to its review, or back to its author if something is wrong with it. */
export function choose(run: Run, task: Task, choice: Choice): Event[] {
  const winner = taskOf(run, choice.winnerId);
  const fault = faultOf(winner);
  const { attempts, branch, starts, agentId } = winner;
  return [
    ...endCandidates(run, task, choice, 'another was chosen'),
    ...(fault ? sendBack(run, { ...task, attempts, branch, starts, agentId }, fault) : []),
  ];
}

export const onlyFinalist = ({ id }: Task): Choice => ({
  winnerId: id,
  by: CODE,
  reason: 'the checks and the tests leave no other',
});

type Entry = Comparison['entries'][number];

/** What counts between green candidates, in order. The lower figure is the better one. */
const CRITERIA: { figure(entry: Entry, task: Task): number; reason(entry: Entry): string }[] = [
  { figure: ({ fails }) => fails.length, reason: () => "it fails the fewest of the others' tests" },
  { figure: (_, task) => (submittedWork(task)?.touchesTests ? 0 : 1), reason: () => 'it brings tests' },
  { figure: ({ lines }) => lines, reason: ({ lines }) => `it is the smallest change, with ${plural(lines, 'line')}` },
];

/** The finalist that the evidence favours, or else the one with the smaller change. */
export function bestByEvidence(run: Run, { entries }: Comparison): Choice {
  let best = entries;
  let reason = 'the evidence rates them all alike';
  for (const criterion of CRITERIA) {
    const figures = best.map((entry) => criterion.figure(entry, taskOf(run, entry.taskId)));
    const kept = best.filter((_, index) => figures[index] === Math.min(...figures));
    if (kept[0] && kept.length < best.length) reason = criterion.reason(kept[0]);
    best = kept;
  }
  return { winnerId: best[0]?.taskId ?? '', by: CODE, reason };
}

/** How far ruled-out work came. A conflict with landed work says nothing against it, and a later check is further. */
function progressOf(run: Run, candidate: Task): number {
  const fault = faultOf(candidate);
  if (!fault || isEmpty(candidate)) return -1;
  if (fault.kind === 'conflict') return run.checks.commands.length + 1;
  return fault.kind === 'failure' ? run.checks.commands.indexOf(fault.failure.command) + 1 : 0;
}

/** Of candidates that are all ruled out, the one that came furthest. There is none if all their authors gave up. */
export function mostPromising(run: Run, task: Task): Choice | undefined {
  const [best] = candidatesOf(run, task)
    .filter(({ phase }) => phase === 'held')
    .sort((a, b) => progressOf(run, b) - progressOf(run, a));
  return best && { winnerId: best.id, by: CODE, reason: 'none passed, and it came furthest' };
}
