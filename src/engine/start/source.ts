import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError, messageOf } from '../../core/base/errors.ts';
import { isBlank } from '../../core/base/text.ts';
import type { Source } from '../../plans/source.ts';
import { outlineOfSource, parseSource } from '../../plans/source.ts';
import { statUserPath, withUserPath } from '../../processes/user-path.ts';

const MEGABYTE = 1024 * 1024;
/** The files of Task Master and Beads keep all finished work, so they may be larger than others. */
const TRACKER_FILE = /^tasks\.json$|\.jsonl$/i;

export function readText(file: string, megabytes = 1): string {
  const stat = statUserPath(file);
  if (!stat?.isFile()) throw new InputError(`${file} ${stat ? 'is not a file' : 'does not exist'}.`);
  if (stat.size > megabytes * MEGABYTE) throw new InputError(`${file} is larger than ${megabytes} MB.`);
  const bytes = withUserPath(file, () => readFileSync(file));
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    throw new InputError(`${file} could not be read as UTF-8 text: ${messageOf(error)}. Save it as UTF-8.`);
  }
}

/** The user has not named this file, so it is not followed to a place that they may not want the agents to read. */
function readBeside(list: string, path: string): string | undefined {
  const file = join(dirname(list), path);
  if (!statUserPath(file)) return undefined;
  if (dirname(realpathSync(file)) !== dirname(file))
    throw new InputError(`${file} is a link to another folder, so it is not read.`);
  return readText(file);
}

/** `tag` chooses among the lists of a Task Master file. */
export async function readSource(file: string, as: 'prd' | 'plan', tag?: string): Promise<Source> {
  const text = readText(file, TRACKER_FILE.test(basename(file)) ? 8 : 1);
  if (isBlank(text)) throw new InputError(`${file} is empty, so it has no stories.`);
  try {
    const real = realpathSync(file);
    const beside = (path: string) => readBeside(real, path);
    return await parseSource({ file: real, fileName: basename(file), text }, as, { tag, beside });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${file} is not valid:\n${error.message.replace(/^/gm, '  ')}`);
  }
}

export const outlineOf = async (file: string, tag?: string) => outlineOfSource(await readSource(file, 'plan', tag));
