import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { type Attachment, faultInSize, MAX_ATTACHMENTS, TOO_MANY_ATTACHMENTS } from '../core/base/attachments.ts';
import { InputError } from '../core/base/errors.ts';
import { statUserPath, withUserPath } from '../processes/user-path.ts';
import type { Client } from './client.ts';

export interface AttachFlag {
  attach?: string[];
}

interface LocalFile {
  name: string;
  data: Uint8Array;
}

function readFile(path: string): LocalFile {
  const stat = statUserPath(path);
  if (!stat?.isFile())
    throw new InputError(`--attach names ${path}, which ${stat ? 'is not a file' : 'does not exist'}.`);
  const fault = faultInSize(path, stat.size);
  if (fault) throw new InputError(fault);
  return { name: basename(path), data: withUserPath(path, () => readFileSync(path)) };
}

/** Reads the files of --attach, so that a bad one is refused before anything is sent. */
export function readAttached({ attach = [] }: AttachFlag): LocalFile[] {
  const paths = [...new Set(attach)];
  if (paths.length > MAX_ATTACHMENTS) throw new InputError(`${TOO_MANY_ATTACHMENTS}.`);
  return paths.map(readFile);
}

/** Returns the ids of the uploads, or undefined if there are no files. */
export async function upload(client: Client, files: LocalFile[]): Promise<string[] | undefined> {
  const ids: string[] = [];
  for (const { name, data } of files)
    ids.push((await client.call<Attachment>(`/attachments?${new URLSearchParams({ name })}`, data)).id);
  return ids.length > 0 ? ids : undefined;
}
