import { z } from 'zod';
import { LEAD, USER } from '../../core/base/roles.ts';
import type { Event } from '../../core/events/event.ts';
import { outcomeOfRejecting, rejectWork } from '../../core/rules/answers.ts';
import { passOnWords } from '../../core/rules/inbox.ts';
import { abandonRun } from '../../core/rules/lifecycle.ts';
import { GIVE_UP_RUN, type QuestionTypes } from '../../core/rules/question.ts';
import { queueOrHold } from '../../core/rules/review.ts';
import type { Subjects } from '../../core/state/approval.ts';
import { taskOf } from '../../core/state/run.ts';
import { isOutOfRounds, isPlannerIdle, isReferred, roundsPerGrant } from './state.ts';

const schema = z.discriminatedUnion('kind', [
  /** The planner decided nothing on a reviewed story. */
  z.object({ kind: z.literal('story'), taskId: z.string() }),
  /** The planner has used up its turns. */
  z.object({ kind: z.literal('rounds') }),
]);

declare module '../../core/state/approval.ts' {
  interface Subjects {
    prd: z.infer<typeof schema>;
  }
}

const types: Pick<QuestionTypes, Subjects['prd']['kind']> = {
  story: {
    choices({ taskId }, run, answer) {
      const isHeldAgain = queueOrHold(run, taskOf(run, taskId), USER).some(({ type }) => type === 'task.held');
      const approve = isHeldAgain ? 'accept it, and then ask you about a change that you must allow' : 'let it land';
      return { approve, reject: outcomeOfRejecting(run, taskId, answer) };
    },
    onAnswer(run, { taskId }, answer, approval) {
      const action = answer.approved ? 'APPROVE' : 'EXECUTE';
      const reason = answer.reason ?? 'No reason was given.';
      const directed: Event = { type: 'directive.given', directive: { action, taskId, by: USER, reason } };
      if (!answer.approved) return [directed, ...rejectWork(run, taskId, approval, answer)];
      const task = taskOf(run, taskId);
      const note = passOnWords(run, task.agentId ?? LEAD, answer);
      return [directed, ...note, { type: 'story.accepted', taskId }, ...queueOrHold(run, task, USER)];
    },
    isObsolete: (run, { taskId }) => taskOf(run, taskId).phase !== 'held' || !isReferred(taskOf(run, taskId)),
  },
  rounds: {
    choices: () => ({ approve: 'give the planner more turns', reject: GIVE_UP_RUN }),
    onAnswer: (run, _subject, { approved, reason }) =>
      approved
        ? [{ type: 'rounds.granted', more: roundsPerGrant(run) }, ...passOnWords(run, LEAD, { approved, reason })]
        : abandonRun(run, 'The planner ran out of turns.', { approved, reason }),
    isObsolete: (run) => !isOutOfRounds(run) || isPlannerIdle(run),
  },
};

export const prdQuestions = { schema, types };
