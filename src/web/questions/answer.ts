import { lines, listed, plural } from '../../core/base/text.ts';
import { GIVE_UP_RUN, STOP_RUN } from '../../core/rules/question.ts';
import type { QuestionReport } from '../../views/questions.ts';
import { gotNoAnswer } from '../data/api.ts';
import { draftOf, setDraft } from '../data/drafts.ts';
import { toast } from '../data/toasts.ts';
import { markUnanswered } from '../data/unanswered.ts';
import { answerDraftKey } from '../run/word-drafts.ts';
import { ask } from '../ui/ask.tsx';
import { sendBatch, type Verdict } from './batch.ts';

export type Question = QuestionReport & {
  runId: string;
  /** Its run has finished, so no agent hears the answer. */
  isLate?: boolean;
};

/** Why the answer to each of these questions was not taken. */
type Refusals = Map<Question, string>;

/** Other kinds of question whose rejection ends the run or drops work, so that no agent is there to read a reason. */
const ENDED_BY_REJECTION = ['stall', 'checkpoint'];

/** The kinds of question on which a note may have the work done again, in place of what a bare approval does. */
const BACK_TO_AUTHOR = ['story', 'review'];

function noteLabel({ kind, isLate, taken }: Question): string {
  if (isLate) return 'Note, for the record';
  if (taken) return 'Note, which goes to the lead or on record, since the task is yours';
  if (kind === 'change') return 'Note, which goes to its author or, if tests have changed, on record';
  if (kind === 'pick') return 'Note, with which the chosen work goes back to its author';
  return BACK_TO_AUTHOR.includes(kind)
    ? 'Note, which goes to its author first. What it changes or writes anew is checked and reviewed again'
    : 'Note, which goes to the crew';
}

function reasonLabel({ kind, isLate, taken, reject }: Question): string {
  if (taken) return 'Reason, which an agent reads only if you hand the task back';
  if (kind === 'gate') return 'Reason, which the nodes get if you retry the run';
  const isUnread = isLate || reject === GIVE_UP_RUN || reject === STOP_RUN || ENDED_BY_REJECTION.includes(kind);
  return isUnread ? 'Reason, for the record' : 'Reason, which goes back to the crew';
}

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

/** The ids of the questions that this page has answered. They stay in view until the server's next news. */
const answeredIds = new Set<string>();

async function sendAnswers(questions: Question[], verdict: Verdict, words?: string): Promise<Refusals> {
  const refusals = await sendBatch(questions, verdict, words);
  const answered = questions.filter((question) => !refusals.has(question));
  for (const { id } of answered) answeredIds.add(id);
  dropDrafts(answered, words);
  return refusals;
}

function showRefusals(refusals: Refusals): void {
  for (const reason of refusals.values()) toast(reason, 'bad');
}

/** Only a permission that has a rule can be allowed from now on. Any other question goes on waiting. */
async function allowAlways(questions: Question[]): Promise<void> {
  const withRule = questions.filter(({ always }) => always);
  const left = questions.length - withRule.length;
  if (left > 0) toast(`Left waiting: ${plural(left, 'question')} that no rule can allow.`, 'warn');
  showRefusals(await sendAnswers(withRule, 'always'));
}

/** What an answer will do. Where that differs between the questions, each outcome names its kind of question. */
function describeOutcomes(questions: Question[], command: 'approve' | 'reject'): string {
  const outcomes = new Set(questions.map((question) => question[command]));
  const withKinds = new Set(questions.map((question) => `${question[command]} (${question.kind})`));
  return `What follows: ${listed([...(outcomes.size === 1 ? outcomes : withKinds)])}.`;
}

async function answerWithWords(questions: Question[], verdict: keyof typeof DIALOGS): Promise<void> {
  const { command, submitLabel, noun, labelOf } = DIALOGS[verdict];
  const [label, ...otherLabels] = new Set(questions.map(labelOf));
  const mayGoBack = verdict === 'note' && questions.every(({ kind }) => BACK_TO_AUTHOR.includes(kind));
  let refusals: Refusals = new Map();
  const words = await ask({
    title: `${submitLabel} ${questions.length === 1 ? 'this' : plural(questions.length, 'request')}`,
    text: mayGoBack ? undefined : describeOutcomes(questions, command),
    submitLabel,
    field: otherLabels.length === 0 ? label : noun,
    draftKeys: questions.map(answerDraftKey),
    async send(typed) {
      refusals = await sendAnswers(questions, verdict, typed || undefined);
      if (refusals.size === questions.length) throw new Error(lines(...new Set(refusals.values())));
      return true;
    },
  });
  if (words === undefined || refusals.size === 0) return;
  for (const [question, reason] of refusals) {
    setDraft(answerDraftKey(question), words);
    if (gotNoAnswer(reason)) markUnanswered(answerDraftKey(question));
  }
  showRefusals(refusals);
  toast(`Your answer went to ${questions.length - refusals.size} of the ${questions.length} requests.`, 'warn');
}

export async function answer(shown: Question[], verdict: Verdict): Promise<void> {
  const questions = shown.filter(({ id }) => !answeredIds.has(id));
  if (questions.length === 0) return;
  if (verdict === 'approve') return sendAnswers(questions, verdict).then(showRefusals);
  return verdict === 'always' ? allowAlways(questions) : answerWithWords(questions, verdict);
}
