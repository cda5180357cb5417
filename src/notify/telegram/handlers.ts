import type { Bot, Context } from 'grammy';
import { messageOf } from '../../core/base/errors.ts';
import { lines, oneLine } from '../../core/base/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { rateLimiter } from '../../engine/rate-limit.ts';
import { log } from '../../log/log.ts';
import { answerQuestion, sendToLead, status } from './actions.ts';
import { asGrammySignal, send } from './client.ts';
import type { LeadReplies } from './lead-replies.ts';
import { BUTTON_DATA, clipForTelegram, type Message, runIdInMessage } from './messages.ts';
import type { Pairing } from './pairing.ts';

const MAX_ANSWERED = 200;
/** The Bot API's limit for the text that is shown when a button is pressed. */
const MAX_TOAST = 200;
const REFUSALS_A_MINUTE = 10;
/** Telegram dates a message in whole seconds, by its own clock. */
const CLOCK_SLACK_MS = 5000;

const HELP = lines(
  '/status shows the active runs and what waits for you; /status RUN shows one.',
  'Reply to a message of a run to write to its lead. While only one run is active, any text goes there.',
  '/unpair ends this pairing.',
);

export interface HandlerContext {
  engine: Engine;
  pairing: Pairing;
  replies: LeadReplies;
  signal: AbortSignal;
  post(chatId: number, message: Message, urgent: boolean): void;
  unpair(chatId: number): void;
}

/** Registers the bot's handlers. None of them waits for a call to Telegram, so a slow reply never holds up polling. */
export function registerHandlers(bot: Bot, { engine, pairing, replies, signal, post, unpair }: HandlerContext): void {
  const withinRateLimit = rateLimiter(REFUSALS_A_MINUTE);
  /** The latest messages whose buttons were used, by chat and id, so that a second press does not overwrite an outcome. */
  let answered: string[] = [];
  const reply = (chatId: number, messages: Message[]) => {
    for (const message of messages) post(chatId, message, true);
  };
  /** Replies to a chat that is not paired and so has no outbox. Such replies are rate-limited, and are not retried. */
  const replyUnpaired = (chatId: number, text: string) => {
    if (withinRateLimit('', Date.now()))
      send(bot, chatId, { text }, signal).catch((error) => log.error('Telegram reply failed', error));
  };
  /**
   * Telegram rejects this call if the press was long ago. That is ignored, since the message also shows the outcome.
   */
  const toast = (ctx: Context, text: string) =>
    void ctx.answerCallbackQuery({ text: clipForTelegram(text, MAX_TOAST) }, asGrammySignal(signal)).catch(() => {});

  const groups = bot.chatType(['group', 'supergroup']);
  groups.on('message:text').use((ctx, next) => {
    pairing.spoilIfLeaked(ctx.msg.text);
    return next();
  });
  groups.command('start', ({ chat }) =>
    replyUnpaired(chat.id, 'Only a private chat can be paired. A code that was posted here no longer works.'),
  );

  const privateChats = bot.chatType('private');
  privateChats.command('start', ({ chat, from, match }) => {
    const name = oneLine([from.first_name, from.last_name, from.username && `(@${from.username})`].join(' '), 100);
    if (match && pairing.answer(match, { id: chat.id, name }, Date.now()))
      reply(chat.id, [{ text: lines('This chat is paired with Flightdeck.', HELP) }]);
    else if (pairing.has(chat.id)) reply(chat.id, [{ text: HELP }]);
    else
      replyUnpaired(
        chat.id,
        match ? 'That code is wrong, or no longer works.' : 'To pair this chat, send /start and your code.',
      );
  });

  const paired = privateChats
    .filter(({ chat }) => pairing.has(chat.id))
    .errorBoundary(({ ctx, error }) => reply(ctx.chat.id, [{ text: engine.services.secrets.mask(messageOf(error)) }]));
  paired.command('status', ({ chat, match }) => reply(chat.id, status(engine, match.trim())));
  paired.command('unpair', ({ chat }) => {
    unpair(chat.id);
    replyUnpaired(chat.id, 'This chat is no longer paired.');
  });
  paired.callbackQuery(BUTTON_DATA, async (ctx) => {
    const [, verb = '', id = ''] = ctx.match;
    const { text, isClosed } = await answerQuestion(engine, verb, id);
    toast(ctx, text);
    const { chat, msg } = ctx;
    const key = `${chat.id} ${msg?.message_id}`;
    if (!isClosed || !msg?.text || answered.includes(key)) return;
    answered = [...answered, key].slice(-MAX_ANSWERED);
    const outcome = clipForTelegram(`${msg.text}\n\n${text}`);
    post(chat.id, { text: outcome, heading: outcome.indexOf('\n'), replaces: msg.message_id }, false);
  });
  paired.on('message', async ({ chat, msg, me }) => {
    if (msg.text === undefined) return reply(chat.id, [{ text: 'Only text can be sent to the lead.' }]);
    if (/^\/\w+(@\w+)?(\s|$)/.test(msg.text)) return reply(chat.id, [{ text: HELP }]);
    const replied = msg.reply_to_message;
    const named = replied?.from?.id === me.id ? runIdInMessage(replied.text) : undefined;
    const writtenAt = msg.date * 1000 + CLOCK_SLACK_MS;
    reply(chat.id, await sendToLead(engine, replies, { chatId: chat.id, content: msg.text, writtenAt, named }));
  });

  bot.on('callback_query', (ctx) => {
    if (withinRateLimit('', Date.now())) toast(ctx, 'This chat is not paired.');
  });
}
