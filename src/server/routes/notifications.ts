import { InputError } from '../../core/base/errors.ts';
import type { Notifier } from '../../notify/notifier.ts';
import { Telegram } from '../../notify/telegram/channel.ts';
import { Webhook } from '../../notify/webhook.ts';
import { noInput, route } from '../route.ts';

const NO_BOT =
  'No Telegram bot is set. Make one with @BotFather, and put its token in TELEGRAM_BOT_TOKEN or in ' +
  'notifications.telegram.token of your config file.';

function statusOf(notifier: Notifier) {
  const { running, fault, channels } = notifier.current();
  return {
    running,
    fault,
    telegram: channels.find((channel) => channel instanceof Telegram)?.status,
    webhooks: channels.filter((channel) => channel instanceof Webhook).map(({ status }) => status),
  };
}

function requireBot(notifier: Notifier): Telegram {
  const { fault, channels } = notifier.current();
  const bot = channels.find((channel) => channel instanceof Telegram);
  if (!bot) throw new InputError(fault ?? NO_BOT);
  return bot;
}

export const notificationRoutes = {
  'GET /notifications': route('How Telegram and the webhooks are doing', noInput, (_, { notifier }) =>
    statusOf(notifier),
  ),

  'GET /notifications/bot': route('Asks Telegram which bot the token belongs to', noInput, async (_, { notifier }) => ({
    bot: await requireBot(notifier).username(),
  })),

  'POST /notifications/test': route('Sends a test to each paired chat and webhook', noInput, (_, { notifier }) =>
    notifier.test(),
  ),

  'POST /notifications/chats': route('Makes the one-time code that pairs a Telegram chat', noInput, (_, { notifier }) =>
    requireBot(notifier).pair(),
  ),

  'DELETE /notifications/chats/:id': route('Unpairs a Telegram chat', noInput, (_, { notifier, param }) => {
    requireBot(notifier).unpair(Number(param('id')));
    return { ok: true };
  }),
};
