import { dirOf } from '../../core/base/project.ts';
import { LEAD, USER } from '../../core/base/roles.ts';
import type { Entry } from '../../core/events/event.ts';
import type { Run } from '../../core/state/run.ts';
import { type Message, messagesOf } from './messages.ts';

const MOST_AWAITED = 200;

/** What the lead says in a turn is no notice, yet whoever wrote to it from a chat waits for just that. */
export class Answers {
  /** Chats, by run and message. */
  readonly #awaited = new Map<string, number>();

  /** The user's latest message in that run came from this chat. */
  expect(run: Run, chatId: number): void {
    const post = [...run.posts.values()].findLast(({ from }) => from === USER);
    this.#awaited.set(`${run.id} ${post?.id}`, chatId);
    const [oldest = ''] = this.#awaited.keys();
    if (this.#awaited.size > MOST_AWAITED) this.#awaited.delete(oldest);
  }

  /** For an entry that the run has not applied yet, so that the turn still shows what it was given. */
  in(run: Run, entry: Entry): { chatId: number; message: Message }[] {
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
