import { listed, plural } from '../../core/base/text.ts';
import type { QuestionReport } from '../../views/questions.ts';
import { postCommand } from '../data/api.ts';
import { setDraft } from '../data/drafts.ts';
import { ask } from '../ui/dialog.tsx';

export type Question = QuestionReport & { runId: string };
export type Verdict = 'approve' | 'note' | 'always' | 'reject';

/** The key of the draft that holds a note or reason for these questions. */
export const answerDraftKey = (questions: Question[]) => `answer ${questions.map(({ id }) => id).join()}`;

/** The answers that ask for words first. */
const DIALOGS = {
  note: { command: 'approve', submitLabel: 'Approve', field: 'Note, which goes to the crew' },
  reject: { command: 'reject', submitLabel: 'Reject', field: 'Reason, which goes back to the crew' },
} as const;

/** Returns the questions whose answers were not taken. */
async function sendAnswers(questions: Question[], verdict: Verdict, words?: string): Promise<Question[]> {
  // Storing a rule may settle other questions before their own answers arrive, so answers that store one go last.
  const storesRule = (question: Question) => verdict === 'always' && question.always !== undefined;
  const ordered = questions.toSorted((a, b) => Number(storesRule(a)) - Number(storesRule(b)));
  const results = await Promise.all(
    ordered.map((question) =>
      verdict === 'reject'
        ? postCommand(question.runId, 'reject', { id: question.id, reason: words })
        : postCommand(question.runId, 'approve', { id: question.id, reason: words, always: storesRule(question) }),
    ),
  );
  return ordered.filter((_, i) => !results[i]);
}

export async function answer(questions: Question[], verdict: Verdict): Promise<void> {
  const draftKey = answerDraftKey(questions);
  if (verdict === 'approve' || verdict === 'always') {
    if ((await sendAnswers(questions, verdict)).length === 0) setDraft(draftKey, undefined);
    return;
  }
  const { command, submitLabel, field } = DIALOGS[verdict];
  let unanswered = questions;
  await ask({
    title: `${submitLabel} ${questions.length === 1 ? 'this' : plural(questions.length, 'request')}`,
    text: `This will ${listed([...new Set(questions.map((question) => question[command]))])}.`,
    submitLabel,
    field,
    draftKey,
    async send(words) {
      unanswered = await sendAnswers(unanswered, verdict, words || undefined);
      return unanswered.length === 0;
    },
  });
}
