import { readFileSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError, messageOf } from '../../core/base/errors.ts';
import type { Source } from '../../plans/source.ts';
import { outlineOfSource, parseSource } from '../../plans/source.ts';
import { statUserPath, withUserPath } from '../../processes/user-path.ts';

const MAX_FILE_BYTES = 1024 * 1024;

export function readText(file: string): string {
  const stat = statUserPath(file);
  if (!stat?.isFile()) throw new InputError(`${file} ${stat ? 'is not a file' : 'does not exist'}.`);
  if (stat.size > MAX_FILE_BYTES) throw new InputError(`${file} is larger than 1 MB.`);
  const bytes = withUserPath(file, () => readFileSync(file));
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    throw new InputError(`${file} could not be read as UTF-8 text: ${messageOf(error)}. Save it as UTF-8.`);
  }
}

export async function readSource(file: string, as: 'prd' | 'plan'): Promise<Source> {
  const text = readText(file);
  if (text.trim() === '') throw new InputError(`${file} is empty, so it has no stories.`);
  try {
    return await parseSource({ file: realpathSync(file), fileName: basename(file), text }, as);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${file} is not valid:\n${error.message.replace(/^/gm, '  ')}`);
  }
}

export const outlineOf = async (file: string) => outlineOfSource(await readSource(file, 'plan'));
