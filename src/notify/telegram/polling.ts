import type { Bot } from 'grammy';
import { z } from 'zod';
import type { Preferences } from '../../store/preferences.ts';
import { abortableSleep, asDeliveryError, retryDelayMs } from '../outbox.ts';
import { asGrammySignal, POLL_SECONDS } from './client.ts';

/**
 * A stored offset older than this is not used. Telegram keeps updates for only a day, and restarts their numbering
 * after a week without any.
 */
const OFFSET_LIFETIME_MS = 86_400_000;
const LONGEST_BACK_OFF_MS = 60_000;

const cursorSchema = z.object({ offset: z.number(), at: z.number() }).default({ offset: 0, at: 0 });

interface PollOptions {
  store: Preferences;
  signal: AbortSignal;
  shouldPoll(): boolean;
  /** Called after each request, with the reason if it failed. */
  onPolled(trouble?: string): void;
}

/**
 * Fetches and handles updates until the signal aborts or `shouldPoll` returns false. grammY's own loop is not used,
 * because it deletes any webhook that the bot has elsewhere, hides its failures and gives up on a conflict.
 */
export async function poll(bot: Bot, { store, signal, shouldPoll, onPolled }: PollOptions): Promise<void> {
  let failures = 0;
  let timeout = 0;
  while (!signal.aborted && shouldPoll()) {
    try {
      await pollOnce(bot, store, timeout, signal);
      if (signal.aborted) return;
      // A conflict with another program shows only in long polls, so a successful short one does not reset the back-off.
      if (timeout > 0) failures = 0;
      timeout = POLL_SECONDS;
      onPolled();
    } catch (error) {
      if (signal.aborted) return;
      const { message, waitMs } = asDeliveryError(error);
      onPolled(message);
      timeout = 0;
      await abortableSleep(Math.max(waitMs, Math.min(retryDelayMs(++failures), LONGEST_BACK_OFF_MS)), signal);
    }
  }
}

/** The offset is stored before each update is handled, so that a restart never handles an update twice. */
async function pollOnce(bot: Bot, store: Preferences, timeout: number, signal: AbortSignal): Promise<void> {
  if (!bot.isInited()) bot.botInfo = await bot.api.getMe(asGrammySignal(signal));
  const key = `telegram.${bot.botInfo.id}.cursor`;
  const cursor = cursorSchema.parse(store.get(key));
  const offset = Date.now() - cursor.at < OFFSET_LIFETIME_MS ? cursor.offset : 0;
  const updates = await bot.api.getUpdates(
    { offset, timeout, allowed_updates: ['message', 'callback_query'] },
    asGrammySignal(signal),
  );
  for (const update of updates) {
    if (signal.aborted) return;
    store.set(key, { offset: update.update_id + 1, at: Date.now() });
    await bot.handleUpdate(update);
  }
}
