import type { Bot } from 'grammy';
import { z } from 'zod';
import type { Preferences } from '../../store/preferences.ts';
import { asSetback, backOff, rest } from '../outbox.ts';
import { halting, POLL_SECONDS } from './client.ts';

/** Telegram keeps an update for a day, and after a quiet week numbers them afresh. So an older offset must not be used. */
const OFFSET_MS = 86_400_000;
const LONGEST_BACK_OFF_MS = 60_000;

const cursorSchema = z.object({ offset: z.number(), at: z.number() }).default({ offset: 0, at: 0 });

interface Listener {
  store: Preferences;
  signal: AbortSignal;
  wanted(): boolean;
  /** After each request: why it failed, or nothing. */
  polled(trouble?: string): void;
}

/**
 * Long polling. grammY's own loop would delete a webhook that the bot has elsewhere, hide its failures and give up on
 * a conflict. The offset is stored before an update is handled, so that no restart repeats one.
 */
export async function poll(bot: Bot, { store, signal, wanted, polled }: Listener): Promise<void> {
  let failures = 0;
  let timeout = 0;
  while (!signal.aborted && wanted()) {
    try {
      if (!bot.isInited()) bot.botInfo = await bot.api.getMe(halting(signal));
      const key = `telegram.${bot.botInfo.id}.cursor`;
      const { offset, at } = cursorSchema.parse(store.recall(key));
      const updates = await bot.api.getUpdates(
        { offset: Date.now() - at < OFFSET_MS ? offset : 0, timeout, allowed_updates: ['message', 'callback_query'] },
        halting(signal),
      );
      for (const update of updates) {
        if (signal.aborted) return;
        store.keep(key, { offset: update.update_id + 1, at: Date.now() });
        await bot.handleUpdate(update);
      }
      // A conflict ends only long polls, so a short one that works is no reason to hurry.
      if (timeout > 0) failures = 0;
      timeout = POLL_SECONDS;
      if (!signal.aborted) polled();
    } catch (error) {
      if (signal.aborted) return;
      const { message, waitMs } = asSetback(error);
      polled(message);
      timeout = 0;
      await rest(Math.max(waitMs, Math.min(backOff(++failures), LONGEST_BACK_OFF_MS)), signal);
    }
  }
}
