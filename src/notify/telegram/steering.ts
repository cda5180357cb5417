import { LEAD } from '../../core/base/roles.ts';
import { lines, listed } from '../../core/base/text.ts';
import { runIdOfQuestion } from '../../core/state/approval.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Answers } from './answers.ts';
import { type Message, messagesOf, questionOf, statusOf } from './messages.ts';

const MOST_RUNS = 5;
const MOST_QUESTIONS = 5;

const wayOn = (engine: Engine, runId: string) =>
  engine.report(runId).status === 'stopped' && `Nothing is running it. Go on with: flightdeck resume ${runId}`;

/** The named run; else the active ones; else the latest. Open questions come again, with their buttons. */
export function status(engine: Engine, named: string): Message[] {
  const { journal } = engine.services;
  const active = journal.list({ mode: 'active' });
  const ids = named
    ? [named.toLowerCase()]
    : (active.length > 0 ? active : journal.list({ limit: 1 })).map(({ id }) => id);
  if (ids.length === 0) return [{ text: 'There are no runs yet.' }];
  const messages = ids.slice(0, MOST_RUNS).flatMap((runId) => {
    const report = engine.report(runId);
    const questions = report.waitingFor.slice(0, MOST_QUESTIONS).flatMap((question) => questionOf(report, question));
    return [...messagesOf(report, statusOf(report)), ...questions];
  });
  const others = ids.slice(MOST_RUNS);
  return others.length > 0
    ? [...messages, { text: `Also active: ${listed(others, 50)}. Ask with /status RUN.` }]
    : messages;
}

/** Gives what to tell the person who pressed, and whether the buttons are of no more use. */
export async function settle(engine: Engine, verb: string, id: string): Promise<{ text: string; over: boolean }> {
  const runId = runIdOfQuestion(id);
  if (!engine.services.journal.has(runId) || !engine.run(runId).approvals.has(id))
    return { text: 'This no longer waits for an answer.', over: true };
  const { ok, text } = await engine.command(runId, verb, { id });
  if (!ok) return { text, over: false };
  return { text: lines(verb === 'approve' ? 'Approved.' : 'Rejected.', wayOn(engine, runId)), over: true };
}

interface Letter {
  chatId: number;
  content: string;
  /** Keeps a message that waited at Telegram from reaching a run that began after it was written. */
  writtenAt: number;
  /** The run of the message that it replies to. */
  named?: string;
}

export async function tellLead(
  engine: Engine,
  answers: Answers,
  { chatId, content, writtenAt, named }: Letter,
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
  if (ok) answers.expect(engine.run(runId), chatId);
  return messagesOf(engine.report(runId), [ok ? lines(text, wayOn(engine, runId)) : `That was not sent. ${text}`]);
}
