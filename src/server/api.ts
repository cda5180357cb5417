import { z } from 'zod';
import { attachmentPaths } from './attachments.ts';
import { IDEMPOTENCY_KEY, MAX_KEY_LENGTH } from './idempotency.ts';
import type { Route } from './route.ts';
import { notificationRoutes } from './routes/notifications.ts';
import { projectRoutes } from './routes/projects.ts';
import { pullRequestRoutes } from './routes/pull-requests.ts';
import { runRoutes } from './routes/runs.ts';
import { systemRoutes } from './routes/system.ts';
import { trialRoutes } from './routes/trials.ts';

const ROUTES = {
  ...runRoutes,
  ...pullRequestRoutes,
  ...trialRoutes,
  ...projectRoutes,
  ...systemRoutes,
  ...notificationRoutes,
};

/** The response type of each route, by its method and its path below `/api`. */
export type Api = { [Name in keyof typeof ROUTES]: Awaited<ReturnType<(typeof ROUTES)[Name]['handle']>> };

export const routes = Object.entries<Route>(ROUTES).map(([name, route]) => {
  const [method = '', path = ''] = name.split(' ');
  return { method, path: `/api${path}`, ...route };
});

const asJson = (schema: object) => ({ content: { 'application/json': { schema } } });

const KEY_HEADER = {
  name: IDEMPOTENCY_KEY,
  in: 'header',
  description: 'A repeat with the same key does nothing more, and gets the first answer',
  schema: { type: 'string', minLength: 1, maxLength: MAX_KEY_LENGTH },
};

function operation({ method, path, summary, input }: (typeof routes)[number]) {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  const inPath = Array.from(path.matchAll(/:(\w+)/g), ([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries(schema.properties ?? {}).map(([name, field]) => ({
    name,
    in: 'query',
    required: schema.required?.includes(name) ?? false,
    schema: field,
  }));
  return {
    summary,
    parameters: [...inPath, ...(method === 'POST' ? [] : inQuery), ...(method === 'GET' ? [] : [KEY_HEADER])],
    requestBody: method === 'POST' ? asJson(schema) : undefined,
    responses: {
      200: { description: 'Done', ...asJson({}) },
      default: { description: 'Refused', ...asJson({ $ref: '#/components/schemas/Problem' }) },
    },
  };
}

export function openApi() {
  const withoutSchema = (summary: string, status = 200) => ({
    summary,
    responses: { [status]: { description: 'Done' } },
  });
  const paths: Record<string, Record<string, object>> = {
    '/health': { get: { ...withoutSchema('Answers while the server is up'), security: [] } },
    '/api/openapi.json': { get: withoutSchema('This document') },
    '/api/session': { post: withoutSchema("Sets the app's cookie") },
    '/ws': { get: withoutSchema('A WebSocket of events, text and summaries', 101) },
    ...attachmentPaths(),
  };
  for (const entry of routes) {
    const path = entry.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [entry.method.toLowerCase()]: operation(entry) };
  }
  const problems = z.array(z.looseObject({ key: z.string(), message: z.string() })).optional();
  const problem = z.object({ error: z.object({ code: z.string(), message: z.string(), problems }) });
  return {
    openapi: '3.1.0',
    info: { title: 'Flightdeck', version: '1' },
    security: [{ token: [] }],
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: { Problem: z.toJSONSchema(problem) },
    },
    paths,
  };
}
