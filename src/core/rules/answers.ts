import { LEAD, USER } from '../base/roles.ts';
import { oneLine, paragraphs, quote } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Message } from '../state/agent.ts';
import type { Answer, Approval, Decision, Subject, SubjectOf, Subjects } from '../state/approval.ts';
import { isOverBudget, raisedLimit } from '../state/budget.ts';
import { declaredTasks } from '../state/candidates.ts';
import { agentOf, approvalsOf, isFinished, type Run, taskOf, tasksOf } from '../state/run.ts';
import { usd } from '../state/spend.ts';
import type { Verdict } from '../state/submission.ts';
import { budgetSummary } from './budget.ts';
import { pickQuestion } from './candidates.ts';
import { environmentQuestion } from './environment.ts';
import { passOnWords, tell } from './inbox.ts';
import { decisionNoted } from './knowledge.ts';
import { abandonRun } from './lifecycle.ts';
import { planQuestion } from './plan-review.ts';
import { GIVE_UP_RUN, MAX_SUMMARY_CHARS, type QuestionType, type QuestionTypes, STOP_RUN } from './question.ts';
import { sendBack } from './send-back.ts';
import { stallMessages, stallOf } from './stall.ts';
import { takeoverQuestion } from './takeover.ts';
import { acceptFindings } from './test-changes.ts';
import { giveUpOnAgent } from './turn-end.ts';

/** Tells an agent what the user answered. If it has moved on to other work or is gone, the lead hears instead. */
export function reportAnswer(
  run: Run,
  agentId: string,
  text: string,
  answer: Answer,
  wakes = true,
  answers?: Message['answers'],
): Event[] {
  const to = run.agents.get(agentId)?.job ? agentId : LEAD;
  return [tell(to, text, wakes ? 'now' : 'never'), ...passOnWords(run, to, answer, answers)];
}

/**
 * Records the user's answer to a decision and tells the agent. After the run has finished, an accepted decision is
 * stored as knowledge instead.
 */
export function settleDecision(run: Run, decision: Decision, answer: Answer): Event[] {
  const text = `The user ${answer.approved ? 'accepted' : 'rejected'} this decision:\n${quote(decision.by, decision.title)}`;
  const wakes = decision.status === 'pending' || !answer.approved;
  const settled: Event = {
    type: 'decision.settled',
    id: decision.id,
    accepted: answer.approved,
    reason: answer.reason,
  };
  if (isFinished(run)) {
    return [settled, ...(answer.approved ? [decisionNoted(run, { ...decision, reason: answer.reason })] : [])];
  }
  // The user may move their words in the queue, so those name the decision themselves.
  const answers = { what: decision.title, approved: answer.approved, isDecision: true };
  return [settled, ...reportAnswer(run, decision.by, text, answer, wakes, answers)];
}

function answerNoPlan(run: Run, answer: Answer): Event[] {
  if (!answer.approved) return abandonRun(run, 'The lead made no plan.', answer);
  return reportAnswer(run, LEAD, 'The user asks you to go ahead and declare the tasks.', answer);
}

const instructionsIn = ({ reason }: Answer) => (reason === undefined ? undefined : { by: USER, text: reason });

const answerPaused = (run: Run, answer: Answer): Event[] =>
  declaredTasks(run)
    .filter(({ paused }) => paused)
    .map(({ id: taskId }) =>
      answer.approved
        ? { type: 'task.resumed', taskId, instructions: instructionsIn(answer) }
        : { type: 'task.closed', taskId, as: 'cancelled', reason: answer.reason ?? 'by the user' },
    );

const answerRedBase = (run: Run, answer: Answer): Event[] =>
  tasksOf(run)
    .filter(({ parked }) => parked)
    .map(({ id: taskId }) =>
      answer.approved
        ? { type: 'task.retried', taskId, instructions: instructionsIn(answer) }
        : {
            type: 'task.closed',
            taskId,
            as: 'failed',
            reason: answer.reason ?? 'the checks were red before it and stayed red',
          },
    );

