import { type Api, Bot, type HttpError } from 'grammy';
import { oneLine } from '../../core/base/text.ts';
import { DeliveryError } from '../outbox.ts';
import { clipForTelegram, type Message } from './messages.ts';

export const POLL_SECONDS = 25;

const ADVICE: Record<number, string> = {
  401: 'Check the bot token',
  403: 'Unblock the bot in Telegram, or unpair the chat',
  404: 'Check the bot token and apiRoot',
  409: 'Another program uses this bot. Give Flightdeck one of its own',
};

/** grammY's types name a polyfill of `AbortSignal`, although it accepts Node's own. */
export const asGrammySignal = (signal: AbortSignal) => signal as unknown as Parameters<Api['getMe']>[0];

/**
 * Creates a bot whose calls fail only with a `DeliveryError`, because grammY's own errors hold the URL with the token.
 */
export function createBot(token: string, apiRoot: string): Bot {
  const bot = new Bot(token, { client: { apiRoot: apiRoot.replace(/\/+$/, ''), timeoutSeconds: POLL_SECONDS + 10 } });
  bot.api.config.use(async (call, method, payload, signal) => {
    const response = await call(method, payload, signal).catch(({ error }: HttpError) => {
      const { code, type } = error as { code?: string; type?: string };
      throw new DeliveryError(`The Bot API could not be reached (${code ?? type ?? 'no answer in time'})`);
    });
    if (response.ok) return response;
    const { error_code: code, description = '', parameters } = response;
    const detail = oneLine(description.replaceAll(token, '[masked]'), 200);
    throw new DeliveryError([`The Bot API answered ${code} (${detail})`, ADVICE[code]].filter(Boolean).join('. '), {
      final: code < 500 && code !== 429,
      waitMs: (parameters?.retry_after ?? 0) * 1000,
    });
  });
  return bot;
}

/**
 * The formatting options of a message. Link previews are off, or Telegram would fetch any address that an agent writes.
 */
const messageOptions = ({ heading, buttons }: Message) => ({
  link_preview_options: { is_disabled: true },
  entities: heading ? [{ type: 'bold' as const, offset: 0, length: heading }] : undefined,
  reply_markup: buttons && { inline_keyboard: buttons.map((button) => [button]) },
});

export function send({ api }: Bot, chatId: number, message: Message, signal: AbortSignal): Promise<unknown> {
  const [text, options] = [clipForTelegram(message.text), messageOptions(message)];
  return message.replaces === undefined
    ? api.sendMessage(chatId, text, options, asGrammySignal(signal))
    : api.editMessageText(chatId, message.replaces, text, options, asGrammySignal(signal));
}
