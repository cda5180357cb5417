import { setTimeout as sleep } from 'node:timers/promises';
import { dotted, lines } from '../../core/base/text.ts';
import type { DeliveryStats } from '../../notify/outbox.ts';
import type { Api } from '../../server/api.ts';
import { withClient } from '../client.ts';
import { answer, type JsonFlag, note } from '../output.ts';

type Status = Api['GET /notifications'];

const UNPAIRED = {
  expired: 'The code has expired.',
  spoiled: 'The code no longer works: there were too many wrong guesses, or it was posted in a group.',
};

function describe({ running, fault, telegram, webhooks }: Status): string {
  const traffic = ({ sent, waiting, dropped, trouble }: DeliveryStats) =>
    running &&
    dotted(`${sent} sent`, waiting > 0 && `${waiting} waiting`, dropped > 0 && `${dropped} dropped`, trouble);
  const bot = telegram?.chats.length
    ? (telegram.trouble ?? (telegram.connected ? 'connected' : 'not connected'))
    : 'no chat is paired. Pair one with: flightdeck notify pair';
  return lines(
    fault,
    `Telegram: ${telegram ? bot : 'no bot is set'}`,
    ...(telegram?.chats ?? []).map((chat) => `  ${dotted(`Chat ${chat.id}`, chat.name, traffic(chat))}`),
    ...webhooks.map((webhook) => `Webhook ${webhook.name}: ${dotted(webhook.origin, traffic(webhook))}`),
    webhooks.length === 0 && 'Webhooks: none',
    !running && 'Notices go out only while the server or a run is up, and neither is now.',
  );
}

export const status = (flags: JsonFlag) =>
  withClient(async (client) => {
    const all = await client.call<Status>('/notifications');
    answer(flags, all, describe(all));
  });

/** With no owner to listen for the code, this process does. */
export const pair = (flags: JsonFlag) =>
  withClient(
    async (client) => {
      const { bot, code, link } = await client.call<Api['POST /notifications/chats']>('/notifications/chats', {});
      note(`Open ${link}\nor send @${bot} this, in a private chat: /start ${code}\nIt works once, within ten minutes.`);
      for (let told: string | undefined; ; await sleep(250)) {
        const { telegram } = await client.call<Status>('/notifications');
        const { challenge = 'expired', chats = [], trouble } = telegram ?? {};
        if (trouble && trouble !== told) note(`${trouble}.`);
        told = trouble;
        if (challenge === 'open') continue;
        const chat = challenge === 'paired' ? chats.at(-1) : undefined;
        const text = challenge === 'paired' ? `Paired with ${chat?.name}.` : `${UNPAIRED[challenge]} Try again.`;
        answer(flags, { challenge, chat }, text);
        return challenge === 'paired' ? 0 : 1;
      }
    },
    { port: 0, host: '127.0.0.1' },
  );

export const unpair = (chat: string, flags: JsonFlag) =>
  withClient(async (client) => {
    const done = await client.call(`/notifications/chats/${encodeURIComponent(chat)}`, undefined, 'DELETE');
    answer(flags, done, `Chat ${chat} is no longer paired.`);
  });

export const test = (flags: JsonFlag) =>
  withClient(async (client) => {
    const results = await client.call<Api['POST /notifications/test']>('/notifications/test', {});
    answer(flags, results, lines(...results.map(({ name, trouble }) => `${name}: ${trouble ?? 'delivered'}`)));
    return results.some(({ trouble }) => trouble) ? 1 : 0;
  });