const STALLS = {
  no_plan: { choices: { approve: 'ask the lead again', reject: GIVE_UP_RUN }, onAnswer: answerNoPlan },
  paused: { choices: { approve: 'resume the paused tasks', reject: 'cancel them' }, onAnswer: answerPaused },
  red_base: {
    choices: { approve: 'send the waiting work back to mend the checks', reject: 'fail the waiting work' },
    onAnswer: answerRedBase,
  },
};

/** Sends work back to its author because a person has said no to the question about it. */
export const rejectWork = (run: Run, taskId: string, { summary }: Approval, { reason }: Answer): Event[] =>
  sendBack(run, taskOf(run, taskId), { kind: 'rejected', what: summary, reason });

/** What `rejectWork` would do. A reason always gets the task another attempt. */
export function outcomeOfRejecting(run: Run, taskId: string, answer?: Answer): string {
  const events = sendBack(run, taskOf(run, taskId), { kind: 'rejected', what: '', reason: answer?.reason });
  if (!events.some(({ type }) => type === 'task.closed')) return 'send it back';
  return `fail it, as it has no attempts left${answer ? '' : ', or send it back if you give a reason'}`;
}

const stopRun = ({ reason }: Answer): Event[] => [{ type: 'run.stopped', reason: reason ?? 'Stopped by the user.' }];

const goOnOrStop = (run: Run, _subject: Subject, answer: Answer): Event[] =>
  answer.approved ? passOnWords(run, LEAD, answer) : stopRun(answer);

/** A process that is still waiting gets the answer as the reply to its request. That reply can't carry any words. */
function answerPermission(
  run: Run,
  { agentId, what }: SubjectOf<'permission'>,
  answer: Answer,
  { outlived }: Approval,
): Event[] {
  const { approved } = answer;
  const words = passOnWords(run, agentId, answer, { what, approved });
  if (!outlived) return words;
  const text = `The user ${approved ? 'allowed' : 'denied'} this request of yours, which has not been carried out:`;
  return [tell(agentId, paragraphs(text, quote(agentId, what)), 'never'), ...words];
}

/** The agent that has broken down, unless that is the lead or the queue. The run can't go on without those. */
const workerNamed = (run: Run, name: string) => (name === LEAD ? undefined : run.agents.get(name));

