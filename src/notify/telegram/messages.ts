import { nameOf } from '../../core/base/names.ts';
import { clip, dotted, listed, oneLine } from '../../core/base/text.ts';
import { money } from '../../core/state/spend.ts';
import type { Report } from '../../views/report.ts';
import { progressOf } from '../../views/summary.ts';
import type { Question } from '../bulletins.ts';

/** The Bot API's limit for a message. */
const MOST_TEXT = 4096;

/** Plain text. No parse mode is ever set, so nothing that an agent writes is read as markup. */
export interface Message {
  text: string;
  /** The length of its first line, which is shown in bold. */
  heading?: number;
  buttons?: { text: string; callback_data: string }[];
}

interface About {
  runId: string;
  project: string;
}

/** Clipping may cut a surrogate pair in two, and Telegram takes only whole characters. */
export const fitted = (text: string, most = MOST_TEXT): string => clip(text, most).replace(/\p{Cs}/gu, '\ufffd');

/** As few messages as hold the lines. Each names its run first, which is how a reply finds it. */
export function messagesOf({ runId, project }: About, lines: readonly string[]): Message[] {
  const heading = `Run ${runId} · ${fitted(oneLine(nameOf(project), 60))}`;
  const texts: string[] = [];
  for (const line of lines.map((each) => fitted(each, MOST_TEXT - heading.length - 1))) {
    const last = texts.at(-1);
    if (last !== undefined && last.length + 1 + line.length <= MOST_TEXT) texts[texts.length - 1] = `${last}\n${line}`;
    else texts.push(`${heading}\n${line}`);
  }
  return texts.map((text) => ({ text, heading: heading.length }));
}

export const runNamedBy = (text = ''): string | undefined => /^Run (\w+) · /.exec(text)?.[1];

/** A button's data. An id is a run's six letters and a number, far below the limit of 64 bytes. */
export const PRESS = /^(approve|reject):(\w+-\d+)$/;

export function questionOf(about: About, { id, summary, approve, reject }: Question): Message[] {
  const buttons = [
    { text: `Approve: ${approve}`, callback_data: `approve:${id}` },
    { text: reject === 'reject' ? 'Reject' : `Reject: ${reject}`, callback_data: `reject:${id}` },
  ];
  return messagesOf(about, [`Waiting for you (${id}): ${summary}`]).map((message) => ({ ...message, buttons }));
}

export function statusOf(report: Report): string[] {
  const { done, total } = progressOf(report.tasks);
  const disputed = report.tasks.flatMap(({ id, disputed }) => (disputed ? id : []));
  const named = (label: string, ...statuses: string[]) => {
    const ids = report.tasks.filter(({ status }) => statuses.includes(status)).map(({ id }) => id);
    return ids.length > 0 ? `${label}: ${listed(ids)}` : '';
  };
  return [
    oneLine(report.task, 200),
    dotted(report.status, `${done} of ${total} tasks done`, money(report)),
    named('Under way', 'running', 'in_review', 'checking'),
    named('Failed', 'failed'),
    disputed.length > 0 ? `Disputed: ${listed(disputed)}` : '',
    oneLine(report.reason ?? '', 500),
    report.kind === 'workflow' ? `Files: ${report.runDir}` : `Branch: ${report.branch}`,
    oneLine(report.summary ?? '', 1000),
  ].filter(Boolean);
}
