import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { parse } from 'hono/utils/cookie';

export interface Denial {
  status: 401 | 403;
  code: string;
  message: string;
}

export type Header = (name: string) => string | undefined;

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];
const digest = (text: string) => createHash('sha256').update(text).digest();

const forbidden = (why: string): Denial => ({
  status: 403,
  code: 'forbidden',
  message: `${why} Behind a reverse proxy, add its name to server.allowedHosts in your config file, and restart.`,
});

/** Decides who may talk to the server, over HTTP and WebSocket alike. */
export class Guard {
  readonly token: string;
  /** Browsers share cookies between ports, so each server's has its own name. */
  readonly cookie: string;
  readonly #noAuth: boolean;
  readonly #host: string;
  readonly #allowedHosts: readonly string[];

  /**
   * `host` is the address that the server listens on. With `noAuth`, no token is required. `allowedHosts` are the
   * names, each with an optional port, under which a reverse proxy serves the app.
   */
  constructor(token: string, host: string, noAuth: boolean, allowedHosts: readonly string[]) {
    this.#allowedHosts = allowedHosts;
    this.token = token;
    this.cookie = `flightdeck-${digest(`cookie ${token}`).toString('hex', 0, 4)}`;
    this.#host = host.toLowerCase();
    this.#noAuth = noAuth;
  }

  /**
   * Refuses requests from other sites' pages, including a site that points its own domain at this machine (DNS
   * rebinding).
   */
  checkOrigin(url: URL, header: Header): Denial | undefined {
    if (!this.#answersTo(url.hostname)) return forbidden('This server does not answer to that name.');
    const origin = header('origin');
    const isOurs = origin === undefined || origin.replace(/^https?:\/\//, '') === url.host || this.#isProxy(origin);
    return isOurs ? undefined : forbidden('Foreign origin.');
  }

  #answersTo(nameInUrl: string): boolean {
    const onAllInterfaces = ['0.0.0.0', '::'].includes(this.#host);
    const name = nameInUrl.replace(/^\[|\]$/g, '');
    return (
      LOOPBACK.includes(nameInUrl) ||
      name === this.#host ||
      (onAllInterfaces && (isIP(name) > 0 || name === hostname().toLowerCase())) ||
      this.#allowedHosts.some((allowed) => new URL(`http://${allowed}`).hostname === nameInUrl)
    );
  }

  /**
   * A proxy may replace the Host header or drop its port, so the origin is compared with the list too. The port must
   * match, since another port of the same machine may serve somebody else's pages.
   */
  #isProxy(origin: string): boolean {
    return this.#allowedHosts.some((allowed) =>
      ['http', 'https'].some((scheme) => new URL(`${scheme}://${allowed}`).origin === origin),
    );
  }

  /** Looks for the token in the Authorization header, then in the query, then in the cookie. */
  checkToken(header: Header, queryToken?: string | null): Denial | undefined {
    const bearer = header('authorization')?.match(/^Bearer +(.+)$/i)?.[1];
    const given = bearer ?? queryToken ?? parse(header('cookie') ?? '', this.cookie)[this.cookie] ?? '';
    if (this.#noAuth || timingSafeEqual(digest(given), digest(this.token))) return undefined;
    return { status: 401, code: 'unauthorized', message: 'Send the token as "Authorization: Bearer".' };
  }
}
