import { createHash, timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

export const problem = (c: Context, status: ContentfulStatusCode, code: string, message: string) =>
  c.json({ error: { code, message } }, status);

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

/** Keeps out web pages, including those that point a name of their own at this machine. */
export const sameOrigin: MiddlewareHandler = async (c, next) => {
  const url = new URL(c.req.url);
  if (!LOOPBACK.includes(url.hostname))
    return problem(c, 403, 'forbidden', 'This server answers only on loopback names.');
  if ((c.req.header('origin') ?? url.origin) !== url.origin) return problem(c, 403, 'forbidden', 'Foreign origin.');
  return next();
};

const digest = (text: string) => createHash('sha256').update(text).digest();

export function needsToken(token: string): MiddlewareHandler {
  const wanted = digest(token);
  return async (c, next) => {
    const given = c.req.header('authorization')?.match(/^Bearer +(.+)$/i)?.[1] ?? '';
    if (timingSafeEqual(digest(given), wanted)) return next();
    c.header('www-authenticate', 'Bearer');
    return problem(c, 401, 'unauthorized', 'Send the token as "Authorization: Bearer".');
  };
}
