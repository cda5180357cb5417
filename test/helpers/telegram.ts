import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { until } from './crew.ts';

export const TOKEN = '4242:token-of-the-stand-in';
const ME = { id: 4242, is_bot: true, first_name: 'Crew', username: 'crew_test_bot' };

export const refusal = (error_code, description, parameters?) => ({ ok: false, error_code, description, parameters });

const chatOf = (id) => ({ id, type: id < 0 ? 'supergroup' : 'private' });
const personOf = (id) => ({ id: Math.abs(id), is_bot: false, first_name: `Person ${Math.abs(id)}` });

/** A loopback stand-in for the Bot API. It holds callers to the documented limits, and notes each breach in `faults`. */
export class BotApi {
  calls = [];
  messages = [];
  faults = [];
  /** May answer a call in place of the usual answer. */
  intercept = (_method, _body) => undefined;
  #updates = [];
  #next = 100;
  #wake = () => {};
  #server = createServer(async (request, response) => {
    const [, token, method] = /^\/bot(.*)\/(\w+)$/.exec(request.url);
    const body = await json(request).catch(() => ({}));
    this.calls.push({ method, ...body });
    const answer =
      token === TOKEN
        ? ((await this.intercept(method, body)) ?? (await this.#answer(method, body)))
        : refusal(401, 'Unauthorized');
    response.writeHead(answer.error_code ?? 200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.apiRoot = `http://127.0.0.1:${this.#server.address().port}`;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  /** A person writes. A negative id is a group's. */
  write(chatId, text, fields = {}) {
    const command = /^\/\w+/.exec(text)?.[0];
    const entities = command && [{ type: 'bot_command', offset: 0, length: command.length }];
    const date = Math.floor(Date.now() / 1000);
    const message = { message_id: this.#next++, date, chat: chatOf(chatId), from: personOf(chatId), text, entities };
    this.#push({ message: { ...message, ...fields } });
  }

  /** Presses a button of the message as it was sent, and gives the bot's answer. */
  async press(message, index, chatId = message.chat.id) {
    const id = String(this.#next++);
    const data = message.buttons[index].callback_data;
    this.#push({ callback_query: { id, data, from: personOf(chatId), message: { ...message, chat: chatOf(chatId) } } });
    return (await until(() => this.calls.find((call) => call.callback_query_id === id))).text;
  }

  to = (chatId) => this.messages.filter(({ chat }) => chat.id === chatId);
  heard = (chatId, part) => until(() => this.to(chatId).find(({ text }) => text.includes(part)));

  /** Pairs a chat with the running owner. */
  async pair(world, chatId) {
    this.write(chatId, `/start ${(await world.api('/notifications/chats', {})).body.code}`);
    await this.heard(chatId, 'is paired');
  }

  #push(update) {
    this.#updates.push({ update_id: this.#next++, ...update });
    this.#wake();
  }

  async #answer(method, { offset = 0, timeout, chat_id, message_id, text, parse_mode, reply_markup, entities = [] }) {
    const ok = (result) => ({ ok: true, result });
    if (method === 'getMe') return ok(ME);
    if (method === 'getUpdates') {
      this.#updates = this.#updates.filter(({ update_id }) => update_id >= offset);
      if (this.#updates.length === 0 && timeout > 0) {
        await new Promise((wake) => {
          this.#wake = wake;
        });
      }
      return ok(this.#updates);
    }
    const buttons = reply_markup?.inline_keyboard.flat();
    const fault = Object.entries({
      'no such method': !['sendMessage', 'editMessageText', 'answerCallbackQuery'].includes(method),
      'text is empty or too long': !text || text.length > (method === 'answerCallbackQuery' ? 200 : 4096),
      'text is not UTF-8': !text?.isWellFormed(),
      'text would be read as markup': parse_mode,
      'an entity is out of range': entities.some(({ offset, length }) => length < 1 || offset + length > text.length),
      'button data is too long': buttons?.some(({ callback_data }) => Buffer.byteLength(callback_data) > 64),
    }).find(([, broken]) => broken)?.[0];
    if (fault) {
      this.faults.push(`${method}: ${fault}`);
      return refusal(400, `Bad Request: ${fault}`);
    }
    if (method === 'answerCallbackQuery') return ok(true);
    const message = { message_id: message_id ?? this.#next++, date: 1, chat: chatOf(chat_id), from: ME, text, buttons };
    this.messages = message_id
      ? this.messages.map((old) => (old.message_id === message_id ? message : old))
      : [...this.messages, message];
    return ok(message);
  }
}
