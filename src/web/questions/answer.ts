import { messageOf } from '../../core/base/errors.ts';
import { listed, plural } from '../../core/base/text.ts';
import type { QuestionReport } from '../../views/questions.ts';
import { callCommand, isPassing } from '../data/api.ts';
import { draftOf, setDraft } from '../data/drafts.ts';
import { toast } from '../data/toasts.ts';
import { answerDraftKey } from '../run/word-drafts.ts';
import { ask } from '../ui/ask.tsx';

export type Question = QuestionReport & {
  runId: string;
  /** Its run has finished, so no agent hears the answer. */
  isLate?: boolean;
};
export type Verdict = 'approve' | 'note' | 'always' | 'reject';

/** The kinds of question whose rejection stops the run or drops work, so that no agent is there to read a reason. */
const ENDED_BY_REJECTION = ['pause', 'budget', 'provider', 'stall', 'rounds', 'gate', 'checkpoint'];

function noteLabel({ kind, isLate }: Question): string {
  if (isLate) return 'Note, for the record';
  return kind === 'change'
    ? 'Note, which goes to its author or, if tests have changed, on record'
    : 'Note, which goes to the crew';
}

const reasonLabel = ({ kind, isLate }: Question): string =>
  isLate || ENDED_BY_REJECTION.includes(kind) ? 'Reason, for the record' : 'Reason, which goes back to the crew';

/** The answers that ask for words first. `labelOf` says what becomes of those words. */
const DIALOGS = {
  note: { command: 'approve', submitLabel: 'Approve', noun: 'Note', labelOf: noteLabel },
  reject: { command: 'reject', submitLabel: 'Reject', noun: 'Reason', labelOf: reasonLabel },
} as const;

/** Deletes the drafts for questions that were answered with `words`, and tells the user of each that held other words. */
function dropDrafts(answered: Question[], words?: string): void {
  for (const key of answered.map(answerDraftKey)) {
    const draft = draftOf(key)?.trim();
    if (draft && !words?.includes(draft)) toast(`Your answer went without what you had typed: ${draft}`, 'bad');
    setDraft(key, undefined);
  }
}

/** Returns the questions whose answers were not taken. */
async function sendAnswers(questions: Question[], verdict: Verdict, words?: string): Promise<Question[]> {
  // Storing a rule may settle other questions before their own answers arrive, so answers that store one go last.
  const storesRule = (question: Question) => verdict === 'always' && question.always !== undefined;
  const ordered = questions.toSorted((a, b) => Number(storesRule(a)) - Number(storesRule(b)));
  const send = (question: Question) =>
    verdict === 'reject'
      ? callCommand(question.runId, 'reject', { id: question.id, reason: words })
      : callCommand(question.runId, 'approve', { id: question.id, reason: words, always: storesRule(question) });
  const refusals = new Map<Question, string>();
  await Promise.all(
    ordered.map((question) => send(question).catch((error) => refusals.set(question, messageOf(error)))),
  );
  const storedRules = ordered.flatMap((each) => (storesRule(each) && !refusals.has(each) && each.always) || []);
  const isSettledByRule = ({ always }: Question) => always?.every((rule) => storedRules.includes(rule));
  for (const [question, reason] of refusals) {
    if (isSettledByRule(question) && !isPassing(reason)) refusals.delete(question);
    else toast(reason, 'bad');
  }
  const answered = questions.filter((question) => !refusals.has(question));
  dropDrafts(answered, words);
  return [...refusals.keys()];
}

export async function answer(questions: Question[], verdict: Verdict): Promise<void> {
  if (verdict === 'approve' || verdict === 'always') {
    await sendAnswers(questions, verdict);
    return;
  }
  const { command, submitLabel, noun, labelOf } = DIALOGS[verdict];
  const [label, ...otherLabels] = new Set(questions.map(labelOf));
  let unanswered = questions;
  const words = await ask({
    title: `${submitLabel} ${questions.length === 1 ? 'this' : plural(questions.length, 'request')}`,
    text: `This will ${listed([...new Set(questions.map((question) => question[command]))])}.`,
    submitLabel,
    field: otherLabels.length === 0 ? label : noun,
    draftKeys: questions.map(answerDraftKey),
    async send(typed) {
      unanswered = await sendAnswers(questions, verdict, typed || undefined);
      return unanswered.length < questions.length;
    },
  });
  if (words === undefined || unanswered.length === 0) return;
  for (const question of unanswered) setDraft(answerDraftKey(question), words);
  toast(`Your answer went to ${questions.length - unanswered.length} of the ${questions.length} requests.`, 'warn');
}
