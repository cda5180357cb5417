import { randomInt } from 'node:crypto';
import { z } from 'zod';
import { InputError } from '../../core/base/errors.ts';
import type { Preferences } from '../../store/preferences.ts';

const CODE_ALPHABET = 'ABCDEFGHJKMNPQRSTUVWXYZ23456789';
const CODE_LIFETIME_MS = 600_000;
const MAX_GUESSES = 5;
const MAX_CHATS = 10;

const chatsSchema = z.array(z.object({ id: z.number(), name: z.string(), since: z.number() })).default([]);
export type Chat = z.infer<typeof chatsSchema>[number];

/**
 * The state of the latest pairing code. It is `spoiled` after too many wrong guesses, or once it was posted in a group.
 */
export type Challenge = 'open' | 'paired' | 'expired' | 'spoiled';

/** The chats that may use one bot. The chats are stored, but a pairing code lasts only as long as this process. */
export class Pairing {
  readonly #store: Pick<Preferences, 'get' | 'set'>;
  readonly #key: string;
  #challenge?: { code: string; expiresAt: number; wrong: number; ended?: Challenge };
  #chats: Chat[];

  constructor(store: Pick<Preferences, 'get' | 'set'>, botId: string) {
    this.#store = store;
    this.#key = `telegram.${botId}.chats`;
    this.#chats = chatsSchema.parse(store.get(this.#key));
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

  /** When the latest code expires. It tells one code from another without giving it away. */
  get codeExpiresAt(): number | undefined {
    return this.#challenge?.expiresAt;
  }

  /**
   * Whether the bot should poll. A spoiled code counts until it expires, so that whoever sends it is told that it
   * failed.
   */
  expectsMessages(now: number): boolean {
    return this.#chats.length > 0 || now < (this.#challenge?.expiresAt ?? 0);
  }

  /** Makes a new pairing code, which replaces any earlier one. */
  open(now: number): { code: string; expiresAt: number } {
    if (this.#chats.length >= MAX_CHATS) throw new InputError(`${MAX_CHATS} chats are paired. Unpair one first.`);
    const code = Array.from({ length: 10 }, () => CODE_ALPHABET[randomInt(CODE_ALPHABET.length)]).join('');
    const expiresAt = now + CODE_LIFETIME_MS;
    this.#challenge = { code, expiresAt, wrong: 0 };
    return { code, expiresAt };
  }

  /** Pairs the chat if the guess is right. */
  answer(guess: string, chat: Omit<Chat, 'since'>, now: number): boolean {
    const challenge = this.#challenge;
    if (!challenge || this.challenge(now) !== 'open') return false;
    if (guess.trim().toUpperCase() !== challenge.code) {
      if (++challenge.wrong >= MAX_GUESSES) challenge.ended = 'spoiled';
      return false;
    }
    this.#save([...this.#chats.filter(({ id }) => id !== chat.id), { ...chat, since: now }]);
    challenge.ended = 'paired';
    return true;
  }

  /** Call this with text that other people could read. If it contains the code, the code stops working. */
  spoilIfLeaked(text: string): void {
    if (this.#challenge && text.toUpperCase().includes(this.#challenge.code)) this.#challenge.ended ??= 'spoiled';
  }

  remove(chatId: number): void {
    this.#save(this.#chats.filter(({ id }) => id !== chatId));
  }

  #save(chats: Chat[]): void {
    this.#store.set(this.#key, chats);
    this.#chats = chats;
  }
}
