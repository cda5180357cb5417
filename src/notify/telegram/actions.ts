import { LEAD } from '../../core/base/roles.ts';
import { lines, listed } from '../../core/base/text.ts';
import { runIdOfQuestion } from '../../core/state/approval.ts';
import type { Engine } from '../../engine/engine.ts';
import type { LeadReplies } from './lead-replies.ts';
import { type Message, messagesOf, questionMessages, statusLines } from './messages.ts';

const MAX_RUNS = 5;
const MAX_QUESTIONS = 5;

const resumeHint = (engine: Engine, runId: string) =>
  engine.report(runId).status === 'stopped' && `Nothing is running it. Go on with: flightdeck resume ${runId}`;

function defaultRunIds({ services: { journal } }: Engine): string[] {
  const active = journal.list({ mode: 'active' });
  return (active.length > 0 ? active : journal.list({ limit: 1 })).map(({ id }) => id);
}

/** The status of the named run, or else of the active runs, or else of the latest. Open questions are sent again. */
export function status(engine: Engine, named: string): Message[] {
  const ids = named ? [named.toLowerCase()] : defaultRunIds(engine);
  if (ids.length === 0) return [{ text: 'There are no runs yet.' }];
  const messages = ids.slice(0, MAX_RUNS).flatMap((runId) => {
    const report = engine.report(runId);
    const questions = report.waitingFor
      .slice(0, MAX_QUESTIONS)
      .flatMap((question) => questionMessages(report, question));
    return [...messagesOf(report, statusLines(report)), ...questions];
  });
  const others = ids.slice(MAX_RUNS);
  return others.length > 0
    ? [...messages, { text: `Also active: ${listed(others, 50)}. Ask with /status RUN.` }]
    : messages;
}

/**
 * Approves or rejects a question. Returns the text for whoever pressed the button, and whether the question is closed.
 */
export async function answerQuestion(
  engine: Engine,
  verb: string,
  id: string,
): Promise<{ text: string; isClosed: boolean }> {
  const runId = runIdOfQuestion(id);
  if (!engine.services.journal.has(runId) || !engine.run(runId).approvals.has(id))
    return { text: 'This no longer waits for an answer.', isClosed: true };
  const { ok, text } = await engine.command(runId, verb, { id });
  if (!ok) return { text, isClosed: false };
  return { text: lines(verb === 'approve' ? 'Approved.' : 'Rejected.', resumeHint(engine, runId)), isClosed: true };
}

interface ChatMessage {
  chatId: number;
  content: string;
  /** When the message was written. One that waited at Telegram must not reach a run that began after that. */
  writtenAt: number;
  /** The run that is named in the message that this one replies to. */
  named?: string;
}

export async function sendToLead(
  engine: Engine,
  replies: LeadReplies,
  { chatId, content, writtenAt, named }: ChatMessage,
): Promise<Message[]> {
  const active = engine.services.journal.list({ mode: 'active' }).filter(({ startedAt }) => startedAt <= writtenAt);
  const runId = named ?? (active.length === 1 ? active[0]?.id : undefined);
  if (!runId) {
    const why = active.length === 0 ? 'no run was active' : 'several runs are active';
    return [
      { text: `That was not sent, because ${why}. Reply to a message of the run that you mean; /status shows them.` },
    ];
  }
  const { ok, text } = await engine.command(runId, 'agent_message', { to: LEAD, content });
  if (ok) replies.expect(engine.run(runId), chatId);
  return messagesOf(engine.report(runId), [ok ? lines(text, resumeHint(engine, runId)) : `That was not sent. ${text}`]);
}
