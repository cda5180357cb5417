import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { retryTime } from '../core/base/back-off.ts';
import { messageOf } from '../core/base/errors.ts';
import { oneLine } from '../core/base/text.ts';
import { log } from '../log/log.ts';
import { ForgeError } from './forge.ts';

const TIMEOUT_MS = 60_000;
/** A rate limit that ends this soon is waited out, twice at most. */
const SHORT_WAIT_MS = 10_000;
export const DEFAULT_WAIT_MS = 60_000;
export const MAX_PAGES = 100;
/** How much of the end of a CI job's log is kept as it is downloaded. */
const DOWNLOADED_LOG_CHARS = 64_000;
const MAX_CACHED = 200;

type Query = Record<string, string | number>;
type Init = { method?: string; body?: string; headers?: Record<string, string> };

export interface Access {
  /** The API's address, with no slash at its end. */
  api: string;
  token?: { value: string; source: string };
  /** Says how to give a token. */
  advice: string;
  signal: AbortSignal;
}

/** A link that a forge gives. It is shown in the app, so it may be nothing but a web address. */
export const link = z.url({ protocol: /^https?$/ });

/** Text that a forge may give as null. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

/** When the rate limit that caused this refusal ends. Undefined if it has another cause. */
function limitEnd({ status, headers }: Response, words: string): number | undefined {
  const header = (name: string) => headers.get(`x-${name}`) ?? headers.get(name);
  const isUsedUp = header('ratelimit-remaining') === '0';
  const retryAfter = headers.get('retry-after');
  if (status !== 429 && !(status === 403 && (isUsedUp || retryAfter || /rate limit/i.test(words)))) return undefined;
  const ends = [retryTime(retryAfter, Date.now()), isUsedUp && Number(header('ratelimit-reset')) * 1000];
  return Math.max(ends.find((end): end is number => Boolean(end)) ?? Date.now() + DEFAULT_WAIT_MS, Date.now() + 1000);
}

/** The words of an error's body. The three forges put them in different fields. */
function wordsOf(body: string): string {
  const strings = (value: unknown): string[] =>
    typeof value === 'object' && value !== null ? Object.values(value).flatMap(strings) : [String(value ?? '')];
  try {
    const { message, errors, error_description, error } = JSON.parse(body);
    return oneLine(strings([message, errors, error_description ?? error]).join(' '), 400);
  } catch {
    return '';
  }
}

/** Calls one forge's API. Every address is made from the API's own, so the token goes nowhere else. */
export class Http {
  readonly api: string;
  readonly #access: Access;
  readonly #host: string;
  /** Earlier answers by their address. GitHub does not count a request that it answers with "not modified". */
  readonly #cache = new Map<string, { body: string; headers: Headers }>();

  constructor(access: Access) {
    this.api = access.api;
    this.#access = access;
    this.#host = new URL(access.api).host;
  }

  async get<T>(schema: z.ZodType<T>, path: string, query: Query = {}): Promise<T> {
    return this.#parse(schema, path, (await this.#read(path, query)).body);
  }

  /** Every page of a list. `page` gives the items of one page. */
  async list<T>(page: z.ZodType<T[]>, path: string, query: Query): Promise<T[]> {
    const all: T[] = [];
    for (let number = 1; number <= MAX_PAGES; number++) {
      const { body, headers } = await this.#read(path, { ...query, page: number });
      const items = this.#parse(page, path, body);
      all.push(...items);
      const hasMore =
        /rel="next"/.test(headers.get('link') ?? '') ||
        Boolean(headers.get('x-next-page')) ||
        Number(headers.get('x-total-count')) > all.length;
      if (!hasMore || items.length === 0) return all;
    }
    throw new ForgeError('refused', `${this.#host} has more than ${MAX_PAGES} pages at ${path}, which is too many.`);
  }

  /** `path` may begin with `/..`, for an API that lies beside this one. */
  async send<T>(schema: z.ZodType<T>, method: 'POST' | 'PUT' | 'PATCH', path: string, fields: object): Promise<T> {
    const init = { method, body: JSON.stringify(fields), headers: { 'content-type': 'application/json' } };
    return this.#parse(schema, path, await this.#fetch(path, init, (response) => response.text()));
  }

