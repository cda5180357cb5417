import { isAbsolute } from 'node:path';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { content } from '../core/commands/command.ts';
import { InputError, messageOf, NotFound } from '../core/errors.ts';
import { roleSchema } from '../core/roles.ts';
import { cleaningSchema } from '../engine/clean.ts';
import type { Engine } from '../engine/engine.ts';
import { allRoles } from '../engine/instructions.ts';
import { needsToken, problem, sameOrigin } from './guard.ts';

const BODY_BYTES = 8 * 1024 * 1024;
const LONG_POLL_MS = 5000;

const path = z.string().refine(isAbsolute, 'Give an absolute path');
const resumeBody = z.strictObject({
  configFile: path.optional(),
  attended: z.boolean().optional(),
  automatic: z.boolean().optional(),
});
const startBody = resumeBody.omit({ automatic: true }).extend({
  project: path,
  task: content.refine((text) => text.trim() !== '', 'Say what should be done'),
  config: z.record(z.string(), z.unknown()).optional(),
});
const pauseBody = z.strictObject({ paused: z.boolean() });
const newsQuery = z.object({
  after: z.coerce.number().int().min(0).default(0),
  attended: z.stringbool().default(false),
});

const STATUS = { unknown: 404, forbidden: 403, invalid: 400, rate_limited: 429, refused: 409 } as const;

function valid<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new InputError(z.prettifyError(parsed.error));
  return parsed.data;
}

async function json(c: Context): Promise<unknown> {
  const text = await c.req.text();
  try {
    return JSON.parse(text || '{}');
  } catch (error) {
    throw new InputError(`The body is not JSON: ${messageOf(error)}`);
  }
}

export function createApp(engine: Engine, token: string) {
  const tooLarge = (c: Context) => problem(c, 413, 'too_large', 'A request holds 8 MB at most.');
  return new Hono()
    .use(sameOrigin)
    .get('/health', (c) => c.json({ ok: true }))
    .use('/api/*', needsToken(token), bodyLimit({ maxSize: BODY_BYTES, onError: tooLarge }))
    .get('/api/runs', (c) => c.json(engine.list()))
    .post('/api/runs', async (c) => c.json(await engine.start(valid(startBody, await json(c)))))
    .get('/api/runs/:id', (c) => c.json(engine.report(c.req.param('id'))))
    .post('/api/runs/:id/resume', async (c) =>
      c.json(await engine.resume(c.req.param('id'), valid(resumeBody, await json(c)))),
    )
    .get('/api/runs/:id/events', async (c) => {
      const { after, attended } = valid(newsQuery, c.req.query());
      return c.json(await engine.news(c.req.param('id'), after, attended, AbortSignal.timeout(LONG_POLL_MS)));
    })
    .get('/api/runs/:id/agents/:agent/transcript', (c) =>
      c.json(engine.transcript(c.req.param('id'), c.req.param('agent'))),
    )
    .post('/api/runs/:id/commands/:name', async (c) => {
      const outcome = await engine.command(c.req.param('id'), c.req.param('name'), await json(c));
      return outcome.ok
        ? c.json({ ok: true, text: outcome.text })
        : problem(c, STATUS[outcome.code], outcome.code, outcome.text);
    })
    .get('/api/roles', (c) => c.json(allRoles(engine.services)))
    .post('/api/roles', async (c) => {
      const role = valid(roleSchema, await json(c));
      engine.services.preferences.saveRole(role);
      return c.json(role);
    })
    .get('/api/search', (c) => {
      engine.services.transcripts.flush();
      return c.json(engine.services.search.find(c.req.query('q') ?? '', { runId: c.req.query('run') }));
    })
    .post('/api/pause', async (c) => c.json({ runs: await engine.pauseAll(valid(pauseBody, await json(c)).paused) }))
    .post('/api/clean', async (c) => c.json(await engine.clean(valid(cleaningSchema, await json(c)))))
    .notFound((c) => problem(c, 404, 'not_found', 'There is no such route.'))
    .onError((error, c) => {
      if (error instanceof NotFound) return problem(c, 404, 'not_found', error.message);
      if (error instanceof InputError) return problem(c, 400, 'invalid', error.message);
      return problem(c, 500, 'internal', error.message);
    });
}
