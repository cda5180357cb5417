import type { Bot, Context } from 'grammy';
import { messageOf } from '../../core/base/errors.ts';
import { lines, oneLine } from '../../core/base/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { rateLimiter } from '../../engine/rate-limit.ts';
import type { Parcel } from '../outbox.ts';
import type { Answers } from './answers.ts';
import { halting, layoutOf, send } from './client.ts';
import { fitted, type Message, PRESS, runNamedBy } from './messages.ts';
import type { Pairing } from './pairing.ts';
import { settle, status, tellLead } from './steering.ts';

/** The Bot API's limit for the answer to a press. */
const MOST_TOAST = 200;
const REFUSALS_A_MINUTE = 10;
/** Telegram dates a message in whole seconds, by its own clock. */
const CLOCK_SLACK_MS = 5000;

const HELP = lines(
  '/status shows the active runs and what waits for you; /status RUN shows one.',
  'Reply to a message of a run to write to its lead. While only one run is active, any text goes there.',
  '/unpair ends this pairing.',
);

export interface Line {
  engine: Engine;
  pairing: Pairing;
  answers: Answers;
  signal: AbortSignal;
  post(chatId: number, parcel: Parcel): void;
  unpair(chatId: number): void;
}

/** Says what the bot does with each update. Nothing here waits for Telegram. */
export function converse(bot: Bot, { engine, pairing, answers, signal, post, unpair }: Line): void {
  const admit = rateLimiter(REFUSALS_A_MINUTE);
  /** The message that each chat last answered, so that a double press does not write over the outcome. */
  const marked = new Map<number, number>();
  const say = (chatId: number, messages: Message[]) => {
    for (const message of messages) post(chatId, { urgent: true, send: (until) => send(bot, chatId, message, until) });
  };
  /** For chats that have no outbox. It is tried once. */
  const remark = (chatId: number, text: string) => {
    if (admit('', Date.now())) send(bot, chatId, { text }, signal).catch(() => {});
  };
  /** Telegram refuses this for a press that has waited long; the message itself still shows the outcome. */
  const toast = (ctx: Context, text: string) =>
    void ctx.answerCallbackQuery({ text: fitted(text, MOST_TOAST) }, halting(signal)).catch(() => {});

  const groups = bot.chatType(['group', 'supergroup']);
  groups.on('message:text').use((ctx, next) => {
    pairing.overheard(ctx.msg.text);
    return next();
  });
  groups.command('start', ({ chat }) =>
    remark(chat.id, 'Only a private chat can be paired. A code that was posted here no longer works.'),
  );

  const people = bot.chatType('private');
  people.command('start', ({ chat, from, match }) => {
    const name = oneLine([from.first_name, from.last_name, from.username && `(@${from.username})`].join(' '), 100);
    if (match && pairing.answer(match, { id: chat.id, name }, Date.now()))
      say(chat.id, [{ text: lines('This chat is paired with Flightdeck.', HELP) }]);
    else if (pairing.has(chat.id)) say(chat.id, [{ text: HELP }]);
    else
      remark(
        chat.id,
        match ? 'That code is wrong, or no longer works.' : 'To pair this chat, send /start and your code.',
      );
  });

  const paired = people
    .filter(({ chat }) => pairing.has(chat.id))
    .errorBoundary(({ ctx, error }) => say(ctx.chat.id, [{ text: engine.services.secrets.mask(messageOf(error)) }]));
  paired.command('status', ({ chat, match }) => say(chat.id, status(engine, match.trim())));
  paired.command('unpair', ({ chat }) => {
    unpair(chat.id);
    remark(chat.id, 'This chat is no longer paired.');
  });
  paired.callbackQuery(PRESS, async (ctx) => {
    const [, verb = '', id = ''] = ctx.match;
    const { text, over } = await settle(engine, verb, id);
    toast(ctx, text);
    const { chat, msg } = ctx;
    if (!over || !msg?.text || marked.get(chat.id) === msg.message_id) return;
    marked.set(chat.id, msg.message_id);
    const outcome = fitted(`${msg.text}\n\n${text}`);
    const layout = layoutOf({ heading: outcome.indexOf('\n') });
    post(chat.id, {
      send: (until) => bot.api.editMessageText(chat.id, msg.message_id, outcome, layout, halting(until)),
    });
  });
  paired.on('message', async ({ chat, msg, me }) => {
    if (msg.text === undefined) return say(chat.id, [{ text: 'Only text can be sent to the lead.' }]);
    if (/^\/\w+(@\w+)?(\s|$)/.test(msg.text)) return say(chat.id, [{ text: HELP }]);
    const replied = msg.reply_to_message;
    const named = replied?.from?.id === me.id ? runNamedBy(replied.text) : undefined;
    const writtenAt = msg.date * 1000 + CLOCK_SLACK_MS;
    say(chat.id, await tellLead(engine, answers, { chatId: chat.id, content: msg.text, writtenAt, named }));
  });

  bot.on('callback_query', (ctx) => {
    if (admit('', Date.now())) toast(ctx, 'This chat is not paired.');
  });
}
