import { type Api, Bot, type HttpError } from 'grammy';
import { oneLine } from '../../core/base/text.ts';
import { Setback } from '../outbox.ts';
import { fitted, type Message } from './messages.ts';

export const POLL_SECONDS = 25;

const CURES: Record<number, string> = {
  401: 'Check the bot token',
  403: 'Unblock the bot in Telegram, or unpair the chat',
  404: 'Check the bot token and apiRoot',
  409: 'Another program uses this bot. Give Flightdeck one of its own',
};

/** grammY declares a polyfill's signal, and takes Node's own. */
export const halting = (signal: AbortSignal) => signal as unknown as Parameters<Api['getMe']>[0];

/** A bot whose calls fail only with a `Setback`. grammY's own errors hold the URL, and so the token. */
export function createBot(token: string, apiRoot: string): Bot {
  const bot = new Bot(token, { client: { apiRoot: apiRoot.replace(/\/+$/, ''), timeoutSeconds: POLL_SECONDS + 10 } });
  bot.api.config.use(async (call, method, payload, signal) => {
    const answer = await call(method, payload, signal).catch(({ error }: HttpError) => {
      const { code, type } = error as { code?: string; type?: string };
      throw new Setback(`The Bot API could not be reached (${code ?? type ?? 'no answer in time'})`);
    });
    if (answer.ok) return answer;
    const { error_code: code, description = '', parameters } = answer;
    const said = oneLine(description.replaceAll(token, '[masked]'), 200);
    throw new Setback([`The Bot API answered ${code} (${said})`, CURES[code]].filter(Boolean).join('. '), {
      final: code < 500 && code !== 429,
      waitMs: (parameters?.retry_after ?? 0) * 1000,
    });
  });
  return bot;
}

/** Previews are off, or Telegram would fetch any address that an agent writes. */
export const layoutOf = ({ heading, buttons }: Omit<Message, 'text'>) => ({
  link_preview_options: { is_disabled: true },
  entities: heading ? [{ type: 'bold' as const, offset: 0, length: heading }] : undefined,
  reply_markup: buttons && { inline_keyboard: buttons.map((button) => [button]) },
});

export const send = ({ api }: Bot, chatId: number, message: Message, signal: AbortSignal) =>
  api.sendMessage(chatId, fitted(message.text), layoutOf(message), halting(signal));