  /** The end of a log. */
  tail(path: string): Promise<string> {
    return this.#fetch(path, {}, async ({ body }) => {
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      let end = '';
      for (let part = await reader?.read(); part?.value !== undefined; part = await reader?.read()) {
        end = (end + part.value).slice(-DOWNLOADED_LOG_CHARS);
      }
      return end;
    });
  }

  #read(path: string, query: Query): Promise<{ body: string; headers: Headers }> {
    const search = String(new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)])));
    const address = search ? `${path}?${search}` : path;
    const cached = this.#cache.get(address);
    const etag = cached?.headers.get('etag');
    return this.#fetch(address, { headers: etag ? { 'if-none-match': etag } : {} }, async (response) => {
      if (response.status === 304 && cached) return cached;
      const answer = { body: await response.text(), headers: response.headers };
      if (this.#cache.size >= MAX_CACHED) this.#cache.clear();
      // A full page stays the same when a further one begins, so only a page with room can stand for the list's end.
      if (!('page' in query) || !isFull(answer.body, query)) this.#cache.set(address, answer);
      else this.#cache.delete(address);
      return answer;
    });
  }

  #parse<T>(schema: z.ZodType<T>, path: string, body: string): T {
    try {
      return schema.parse(JSON.parse(body));
    } catch (error) {
      const why = error instanceof z.ZodError ? oneLine(z.prettifyError(error), 200) : 'it is not JSON';
      throw new ForgeError(
        'refused',
        `The answer of ${this.api} to ${path} is not what was expected (${why}). Check its type and api under forge.hosts.`,
      );
    }
  }

  /** Waits out a short rate limit. */
  async #fetch<T>(path: string, init: Init, use: (response: Response) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#fetchOnce(path, init, use);
      } catch (error) {
        const until = error instanceof ForgeError ? error.until : undefined;
        if (!until || tries > 2 || until - Date.now() > SHORT_WAIT_MS) throw error;
        await sleep(until - Date.now(), undefined, { signal: this.#access.signal });
      }
    }
  }

  async #fetchOnce<T>(path: string, { method = 'GET', body, headers }: Init, use: (response: Response) => Promise<T>) {
    const { token, signal } = this.#access;
    signal.throwIfAborted();
    // `AbortSignal.any` would keep each request's signal for as long as the long-lived one.
    const control = new AbortController();
    const abort = () => control.abort(new Error('it did not answer in time'));
    const timer = setTimeout(abort, TIMEOUT_MS);
    signal.addEventListener('abort', abort);
    try {
      const response = await fetch(this.api + path, {
        method,
        body,
        headers: { 'user-agent': 'flightdeck', ...headers, ...(token && { authorization: `Bearer ${token.value}` }) },
        // `fetch` drops the token when a redirect leaves the origin. A write would turn into a read, so it follows none.
        redirect: method === 'GET' ? 'follow' : 'manual',
        signal: control.signal,
      });
      log.info('forge', { method, host: this.#host, path, status: response.status });
      if (response.ok || response.status === 304) return await use(response);
      throw this.#refusal(response, wordsOf(await response.text()), `${method} ${path.replace(/\?.*/, '')}`);
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof ForgeError ? error : this.#unreachable(messageOf((error as Error).cause ?? error));
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  }

  #unreachable(why: string): ForgeError {
    return new ForgeError('unreachable', `${this.#host} can't be reached: ${why || 'the connection failed'}.`);
  }

  #refusal(response: Response, words: string, request: string): ForgeError {
    const { status } = response;
    const { token, advice } = this.#access;
    const host = this.#host;
    const says = words ? ` It says: ${words.replace(/\.$/, '')}.` : '';
    const until = limitEnd(response, words);
    if (until) {
      const time = new Date(until).toLocaleTimeString('en-GB');
      return new ForgeError('limit', `The rate limit of ${host} is used up until ${time}.`, until);
    }
    if (status >= 500) return this.#unreachable(`it answers with status ${status}`);
    if (status === 401) {
      const why = token ? `refuses the token from ${token.source}, which may have expired` : 'needs a token';
      return new ForgeError('token', `${host} ${why}.${says} ${advice}`);
    }
    const rights = token ? `the token from ${token.source} lacks the right` : `it needs a token. ${advice}`;
    if (status === 403) return new ForgeError('forbidden', `${host} forbids ${request}: ${rights}.${says}`);
    if (status === 404) return new ForgeError('missing', `${host} has nothing at ${request}, or ${rights}.`);
    return new ForgeError('refused', `${host} refuses ${request} with status ${status}.${says}`);
  }
}

function isFull(body: string, query: Query): boolean {
  try {
    const items: unknown = JSON.parse(body);
    return Array.isArray(items) && items.length >= Number(query.per_page ?? query.limit);
  } catch {
    return false;
  }
}
