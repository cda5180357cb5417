import { dirOf } from '../../core/base/project.ts';
import { LEAD, USER } from '../../core/base/roles.ts';
import type { Entry } from '../../core/events/event.ts';
import type { Run } from '../../core/state/run.ts';
import { type Message, messagesOf } from './messages.ts';

const MAX_AWAITED = 200;

/**
 * Routes the lead's reply back to the chat whose message it answers. Such replies are not notifications, so they would
 * otherwise never reach the chat.
 */
export class LeadReplies {
  /** The id of the chat that awaits a reply, by run id and message id. */
  readonly #awaited = new Map<string, number>();

  /** Records that the user's latest message in that run came from this chat. */
  expect(run: Run, chatId: number): void {
    const post = [...run.posts.values()].findLast(({ from }) => from === USER);
    this.#awaited.set(`${run.id} ${post?.id}`, chatId);
    const [oldest = ''] = this.#awaited.keys();
    if (this.#awaited.size > MAX_AWAITED) this.#awaited.delete(oldest);
  }

  /**
   * The replies to send if the entry ends a turn of the lead. Call this before the run applies the entry, while the
   * turn still lists the messages that it was given.
   */
  repliesIn(run: Run, entry: Entry): { chatId: number; message: Message }[] {
    if (entry.type !== 'turn.ended' || entry.agentId !== LEAD || entry.end.reason !== 'finished') return [];
    const keys = run.agents.get(LEAD)?.turn?.messages.map(({ id }) => `${run.id} ${id}`) ?? [];
    const chats = new Set(keys.flatMap((key) => this.#awaited.get(key) ?? []));
    for (const key of keys) this.#awaited.delete(key);
    const words = entry.end.words.trim();
    if (chats.size === 0 || !words) return [];
    const messages = messagesOf({ runId: run.id, project: dirOf(run.project) }, `${LEAD} says: ${words}`.split('\n'));
    return [...chats].flatMap((chatId) => messages.map((message) => ({ chatId, message })));
  }
}
