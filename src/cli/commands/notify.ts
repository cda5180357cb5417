import { setTimeout as sleep } from 'node:timers/promises';
import { dotted, lines } from '../../core/base/text.ts';
import type { DeliveryStats } from '../../notify/outbox.ts';
import type { Api } from '../../server/api.ts';
import { type Client, withClient } from '../client.ts';
import { type JsonFlag, note, printResult } from '../output.ts';

type Status = Api['GET /notifications'];

const PAIRING_FAILURES = {
  expired: 'The code has expired.',
  spoiled: 'The code no longer works: there were too many wrong guesses, or it was posted in a group.',
};

function describeBot(telegram: Status['telegram']): string {
  if (!telegram) return 'no bot is set';
  if (telegram.chats.length === 0) return 'no chat is paired. Pair one with: flightdeck notify pair';
  return telegram.trouble ?? (telegram.connected ? 'connected' : 'not connected');
}

function describe({ running, fault, telegram, webhooks }: Status): string {
  const describeStats = ({ sent, waiting, dropped, trouble }: DeliveryStats) =>
    running &&
    dotted(`${sent} sent`, waiting > 0 && `${waiting} waiting`, dropped > 0 && `${dropped} dropped`, trouble);
  return lines(
    fault,
    `Telegram: ${describeBot(telegram)}`,
    ...(telegram?.chats ?? []).map((chat) => `  ${dotted(`Chat ${chat.id}`, chat.name, describeStats(chat))}`),
    ...webhooks.map((webhook) => `Webhook ${webhook.name}: ${dotted(webhook.origin, describeStats(webhook))}`),
    webhooks.length === 0 && 'Webhooks: none',
    !running && 'Notices go out only while the server or a run is up, and neither is now.',
  );
}

export const status = (flags: JsonFlag) =>
  withClient(async (client) => {
    const all = await client.call<Status>('/notifications');
    printResult(flags, all, describe(all));
  });

/** Polls until the pairing code has been used or no longer works, printing each new problem with the bot. */
async function waitForPairing(client: Client) {
  for (let lastTrouble: string | undefined; ; await sleep(250)) {
    const { telegram } = await client.call<Status>('/notifications');
    const { challenge = 'expired', chats = [], trouble } = telegram ?? {};
    if (trouble && trouble !== lastTrouble) note(`${trouble}.`);
    lastTrouble = trouble;
    if (challenge !== 'open') return { challenge, chats };
  }
}

/** If no other process owns the state folder, this one becomes the owner and listens for the code itself. */
export const pair = (flags: JsonFlag) =>
  withClient(
    async (client) => {
      const { bot, code, link } = await client.call<Api['POST /notifications/chats']>('/notifications/chats', {});
      note(`Open ${link}\nor send @${bot} this, in a private chat: /start ${code}\nIt works once, within ten minutes.`);
      const { challenge, chats } = await waitForPairing(client);
      if (challenge !== 'paired') {
        printResult(flags, { challenge }, `${PAIRING_FAILURES[challenge]} Try again.`);
        return 1;
      }
      const chat = chats.at(-1);
      printResult(flags, { challenge, chat }, `Paired with ${chat?.name}.`);
      return 0;
    },
    { port: 0, host: '127.0.0.1' },
  );

export const unpair = (chat: string, flags: JsonFlag) =>
  withClient(async (client) => {
    const done = await client.call(`/notifications/chats/${encodeURIComponent(chat)}`, undefined, 'DELETE');
    printResult(flags, done, `Chat ${chat} is no longer paired.`);
  });

export const test = (flags: JsonFlag) =>
  withClient(async (client) => {
    const results = await client.call<Api['POST /notifications/test']>('/notifications/test', {});
    printResult(flags, results, lines(...results.map(({ name, trouble }) => `${name}: ${trouble ?? 'delivered'}`)));
    return results.some(({ trouble }) => trouble) ? 1 : 0;
  });
