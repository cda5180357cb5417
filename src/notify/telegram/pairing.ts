import { randomInt } from 'node:crypto';
import { z } from 'zod';
import { InputError } from '../../core/base/errors.ts';
import type { Preferences } from '../../store/preferences.ts';

const LETTERS = 'ABCDEFGHJKMNPQRSTUVWXYZ23456789';
const CHALLENGE_MS = 600_000;
const GUESSES = 5;
const MOST_CHATS = 10;

const chatsSchema = z.array(z.object({ id: z.number(), name: z.string(), since: z.number() })).default([]);
export type Chat = z.infer<typeof chatsSchema>[number];

/** How the latest challenge stands. A spoiled one met too many wrong guesses, or was posted in a group. */
export type Challenge = 'open' | 'paired' | 'expired' | 'spoiled';

/** The chats that may use one bot. They are stored; a challenge lives only as long as its process. */
export class Pairing {
  readonly #store: Pick<Preferences, 'recall' | 'keep'>;
  readonly #key: string;
  #challenge?: { code: string; expiresAt: number; wrong: number; ended?: Challenge };
  #chats: Chat[];

  constructor(store: Pick<Preferences, 'recall' | 'keep'>, botId: string) {
    this.#store = store;
    this.#key = `telegram.${botId}.chats`;
    this.#chats = chatsSchema.parse(store.recall(this.#key));
  }

  get chats(): readonly Chat[] {
    return this.#chats;
  }

  has(chatId: number): boolean {
    return this.#chats.some(({ id }) => id === chatId);
  }

  challenge(now: number): Challenge | undefined {
    return this.#challenge && (this.#challenge.ended ?? (now < this.#challenge.expiresAt ? 'open' : 'expired'));
  }

  /** Somebody may write to the bot. One who sends a spoiled code should still hear why it fails. */
  expectsWord(now: number): boolean {
    return this.#chats.length > 0 || now < (this.#challenge?.expiresAt ?? 0);
  }

  /** Replaces any earlier challenge. */
  open(now: number): { code: string; expiresAt: number } {
    if (this.#chats.length >= MOST_CHATS) throw new InputError(`${MOST_CHATS} chats are paired. Unpair one first.`);
    const code = Array.from({ length: 10 }, () => LETTERS[randomInt(LETTERS.length)]).join('');
    const expiresAt = now + CHALLENGE_MS;
    this.#challenge = { code, expiresAt, wrong: 0 };
    return { code, expiresAt };
  }

  /** Pairs the chat if the guess is right. */
  answer(guess: string, chat: Omit<Chat, 'since'>, now: number): boolean {
    const challenge = this.#challenge;
    if (!challenge || this.challenge(now) !== 'open') return false;
    if (guess.trim().toUpperCase() !== challenge.code) {
      if (++challenge.wrong >= GUESSES) challenge.ended = 'spoiled';
      return false;
    }
    this.#save([...this.#chats.filter(({ id }) => id !== chat.id), { ...chat, since: now }]);
    challenge.ended = 'paired';
    return true;
  }

  /** Text that others could read. If it holds the code, that is of no more use. */
  overheard(text: string): void {
    if (this.#challenge && text.toUpperCase().includes(this.#challenge.code)) this.#challenge.ended ??= 'spoiled';
  }

  remove(chatId: number): void {
    this.#save(this.#chats.filter(({ id }) => id !== chatId));
  }

  #save(chats: Chat[]): void {
    this.#store.keep(this.#key, chats);
    this.#chats = chats;
  }
}
