import { fileURLToPath } from 'node:url';
import { serveStatic } from '@hono/node-server/serve-static';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { setCookie } from 'hono/cookie';
import { secureHeaders } from 'hono/secure-headers';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { z } from 'zod';
import { InputError, messageOf, NotFound } from '../core/base/errors.ts';
import { describeProblems, InvalidValues, inPlainWords, problemsIn } from '../core/base/problems.ts';
import type { Engine } from '../engine/engine.ts';
import { rateLimiter } from '../engine/rate-limit.ts';
import { log } from '../log/log.ts';
import type { Notifier } from '../notify/notifier.ts';
import { AdapterMissing } from '../protocol/adapter.ts';
import { openApi, routes } from './api.ts';
import { attachmentRoutes } from './attachments.ts';
import type { Denial, Guard } from './guard.ts';
import { IDEMPOTENCY_KEY, IdempotentRequests } from './idempotency.ts';
import { HttpError } from './route.ts';

const MAX_BODY_BYTES = 8 * 1024 * 1024;
const REQUESTS_A_MINUTE = 12_000;
const STARTS_A_MINUTE = 120;
const WEB_ROOT = fileURLToPath(new URL('../../dist/web', import.meta.url));

/** The page may load only this server's own files, whatever an agent has written into the text that it shows. */
const PAGE_HEADERS = secureHeaders({
  strictTransportSecurity: false,
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    styleSrc: ["'self'", "'unsafe-inline'"],
    baseUri: ["'none'"],
    frameAncestors: ["'none'"],
  },
});

const errorResponse = (c: Context, status: ContentfulStatusCode, code: string, message: string) =>
  c.json({ error: { code, message } }, status);

function answerError(c: Context, error: Error, isStopping: boolean): Response {
  if (error instanceof HttpError) {
    if (error.status === 429) c.header('retry-after', '60');
    return errorResponse(c, error.status, error.code, error.message);
  }
  if (error instanceof NotFound) return errorResponse(c, 404, 'not_found', error.message);
  if (error instanceof InvalidValues)
    return c.json({ error: { code: 'invalid', message: error.message, problems: error.problems } }, 400);
  if (error instanceof AdapterMissing)
    return c.json({ error: { code: 'invalid', message: error.message, adapterOffer: error.offer } }, 400);
  if (error instanceof InputError) return errorResponse(c, 400, 'invalid', error.message);
  if (error.name === 'AbortError' && isStopping)
    return errorResponse(c, 503, 'stopping', 'Flightdeck was stopped before it had finished this.');
  log.error('request failed', error, { method: c.req.method, path: c.req.path });
  return errorResponse(c, 500, 'internal', error.message);
}

const rejectIf =
  (check: (c: Context) => Denial | undefined): MiddlewareHandler =>
  async (c, next) => {
    const denied = check(c);
    if (denied?.status === 401) c.header('www-authenticate', 'Bearer');
    return denied ? errorResponse(c, denied.status, denied.code, denied.message) : next();
  };

/**
 * The app's own files are public, so their Origin is not checked. Behind a proxy that is not allowed yet, the app then
 * loads and can say which setting is missing.
 */
const isAsset = (c: Context) => c.req.method === 'GET' && c.req.path.startsWith('/assets/');

async function inputOf(c: Context, schema: z.ZodType): Promise<unknown> {
  const text = c.req.method === 'POST' ? await c.req.text() : undefined;
  let given: unknown;
  try {
    given = text === undefined ? c.req.query() : JSON.parse(text || '{}');
  } catch (error) {
    throw new InputError(`The body is not JSON: ${messageOf(error)}`);
  }
  const parsed = schema.safeParse(given, { error: inPlainWords });
  if (parsed.success) return parsed.data;
  const problems = problemsIn(parsed.error);
  throw new InvalidValues(describeProblems(problems), problems);
}

/** Returns a function that counts a request of a method, and refuses it past that many a minute. */
function limitRate(most: number, what: string): (method: string) => void {
  const isWithin = rateLimiter(most);
  return (method) => {
    if (isWithin(method, Date.now())) return;
    throw new HttpError(429, 'rate_limited', `The server takes ${most} ${what} a minute. Wait a minute.`);
  };
}

export function createApp(engine: Engine, notifier: Notifier, guard: Guard): Hono {
  const [requests, starts] = [limitRate(REQUESTS_A_MINUTE, 'requests'), limitRate(STARTS_A_MINUTE, 'starts')];
  const idempotent = new IdempotentRequests();
  const app = new Hono()
    .use(
      rejectIf((c) => guard.checkOrigin(new URL(c.req.url), (name) => (isAsset(c) ? undefined : c.req.header(name)))),
    )
    .get('/health', (c) => c.json({ ok: true }));
  const signedIn = rejectIf((c) => guard.checkToken((name) => c.req.header(name)));
  app.use('/api/*', signedIn);
  // An upload has a limit of its own, so it is answered before the limit of other bodies applies.
  app.route('/api/attachments', attachmentRoutes(engine.services));
  app.post(
    '/api/*',
    bodyLimit({
      maxSize: MAX_BODY_BYTES,
      onError: (c) => errorResponse(c, 413, 'too_large', 'A request holds 8 MB at most.'),
    }),
  );

  for (const { method, path, input, handle } of routes) {
    const count = method === 'POST' && /^\/api\/(runs|demo)$/.test(path) ? starts : requests;
    app.on(method, path, async (c) => {
      count(method);
      const context = { engine, notifier, param: (name: string) => c.req.param(name) ?? '' };
      const act = async () => handle(await inputOf(c, input), context);
      const key = method === 'GET' ? undefined : c.req.header(IDEMPOTENCY_KEY);
      if (key === undefined) return c.json((await act()) as object);
      const { pathname, search } = new URL(c.req.url);
      const body = method === 'POST' ? await c.req.text() : '';
      return c.json((await idempotent.once(key, [method, pathname, search, body], act)) as object);
    });
  }
  const notFound = (c: Context) => errorResponse(c, 404, 'not_found', 'There is no such route.');
  const caching =
    (value: string): MiddlewareHandler =>
    async (c, next) => {
      await next();
      if (c.res.ok) c.header('cache-control', value);
    };
  return app
    .get('/api/openapi.json', (c) => c.json(openApi()))
    .post('/api/session', (c) => {
      const secure = c.req.header('origin')?.startsWith('https:');
      setCookie(c, guard.cookie, guard.token, { httpOnly: true, secure, sameSite: 'Strict', maxAge: 30 * 86_400 });
      return c.json({ ok: true });
    })
    .all('/api/*', notFound)
    .all('/ws', signedIn, (c) => errorResponse(c, 426, 'invalid', 'This is a WebSocket.'))
    .get(
      '/assets/*',
      caching('max-age=31536000, immutable'),
      serveStatic({ root: WEB_ROOT, precompressed: true }),
      notFound,
    )
    .get('*', PAGE_HEADERS, caching('no-cache'), serveStatic({ root: WEB_ROOT, path: 'index.html' }))
    .notFound(notFound)
    .onError((error, c) => answerError(c, error, engine.services.shutdown.signal.aborted));
}
