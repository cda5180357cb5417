// These routes carry bytes, so they are not in the table of JSON routes.
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { ATTACHMENT_SIZE_LIMIT, attachmentSchema, isImage, MAX_ATTACHMENT_BYTES } from '../core/base/attachments.ts';
import { InputError, NotFound } from '../core/base/errors.ts';
import { readAttachment } from '../engine/attachments.ts';
import type { Services } from '../engine/services.ts';

/** Whatever a file holds, a browser neither runs it nor shows it as a page. */
const INERT = {
  'x-content-type-options': 'nosniff',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; sandbox",
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'private, max-age=86400',
};
const DOWNLOAD = { 'content-type': 'application/octet-stream', 'content-disposition': 'attachment' };

const withinLimit = bodyLimit({
  maxSize: MAX_ATTACHMENT_BYTES,
  onError: (c) => c.json({ error: { code: 'too_large', message: ATTACHMENT_SIZE_LIMIT } }, 413),
});

export const attachmentRoutes = (services: Services) =>
  new Hono()
    .post('/', withinLimit, async (c) => {
      const name = c.req.query('name');
      if (!name) throw new InputError("Give the file's name, as in ?name=screenshot.png.");
      const data = Buffer.from(await c.req.arrayBuffer());
      services.uploads.removeExpired();
      return c.json(services.uploads.add(name, data));
    })
    .get('/:id', (c) => {
      const runId = c.req.query('run');
      const isKnownRun = runId !== undefined && services.journal.has(runId);
      const found = readAttachment(services, c.req.param('id'), isKnownRun ? runId : undefined);
      if (!found) throw new NotFound('There is no such attachment. For one that has been sent, add ?run=RUN.');
      const { attachment, data } = found;
      const headers = isImage(attachment) ? { 'content-type': attachment.type } : DOWNLOAD;
      return c.body(new Uint8Array(data), 200, { ...INERT, ...headers });
    })
    .delete('/:id', (c) => {
      services.uploads.remove(c.req.param('id'));
      return c.json({ ok: true });
    });

const parameter = (name: string, place: 'path' | 'query', required = true) => ({
  name,
  in: place,
  required,
  schema: { type: 'string' },
});

/** Their part of the OpenAPI document. */
export function attachmentPaths() {
  const bytes = { content: { 'application/octet-stream': {} } };
  const stored = { content: { 'application/json': { schema: z.toJSONSchema(attachmentSchema) } } };
  return {
    '/api/attachments': {
      post: {
        summary: 'Uploads a file. Its id can then be among the `attachments` of a new run or of a message',
        parameters: [parameter('name', 'query')],
        requestBody: bytes,
        responses: { 200: { description: 'Done', ...stored } },
      },
    },
    '/api/attachments/{id}': {
      get: {
        summary: 'An upload, or with `run` an attachment of that run',
        parameters: [parameter('id', 'path'), parameter('run', 'query', false)],
        responses: { 200: { description: 'Done', ...bytes } },
      },
      delete: {
        summary: 'Removes an upload that has not been used',
        parameters: [parameter('id', 'path')],
        responses: { 200: { description: 'Done' } },
      },
    },
  };
}
