import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { parse } from 'hono/utils/cookie';

export interface Denial {
  status: 401 | 403;
  code: string;
  message: string;
}

type Header = (name: string) => string | undefined;

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];
const digest = (text: string) => createHash('sha256').update(text).digest();

/** Decides who may talk to the server, over HTTP and WebSocket alike. */
export class Guard {
  readonly token: string;
  /** Browsers share cookies between ports, so each server's has its own name. */
  readonly cookie: string;
  readonly #open: boolean;
  readonly #host: string;

  /** `host` is what the server listens on; `open` asks for no token. */
  constructor(token: string, host: string, open: boolean) {
    this.token = token;
    this.cookie = `flightdeck-${digest(`cookie ${token}`).toString('hex', 0, 4)}`;
    this.#host = host.toLowerCase();
    this.#open = open;
  }

  /** Keeps out web pages, including those that point a name of their own at this machine. */
  place(url: URL, header: Header): Denial | undefined {
    const everywhere = ['0.0.0.0', '::'].includes(this.#host);
    const name = url.hostname.replace(/^\[|\]$/g, '');
    const ours =
      LOOPBACK.includes(url.hostname) ||
      name === this.#host ||
      (everywhere && (isIP(name) > 0 || name === hostname().toLowerCase()));
    if (!ours) return { status: 403, code: 'forbidden', message: 'This server does not answer to that name.' };
    const origin = header('origin');
    const foreign = origin !== undefined && origin.replace(/^https?:\/\//, '') !== url.host;
    return foreign ? { status: 403, code: 'forbidden', message: 'Foreign origin.' } : undefined;
  }

  person(header: Header, inQuery?: string | null): Denial | undefined {
    const bearer = header('authorization')?.match(/^Bearer +(.+)$/i)?.[1];
    const given = bearer ?? inQuery ?? parse(header('cookie') ?? '', this.cookie)[this.cookie] ?? '';
    if (this.#open || timingSafeEqual(digest(given), digest(this.token))) return undefined;
    return { status: 401, code: 'unauthorized', message: 'Send the token as "Authorization: Bearer".' };
  }
}
