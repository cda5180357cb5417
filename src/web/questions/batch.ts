import { messageOf } from '../../core/base/errors.ts';
import { nothingWaits } from '../../core/commands/answers.ts';
import type { QuestionReport } from '../../views/questions.ts';
import { callCommand, isPassing } from '../data/api.ts';

type Asked = QuestionReport & { runId: string };

export type Verdict = 'approve' | 'note' | 'always' | 'reject';

/** The kinds of question that hold up a whole run. A note on one of them goes to the lead. */
const ABOUT_THE_RUN = ['plan', 'pause', 'budget', 'provider'];

/** Questions about one task are a group, and so are those that hold up one run. Any other is alone in its group. */
function groupsOf<Question extends Asked>(questions: Question[]): Question[][] {
  const subjectOf = ({ id, runId, kind, taskId }: Question) => {
    if (ABOUT_THE_RUN.includes(kind)) return `run ${runId}`;
    return taskId === undefined ? `question ${id}` : `task ${runId} ${taskId}`;
  };
  const subjects = [...new Set(questions.map(subjectOf))];
  return subjects.map((subject) => questions.filter((question) => subjectOf(question) === subject));
}

const NO_LONGER_WAITS =
  'That question has been answered or withdrawn meanwhile. If it is asked again, answer it there.';

/** Sends a command that answers the question. The app shows no ids of questions, so its refusal names none. */
export const callOnQuestion = ({ runId, id }: Asked, name: string, args: object) =>
  callCommand(runId, name, { id, ...args }).catch((error) => {
    throw messageOf(error) === nothingWaits(id) ? new Error(NO_LONGER_WAITS) : error;
  });

const send = (question: Asked, verdict: Verdict, reason?: string) =>
  verdict === 'reject'
    ? callOnQuestion(question, 'reject', { reason })
    : callOnQuestion(question, 'approve', { reason, always: verdict === 'always' });

/** Gives one answer to several questions. Returns those for which it was not taken, each with the reason. */
export async function sendBatch<Question extends Asked>(questions: Question[], verdict: Verdict, words?: string) {
  const refusals = new Map<Question, string>();

  /** A note goes with the first answer of a group that is taken, so that its agent reads them once. */
  async function sendGroup(group: Question[]): Promise<void> {
    let isAnyTaken = false;
    for (const question of group) {
      try {
        await send(question, verdict, isAnyTaken && verdict !== 'reject' ? undefined : words);
        isAnyTaken = true;
      } catch (error) {
        // Sending work back withdraws the other questions about it.
        const isWithdrawn = verdict === 'reject' && isAnyTaken && !isPassing(messageOf(error));
        if (!isWithdrawn) refusals.set(question, messageOf(error));
      }
    }
  }

  await Promise.all(groupsOf(questions).map(sendGroup));
  // Storing a rule may settle other questions before their own answers arrive.
  const storedRules = questions.flatMap((each) => (verdict === 'always' && !refusals.has(each) && each.always) || []);
  const isSettledByRule = ({ always }: Question) => always?.every((rule) => storedRules.includes(rule));
  for (const [question, reason] of refusals) {
    if (isSettledByRule(question) && !isPassing(reason)) refusals.delete(question);
  }
  return refusals;
}
