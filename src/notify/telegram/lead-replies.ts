import { dirOf } from '../../core/base/project.ts';
import { LEAD, USER } from '../../core/base/roles.ts';
import type { Entry } from '../../core/events/event.ts';
import { deliveryOf } from '../../core/state/post.ts';
import type { Run } from '../../core/state/run.ts';
import type { Queue } from '../../store/queues.ts';
import { type Message, messagesOf } from './messages.ts';

const MAX_AWAITED = 200;

/** A chat's message to a lead, which has not answered yet. */
interface Awaited {
  runId: string;
  messageId?: string;
  chatId: number;
}

/**
 * Routes the lead's reply back to the chat whose message it answers. Such replies are not notifications, so they would
 * otherwise never reach the chat.
 */
export class LeadReplies {
  /** It is stored, since the reply may come after a restart or a change of the bot's settings. */
  readonly #awaited: Queue<Awaited>;

  constructor(awaited: Queue<Awaited>) {
    this.#awaited = awaited;
  }

  /** Records that the user's latest message in that run came from this chat. */
  expect(run: Run, chatId: number): void {
    const post = [...run.posts.values()].findLast(({ from }) => from === USER);
    this.#awaited.add({ runId: run.id, messageId: post?.id, chatId });
    for (const { id } of this.#awaited.list().slice(0, -MAX_AWAITED)) this.#awaited.remove(id);
  }

  /**
   * The replies to send if the entry finishes a turn of the lead. That turn also answers the messages of an earlier one
   * that was cut short.
   */
  repliesIn(run: Run, entry: Entry): { chatId: number; message: Message }[] {
    if (entry.type !== 'turn.ended' || entry.agentId !== LEAD || entry.end.reason !== 'finished') return [];
    const isRead = ({ runId, messageId = '' }: Awaited) => {
      const post = runId === run.id && run.posts.get(messageId);
      return post && deliveryOf(run, post, LEAD) === 'delivered';
    };
    const answered = this.#awaited.list().filter(({ item }) => isRead(item));
    const chats = new Set(answered.map(({ item }) => item.chatId));
    for (const { id } of answered) this.#awaited.remove(id);
    const words = entry.end.words.trim();
    if (chats.size === 0 || !words) return [];
    const messages = messagesOf({ runId: run.id, project: dirOf(run.project) }, `${LEAD} says: ${words}`.split('\n'));
    return [...chats].flatMap((chatId) => messages.map((message) => ({ chatId, message })));
  }
}
