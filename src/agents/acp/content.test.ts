import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterAll, expect, test } from 'vitest';
import { PNG } from '../../../test/helpers/attachments.ts';
import { AttachmentFolder } from '../../host/attachment-folder.ts';
import { contentOf } from './content.ts';

const dir = mkdtempSync(join(tmpdir(), 'flightdeck-test-'));
afterAll(() => rmSync(dir, { recursive: true }));

function file(data) {
  const folder = AttachmentFolder.ofUploads(dir);
  const added = folder.add('a #1', Buffer.from(data));
  return { ...added, path: folder.pathOf(added.id) };
}

const ALL = { image: true, embeddedContext: true };
const typesOf = (files, accepted = ALL) => contentOf(files, accepted).map(({ type }) => type);
const pngOfSize = (bytes) => file(Buffer.concat([PNG], bytes));

test("the blocks meet the SDK's schema, and go only where the agent takes them", () => {
  const files = [file(PNG), file('Damson.'), file([0, 1, 2])];
  const blocks = contentOf(files, ALL);
  expect(blocks).toEqual([
    { type: 'image', mimeType: 'image/png', data: PNG.toString('base64') },
    {
      type: 'resource',
      resource: { uri: expect.stringMatching(/^file:.*\/a%20%231$/), mimeType: 'text/plain', text: 'Damson.' },
    },
  ]);
  const { $defs } = JSON.parse(
    readFileSync(createRequire(import.meta.url).resolve('@agentclientprotocol/sdk/schema/v1/schema.json'), 'utf8'),
  );
  const isBlock = new Ajv2020({ strict: false, validateFormats: false }).compile({
    $defs,
    $ref: '#/$defs/ContentBlock',
  });
  expect([...blocks, { type: 'image' }].map((block) => isBlock(block))).toEqual([true, true, false]);
  expect(typesOf(files, { ...ALL, image: false })).toEqual(['resource']);
  expect(typesOf(files, { ...ALL, embeddedContext: false })).toEqual(['image']);
});

test('what a model would refuse, or could not afford, is left to be read as a file', () => {
  const wide = Buffer.from(PNG);
  wide.writeUInt32BE(8001, 16);
  expect(typesOf([file(wide), pngOfSize(3_750_001), file('x'.repeat(20_001))])).toEqual([]);
  expect(typesOf(Array(4).fill(pngOfSize(3_750_000)))).toHaveLength(3);
  expect(typesOf(Array(4).fill(file('x'.repeat(20_000))))).toHaveLength(3);
});