const KERNEL_QUESTIONS: Pick<QuestionTypes, Subjects['kernel']['kind']> = {
  plan: planQuestion,
  takeover: takeoverQuestion,
  pick: pickQuestion,
  change: {
    choices: ({ taskId }, run, answer) => ({ approve: 'let it land', reject: outcomeOfRejecting(run, taskId, answer) }),
    onAnswer(run, { taskId }, answer, approval) {
      if (!answer.approved) return rejectWork(run, taskId, approval, answer);
      const task = taskOf(run, taskId);
      const accepted = acceptFindings(task, USER, answer.reason ?? 'No reason was given.');
      // Where tests have changed, the note is the recorded reason for accepting that, and asks nothing of the author.
      const note = accepted.length > 0 ? [] : passOnWords(run, task.agentId ?? LEAD, answer);
      return [...accepted, ...note, { type: 'task.queued', taskId }];
    },
    isObsolete: (run, { taskId }) => taskOf(run, taskId).phase !== 'held',
  },
  review: {
    choices: ({ taskId }, run, answer) => ({
      approve: 'go on without that review',
      reject: outcomeOfRejecting(run, taskId, answer),
    }),
    onAnswer(run, { taskId, role }, answer, approval) {
      if (!answer.approved) return rejectWork(run, taskId, approval, answer);
      const review: Verdict = { verdict: 'approve', feedback: answer.reason ?? '', criteria: [], by: USER };
      const note = passOnWords(run, taskOf(run, taskId).agentId ?? LEAD, answer);
      return [...note, { type: 'review.submitted', taskId, role, review }];
    },
    isObsolete: (run, { taskId }) => taskOf(run, taskId).phase !== 'review',
  },
  decision: {
    choices: () => ({ approve: 'accept', reject: 'reject' }),
    onAnswer(run, _subject, answer, { id }) {
      const decision = run.decisions.get(id);
      return decision ? settleDecision(run, decision, answer) : [];
    },
  },
  command: {
    choices: () => ({ approve: 'allow', reject: 'deny' }),
    // The `approve` command carries out the held command itself.
    onAnswer: () => [],
  },
  permission: {
    choices: () => ({ approve: 'allow', reject: 'deny' }),
    onAnswer: answerPermission,
    isObsolete(run, subject, { outlived }) {
      const { ended, job, turn } = agentOf(run, subject.agentId);
      return outlived ? ended !== undefined || job?.id !== subject.jobId : turn?.number !== subject.turn;
    },
  },
  environment: environmentQuestion,
  budget: {
    choices: (_subject, run) => ({ approve: `raise the budget to ${usd(raisedLimit(run))}`, reject: STOP_RUN }),
    onAnswer: (run, _subject, answer) =>
      answer.approved
        ? [{ type: 'budget.set', limit: raisedLimit(run) }, ...passOnWords(run, LEAD, answer)]
        : stopRun(answer),
    summary: budgetSummary,
    isObsolete: (run) => !isOverBudget(run),
  },
  pause: {
    choices: () => ({ approve: 'go on', reject: STOP_RUN }),
    onAnswer: goOnOrStop,
  },
  provider: {
    choices: () => ({ approve: 'try again', reject: STOP_RUN }),
    onAnswer: goOnOrStop,
  },
  stall: {
    choices: ({ cause }) => STALLS[cause].choices,
    onAnswer: (run, { cause }, answer) => STALLS[cause].onAnswer(run, answer),
    summary: (run, { cause }) => stallMessages(run, cause).user,
    isObsolete: (run, { cause }) => stallOf(run) !== cause,
  },
  fault: {
    choices: ({ of }, run) => ({ approve: 'try again', reject: workerNamed(run, of) ? 'give it up' : GIVE_UP_RUN }),
    onAnswer(run, { of }, answer, { summary }) {
      if (answer.approved) return passOnWords(run, of, answer);
      const agent = workerNamed(run, of);
      if (!agent) return abandonRun(run, summary, answer);
      return [
        ...giveUpOnAgent(run, agent, summary),
        { type: 'agent.cleared', agentId: agent.id, left: summary },
        ...passOnWords(run, LEAD, answer),
      ];
    },
  },
};

function questionTypeOf(run: Run, { kind }: Subject): QuestionType<Subject> {
  const types: Partial<QuestionTypes> = { ...KERNEL_QUESTIONS, ...run.kind.questions?.types };
  const type = types[kind];
  if (!type) throw new Error(`${run.kind.title} has no questions of the type "${kind}".`);
  return type;
}

/** What each answer would do. */
export const choicesFor = (run: Run, subject: Subject, answer?: Answer) =>
  questionTypeOf(run, subject).choices(subject, run, answer);

/** What an open question says now. One that a stopped run has yet to withdraw keeps its first text. */
export function summaryOf(run: Run, approval: Approval): string {
  const { subject } = approval;
  const { summary, isObsolete } = questionTypeOf(run, subject);
  const changed = summary && !isObsolete?.(run, subject, approval) ? summary(run, subject, approval) : undefined;
  return changed === undefined ? approval.summary : oneLine(changed, MAX_SUMMARY_CHARS);
}

/** The events that follow from a person's answer. */
export const eventsAfterAnswer = (run: Run, approval: Approval, answer: Answer): Event[] =>
  questionTypeOf(run, approval.subject).onAnswer(run, approval.subject, answer, approval);

/** Withdraws the questions that no longer need an answer. */
export const withdrawObsoleteQuestions = (run: Run): Event[] =>
  approvalsOf(run)
    .filter((approval) => questionTypeOf(run, approval.subject).isObsolete?.(run, approval.subject, approval))
    .map(({ id }) => ({ type: 'approval.closed', id, answer: 'withdrawn' }));
