import { noInput, route } from '../route.ts';

export const notificationRoutes = {
  'GET /notifications': route('How Telegram and the webhooks are doing', noInput, (_, { notifier }) =>
    notifier.status(),
  ),

  'POST /notifications/test': route('Sends a test to each paired chat and webhook', noInput, (_, { notifier }) =>
    notifier.test(),
  ),

  'POST /notifications/chats': route('Makes the one-time code that pairs a Telegram chat', noInput, (_, { notifier }) =>
    notifier.pair(),
  ),

  'DELETE /notifications/chats/:id': route('Unpairs a Telegram chat', noInput, (_, { notifier, param }) => {
    notifier.unpair(Number(param('id')));
    return { ok: true };
  }),
};
