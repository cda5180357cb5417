import { lines, paragraphs } from '../core/base/text.ts';
import { choicesFor, summaryOf } from '../core/rules/answers.ts';
import type { Approval } from '../core/state/approval.ts';
import { type Run, taskOf } from '../core/state/run.ts';
import { isTaken } from '../core/state/takeover.ts';
import { planText } from './plan.ts';
import { takeoverDetails } from './takeover.ts';

/** A question that waits for a person. */
export interface QuestionReport {
  id: string;
  at: number;
  kind: string;
  /** One line, which may be cut short. */
  summary: string;
  /** What an agent asks for. `text` is whole and has its line breaks, and `intro` is a sentence to show above it. */
  request?: { intro: string; text: string };
  /** The task that the question is about. */
  taskId?: string;
  /** Set if the user has taken that task over, so that it has no author to read their words. */
  taken?: true;
  /** For a workflow's gate, the stage that waits at it. */
  stageId?: string;
  /** For a task that the user has taken over, the folder to work in. It is absent if that could not be prepared. */
  folder?: string;
  approve: string;
  reject: string;
  /** What `redo` would do. Only a workflow's gate with an earlier stage has it. */
  redo?: string;
  always?: string[];
}

const argumentLines = (args: unknown): string[] =>
  Object.entries(args ?? {})
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value, null, 2)}`);

function requestOf(run: Run, { id, subject, summary }: Approval): QuestionReport['request'] {
  if (subject.kind === 'permission')
    return { intro: `${subject.agentId} asks for permission. ${subject.why ?? ''}`.trim(), text: subject.what };
  if (subject.kind === 'plan') return { intro: 'The plan waits for your review.', text: planText(run) };
  if (subject.kind === 'takeover') {
    const text = takeoverDetails(taskOf(run, subject.taskId));
    return text ? { intro: summary, text } : undefined;
  }
  if (subject.kind === 'command') return { intro: summary, text: lines(subject.name, ...argumentLines(subject.args)) };
  const decision = run.decisions.get(id);
  if (!decision) return undefined;
  return { intro: `${decision.by} asks you to confirm this.`, text: paragraphs(decision.title, decision.rationale) };
}

function folderOf(run: Run, { subject }: Approval): string | undefined {
  const takeover = subject.kind === 'takeover' ? taskOf(run, subject.taskId).takeover : undefined;
  return takeover?.step === 'broken' ? undefined : takeover?.folder;
}

export function questionReport(run: Run, approval: Approval): QuestionReport {
  const { id, at, subject } = approval;
  return {
    id,
    at,
    kind: subject.kind,
    summary: summaryOf(run, approval),
    request: requestOf(run, approval),
    taskId: 'taskId' in subject ? subject.taskId : undefined,
    taken: ('taskId' in subject && isTaken(taskOf(run, subject.taskId))) || undefined,
    stageId: 'stageId' in subject ? subject.stageId : undefined,
    folder: folderOf(run, approval),
    ...choicesFor(run, subject),
    always: subject.kind === 'permission' && subject.remember.length > 0 ? subject.remember : undefined,
  };
}

/** Writes out the characters that show nothing or reorder the text, since they could disguise a command. */
export const withHiddenCharactersShown = (text: string): string =>
  text.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );

/** What a question asks, as plain text. An agent's request is whole, with its line breaks. */
export const questionText = ({ summary, request, folder }: QuestionReport): string =>
  lines(
    request ? withHiddenCharactersShown(lines(request.intro, request.text)) : summary,
    folder && `Your folder is ${folder}`,
  );
