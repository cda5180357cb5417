import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError, messageOf } from '../core/errors.ts';
import type { Stories } from '../plans/story.ts';

const FILE_BYTES = 1024 * 1024;

/** A file that a run starts from, as it was understood. */
export type Source = { file: string; text: string } & { kind: 'prd'; prd: Stories };

export function readText(file: string): string {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw new InputError(`${file} ${stat ? 'is not a file' : 'does not exist'}.`);
  if (stat.size > FILE_BYTES) throw new InputError(`${file} is larger than 1 MB.`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new InputError(`${file} could not be read as UTF-8 text: ${messageOf(error)}. Save it as UTF-8.`);
  }
}

/** With `as` set to `prd`, boxes that belong to no story are not taken for a checklist. */
export async function readSource(file: string, as: 'prd' | 'plan'): Promise<Source> {
  const text = readText(file);
  const json = /\.json$/i.test(file);
  if (text.trim() === '') throw new InputError(`${file} is empty, so it has no stories.`);
  try {
    const { readPrd } = await import('../plans/prd.ts');
    return { file: realpathSync(file), text, kind: 'prd', prd: readPrd(text, { json, checklist: as === 'plan' }) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${file} is not valid:\n${error.message.replace(/^/gm, '  ')}`);
  }
}

/** What was understood of a file, in brief. */
export async function outlineOf(file: string) {
  const { name = basename(file), stories, warnings } = (await readSource(file, 'plan')).prd;
  return { name, warnings, tasks: stories.map(({ id, title, done, dependsOn }) => ({ id, title, done, dependsOn })) };
}
