import { mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test as base, expect } from 'vitest';
import { PNG } from '../../test/helpers/attachments.ts';
import { AttachmentFolder } from './attachment-folder.ts';

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  dir: async ({}, use) => {
    const dir = mkdtempSync(join(tmpdir(), 'flightdeck-test-'));
    await use(dir);
    rmSync(dir, { recursive: true });
  },
  uploads: ({ dir }, use) => use(AttachmentFolder.ofUploads(dir)),
});

test.for([
  ['../../token', 'token'],
  ['C:\\Users\\me\\shot.png', 'shot.png'],
  ['..', '_'],
  ['folder/', 'file'],
  ['a\n"b"\0<i>.txt', 'a_b__i_.txt'],
  ['cat\u202egnp.exe', 'catgnp.exe'],
  ['NUL', '_'],
  ['Снимок экрана $& (1).png', 'Снимок экрана $& (1).png'],
  ['é'.repeat(300), 'é'.repeat(127)],
])('the name %j is stored as one plain name', ([given, name], { dir, uploads }) => {
  const { id } = uploads.add(given, PNG);
  expect(uploads.pathOf(id)).toBe(join(dir, 'uploads', id, name));
  expect(uploads.read(id).attachment).toEqual({ id, name, size: PNG.length, type: 'image/png' });
});

test.for([
  ['a page', Buffer.from('<html><script>alert(1)</script>'), 'text/plain'],
  ['an SVG', Buffer.from('<svg xmlns="http://www.w3.org/2000/svg"/>'), 'text/plain'],
  ['a text that starts like a GIF', Buffer.from('GIF89a is a format.'), 'text/plain'],
  ['UTF-8 with a BOM and CRLF', Buffer.from('\ufeffOne\r\nTwo'), 'text/plain'],
  ['UTF-16', Buffer.from('\ufeffOne', 'utf16le'), 'application/octet-stream'],
  ['the first bytes of a PNG', PNG.subarray(0, 10), 'application/octet-stream'],
  ['the first bytes of a JPEG', Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0, 16]), 'application/octet-stream'],
])('%s is no image whatever its name, and is kept unchanged', ([, data, type], { uploads }) => {
  const added = uploads.add('shot.png', data);
  expect([added.type, uploads.read(added.id).data.equals(data)]).toEqual([type, true]);
});

test('an id leads nowhere outside the folder', ({ dir, uploads }) => {
  uploads.add('a', PNG);
  writeFileSync(join(dir, 'token'), 'secret');
  for (const id of ['..', '.', '', '../uploads']) {
    uploads.remove(id);
    expect(uploads.read(id)).toBeUndefined();
  }
  expect(readdirSync(dir)).toEqual(['token', 'uploads']);
});

test('an upload that is used moves to its run, and one that is not expires after 30 days', ({ dir, uploads }) => {
  const [used, old, recent] = [31, 31, 29].map((days) => {
    const added = uploads.add('a.png', PNG);
    const time = new Date(Date.now() - days * 86_400_000);
    utimesSync(dirname(uploads.pathOf(added.id)), time, time);
    return added;
  });
  const run = AttachmentFolder.ofRun(join(dir, 'run'));
  for (const _ of ['first', 'again']) run.takeFrom(uploads, [used]);
  uploads.removeExpired();
  expect([readdirSync(join(dir, 'uploads')), run.read(used.id).attachment, run.read(old.id)]).toEqual([
    [recent.id],
    used,
    undefined,
  ]);
});
