import { nothing, route } from '../route.ts';

export const notificationRoutes = {
  'GET /notifications': route('How Telegram and the webhooks are doing', nothing, (_, { notifier }) =>
    notifier.status(),
  ),

  'POST /notifications/test': route('Sends a test to each paired chat and webhook', nothing, (_, { notifier }) =>
    notifier.test(),
  ),

  'POST /notifications/chats': route('Makes the one-time code that pairs a Telegram chat', nothing, (_, { notifier }) =>
    notifier.pair(),
  ),

  'DELETE /notifications/chats/:id': route('Unpairs a Telegram chat', nothing, (_, { notifier, param }) => {
    notifier.unpair(Number(param('id')));
    return { ok: true };
  }),
};
