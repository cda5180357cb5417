import { isOutOfRounds, isPlannerIdle, isReferred, roundsAtOnce } from '../../kinds/prd/state.ts';
import { decided } from '../../kinds/workflow/checkpoints.ts';
import { answerGate } from '../../kinds/workflow/stages.ts';
import { dueStage, nodeOf } from '../../kinds/workflow/state.ts';
import { LEAD, USER } from '../base/roles.ts';
import { paragraphs, quote } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Answer, Approval, Decision, Subject } from '../state/approval.ts';
import { isOverBudget, raisedLimit } from '../state/budget.ts';
import { decisionNoted } from '../state/knowledge.ts';
import { agentOf, approvalsOf, isFinished, type Run, taskOf, tasksOf } from '../state/run.ts';
import { tell } from './inbox.ts';
import { abandonRun } from './lifecycle.ts';
import { queueOrHold } from './review.ts';
import { sendBack } from './send-back.ts';
import { stallOf } from './stall.ts';
import { giveUpOnAgent } from './turn-end.ts';

/** Tells an agent what the user answered. If it has moved on to other work or is gone, the lead hears instead. */
export function reportAnswer(run: Run, agentId: string, text: string, { reason }: Answer, wakes = true): Event {
  const to = run.agents.get(agentId)?.job ? agentId : LEAD;
  return tell(to, paragraphs(text, reason && quote('user', reason)), wakes ? 'now' : 'never');
}

export function settleDecision(run: Run, decision: Decision, answer: Answer): Event[] {
  const text = `The user ${answer.approved ? 'accepted' : 'rejected'} this decision:\n${quote(decision.by, decision.title)}`;
  const wakes = decision.status === 'pending' || !answer.approved;
  const settled: Event = {
    type: 'decision.settled',
    id: decision.id,
    accepted: answer.approved,
    reason: answer.reason,
  };
  if (isFinished(run))
    return [settled, ...(answer.approved ? [decisionNoted(run, { ...decision, reason: answer.reason })] : [])];
  return [settled, reportAnswer(run, decision.by, text, answer, wakes)];
}

function answerStall(run: Run, cause: Extract<Subject, { kind: 'stall' }>['cause'], answer: Answer): Event[] {
  const { approved, reason } = answer;
  if (cause === 'no_plan') {
    if (!approved) return abandonRun(run, reason ?? 'The lead made no plan.');
    return [reportAnswer(run, LEAD, 'The user asks you to go ahead and declare the tasks.', answer)];
  }
  const instructions = reason === undefined ? undefined : { by: 'user', text: reason };
  return tasksOf(run).flatMap(({ id: taskId, paused, parked }): Event[] => {
    if (cause === 'paused' ? !paused : !parked) return [];
    if (approved) return [{ type: cause === 'paused' ? 'task.resumed' : 'task.retried', taskId, instructions }];
    if (cause === 'paused') return [{ type: 'task.closed', taskId, as: 'cancelled', reason: reason ?? 'by the user' }];
    return [{ type: 'task.closed', taskId, as: 'failed', reason: 'the checks were red before it and stayed red' }];
  });
}

/** What follows from a person's answer. A held command is not here: it goes through the command path again. */
export function consequences(run: Run, { id, subject, summary, outlived }: Approval, answer: Answer): Event[] {
  const { approved, reason } = answer;
  switch (subject.kind) {
    case 'story': {
      const task = taskOf(run, subject.taskId);
      const directive = {
        action: approved ? 'APPROVE' : 'EXECUTE',
        taskId: task.id,
        by: USER,
        reason: reason ?? 'No reason was given.',
      } as const;
      const accepted: Event[] = [{ type: 'story.accepted', taskId: task.id }, ...queueOrHold(run, task)];
      return [
        { type: 'directive.given', directive },
        ...(approved ? accepted : sendBack(run, task, { kind: 'rejected', what: summary, reason })),
      ];
    }
    case 'gate':
      return answerGate(run, subject.stageId, answer);
    case 'checkpoint':
      return decided(run, nodeOf(run, subject.taskId), {
        decision: approved ? 'continue' : 'end',
        reason: reason ?? `The user ${approved ? 'approved' : 'rejected'} it.`,
      });
    case 'rounds':
      return approved
        ? [{ type: 'rounds.granted', more: roundsAtOnce(run) }]
        : abandonRun(run, reason ?? 'The planner ran out of turns.');
    case 'change':
    case 'review': {
      const { taskId } = subject;
      if (!approved) return sendBack(run, taskOf(run, taskId), { kind: 'rejected', what: summary, reason });
      if (subject.kind === 'change') return [{ type: 'task.queued', taskId }];
      const review = { verdict: 'approve' as const, feedback: reason ?? '', criteria: [], by: 'user' };
      return [{ type: 'review.submitted', taskId, role: subject.role, review }];
    }
    case 'decision': {
      const decision = run.decisions.get(id);
      return decision ? settleDecision(run, decision, answer) : [];
    }
    case 'stall':
      return answerStall(run, subject.cause, answer);
    case 'fault': {
      if (approved) return [];
      const agent = subject.of === LEAD ? undefined : run.agents.get(subject.of);
      if (!agent) return abandonRun(run, summary);
      return [...giveUpOnAgent(run, agent, summary), { type: 'agent.cleared', agentId: agent.id, left: summary }];
    }
    case 'budget':
    case 'pause':
    case 'provider':
      if (!approved) return [{ type: 'run.stopped', reason: reason ?? 'Stopped by the user.' }];
      return subject.kind === 'budget' ? [{ type: 'budget.set', limit: raisedLimit(run) }] : [];
    case 'permission': {
      if (!outlived) return [];
      const text = `The user ${approved ? 'allowed' : 'denied'} this request of yours, which has not been carried out:`;
      const { agentId, what } = subject;
      return [tell(agentId, paragraphs(text, quote(agentId, what), reason && quote('user', reason)), 'never')];
    }
    case 'command':
      return [];
  }
}

function isMoot(run: Run, { subject, outlived }: Approval): boolean {
  switch (subject.kind) {
    case 'gate':
      return dueStage(run)?.id !== subject.stageId;
    case 'checkpoint':
    case 'change':
      return taskOf(run, subject.taskId).phase !== 'held';
    case 'review':
      return taskOf(run, subject.taskId).phase !== 'review';
    case 'permission': {
      const { ended, job, turn } = agentOf(run, subject.agentId);
      return outlived ? ended !== undefined || job?.id !== subject.jobId : turn?.number !== subject.turn;
    }
    case 'story':
      return taskOf(run, subject.taskId).phase !== 'held' || !isReferred(taskOf(run, subject.taskId));
    case 'rounds':
      return !isOutOfRounds(run) || isPlannerIdle(run);
    case 'budget':
      return !isOverBudget(run);
    case 'stall':
      return stallOf(run) !== subject.cause;
    case 'decision':
    case 'command':
    case 'fault':
    case 'pause':
    case 'provider':
      return false;
  }
}

/** Takes back questions that events have overtaken. */
export const withdrawMoot = (run: Run): Event[] =>
  approvalsOf(run)
    .filter((approval) => isMoot(run, approval))
    .map(({ id }) => ({ type: 'approval.closed', id, answer: 'withdrawn' }));
