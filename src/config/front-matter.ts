import { readFileSync, statSync } from 'node:fs';
import { parse } from 'yaml';
import { isMapping, normalizeKey } from './shorthands.ts';

const MAX_FILE_BYTES = 256 * 1024;

/** Reads a Markdown file's front matter and the text below it. Keys are lower-cased and lose their `-` and `_`. */
export function readFrontMatter(file: string): { fields: Record<string, unknown>; body: string } {
  const stat = statSync(file);
  if (!stat.isFile() || stat.size > MAX_FILE_BYTES) throw new Error('it must be a file of 256 KB at most');
  const text = new TextDecoder().decode(readFileSync(file)).replace(/\r\n?/g, '\n').trimStart();
  if (text.includes('\0')) throw new Error('it is not UTF-8 text');
  const [, head, body = text] = /^---[ \t]*\n(?:(.*?)\n)?---[ \t]*(?:\n|$)(.*)$/s.exec(text) ?? [];
  if (body === text && text.startsWith('---')) throw new Error('its front matter has no closing ---');
  const given: unknown = parse(head ?? '', { schema: 'failsafe', logLevel: 'error' }) || {};
  if (!isMapping(given)) throw new Error('its front matter must hold keys and values');
  const fields = Object.entries(given).map(([key, value]) => [normalizeKey(key), value || undefined]);
  return { fields: Object.fromEntries(fields), body: body.trim() };
}
