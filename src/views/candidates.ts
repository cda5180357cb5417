import { clock, dotted } from '../core/base/text.ts';
import { whyRuledOut } from '../core/rules/choosing.ts';
import { submissionOf } from '../core/state/attempt.ts';
import { timeGoing } from '../core/state/breaks.ts';
import { candidatesOf } from '../core/state/candidates.ts';
import type { Run } from '../core/state/run.ts';
import { money, roundedSpend, type Spend } from '../core/state/spend.ts';
import type { Task } from '../core/state/task.ts';

/** One agent's try at a task. */
export interface CandidateReport extends Spend {
  id: string;
  /** `green` has passed all that code can check, and waits for the choice. */
  status: 'waiting' | 'running' | 'checking' | 'green' | 'ruled_out' | 'chosen' | 'not_chosen';
  /** Why it was ruled out, chosen or not chosen. */
  note?: string;
  /** Where its work is; null if it never started. */
  branch: string | null;
  agentId?: string;
  model?: string;
  /** The check commands that it has passed. */
  passed: string[];
  /** How long its author took. */
  elapsedMs?: number;
  /** The other candidates whose tests it passes and fails, once they have been compared. */
  passesTestsOf?: string[];
  failsTestsOf?: string[];
}

function standingOf(run: Run, task: Task, candidate: Task): Pick<CandidateReport, 'status' | 'note'> {
  const { ended, choice } = task.candidates ?? {};
  if (choice?.winnerId === candidate.id) return { status: 'chosen', note: choice.reason };
  if (ended) return { status: 'not_chosen', note: candidate.reason };
  const note = whyRuledOut(run, task, candidate);
  if (note) return { status: 'ruled_out', note };
  const byPhase: Partial<Record<Task['phase'], CandidateReport['status']>> = {
    open: 'waiting',
    working: 'running',
    held: 'green',
  };
  return { status: byPhase[candidate.phase] ?? 'checking' };
}

export function candidateReports(run: Run, task: Task): CandidateReport[] | undefined {
  if (!task.candidates) return undefined;
  return candidatesOf(run, task).map((candidate) => {
    const { id, agentId, starts, branch, spend } = candidate;
    const agent = run.agents.get(agentId ?? '');
    const { startedAt, submittedAt } = candidate.candidate ?? {};
    const compared = task.candidates?.comparison?.entries.find(({ taskId }) => taskId === id);
    return {
      id,
      ...standingOf(run, task, candidate),
      branch: starts > 0 ? branch : null,
      agentId,
      model: agent && [agent.provider, agent.session?.model].filter(Boolean).join(':'),
      passed: submissionOf(candidate)?.precheck?.commands ?? [],
      elapsedMs: startedAt && submittedAt && timeGoing(run.breaks, startedAt, submittedAt),
      passesTestsOf: compared?.passes,
      failsTestsOf: compared?.fails,
      ...roundedSpend(spend),
    };
  });
}

/** One line for a terminal. */
export const describeCandidate = (candidate: CandidateReport): string =>
  dotted(
    `${candidate.id} ${candidate.status.replace('_', ' ')}${candidate.note ? `: ${candidate.note}` : ''}`,
    candidate.model,
    candidate.elapsedMs !== undefined && clock(candidate.elapsedMs),
    money(candidate),
    candidate.status !== 'chosen' && candidate.branch,
  );

/** The id of the task whose changes stand for this one's. The chosen candidate's work lands as its task's. */
export function holderOfWork(tasks: { id: string; candidates?: CandidateReport[] }[], id: string): string {
  const isWinner = (candidate: CandidateReport) => candidate.id === id && candidate.status === 'chosen';
  return tasks.find(({ candidates }) => candidates?.some(isWinner))?.id ?? id;
}
