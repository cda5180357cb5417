import { nameOf } from '../../core/base/names.ts';
import { clip, dotted, listed, oneLine } from '../../core/base/text.ts';
import { money } from '../../core/state/spend.ts';
import { questionText } from '../../views/questions.ts';
import type { Report } from '../../views/report.ts';
import { progressOf, shownStatus } from '../../views/summary.ts';
import type { Question } from '../notification.ts';

/** The Bot API's limit for a message. */
const MAX_TEXT = 4096;

/** Plain text. No parse mode is ever set, so nothing that an agent writes is read as markup. */
export interface Message {
  text: string;
  /** The length of its first line, which is shown in bold. */
  heading?: number;
  buttons?: { text: string; callback_data: string }[];
  /** The id of an earlier message that this one replaces. */
  replaces?: number;
}

interface RunRef {
  runId: string;
  project: string;
}

/**
 * Shortens text to a limit. Clipping may cut a surrogate pair in two, which Telegram rejects, so lone halves are
 * replaced.
 */
export const clipForTelegram = (text: string, limit = MAX_TEXT): string =>
  clip(text, limit).replace(/\p{Cs}/gu, '\ufffd');

/**
 * Packs the lines into as few messages as possible. Each begins with the run's id, by which a reply is routed to its
 * run.
 */
export function messagesOf({ runId, project }: RunRef, lines: readonly string[]): Message[] {
  const heading = `Run ${runId} · ${clipForTelegram(oneLine(nameOf(project), 60))}`;
  const texts: string[] = [];
  for (const line of lines.map((each) => clipForTelegram(each, MAX_TEXT - heading.length - 1))) {
    const last = texts.at(-1);
    if (last !== undefined && last.length + 1 + line.length <= MAX_TEXT) texts[texts.length - 1] = `${last}\n${line}`;
    else texts.push(`${heading}\n${line}`);
  }
  return texts.map((text) => ({ text, heading: heading.length }));
}

/** Reads the run's id from the heading of a message that `messagesOf` made. */
export const runIdInMessage = (text = ''): string | undefined => /^Run (\w+) · /.exec(text)?.[1];

/**
 * Matches a button's data. A question's id is a run id and a number, so it stays far below Telegram's limit of 64
 * bytes.
 */
export const BUTTON_DATA = /^(approve|reject):(\w+-\d+)$/;

/** Cuts a text into parts that each fit a message with its heading, and never inside a surrogate pair. */
const partsOf = (text: string): string[] => text.match(/.{1,3800}(?<![\ud800-\udbff])/gs) ?? [];

const MAX_QUESTION_PARTS = 5;

/** The buttons come under the last part. A request that is too long to be shown whole can't be approved here. */
export function questionMessages(run: RunRef, question: Question): Message[] {
  const { id, summary, approve, reject } = question;
  const approveButton = { text: `Approve: ${approve}`, callback_data: `approve:${id}` };
  const rejectButton = { text: reject === 'reject' ? 'Reject' : `Reject: ${reject}`, callback_data: `reject:${id}` };
  const opening = `Waiting for you (${id}):`;
  const parts = partsOf(`${opening} ${questionText(question)}`);
  if (parts.length > MAX_QUESTION_PARTS) {
    const advice = 'It is too long to show here. Read and approve it in the app or the terminal.';
    const notice = messagesOf(run, [`${opening} ${oneLine(summary, 300)}`, advice]);
    return notice.map((message) => ({ ...message, buttons: [rejectButton] }));
  }
  const messages = parts.flatMap((part) => messagesOf(run, [part]));
  return messages.map((message) =>
    message === messages.at(-1) ? { ...message, buttons: [approveButton, rejectButton] } : message,
  );
}

export function statusLines(report: Report): string[] {
  const { done, total } = progressOf(report.tasks);
  const disputed = report.tasks.flatMap(({ id, disputed }) => (disputed ? id : []));
  const tasksLine = (label: string, ...statuses: string[]) => {
    const ids = report.tasks.filter((task) => statuses.includes(shownStatus(task))).map(({ id }) => id);
    return ids.length > 0 ? `${label}: ${listed(ids)}` : '';
  };
  return [
    oneLine(report.task, 200),
    dotted(report.status, `${done} of ${total} tasks done`, money(report)),
    tasksLine('Under way', 'running', 'in_review', 'checking'),
    tasksLine('Waiting for you', 'awaiting_approval'),
    tasksLine('Stopped', 'stopped'),
    tasksLine('On hold', 'on_hold'),
    tasksLine('Failed', 'failed'),
    disputed.length > 0 ? `Disputed: ${listed(disputed)}` : '',
    oneLine(report.reason ?? '', 500),
    report.kind === 'workflow' ? `Files: ${report.runDir}` : `Branch: ${report.branch}`,
    oneLine(report.summary ?? '', 1000),
  ].filter(Boolean);
}
