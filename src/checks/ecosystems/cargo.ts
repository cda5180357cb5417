import { z } from 'zod';
import { check, type Finding } from '../finding.ts';
import type { Folder } from '../folder.ts';
import { tomlIn } from '../toml.ts';

const workspaceSchema = z.object({ 'default-members': z.unknown().optional() }).optional().catch(undefined);

export async function cargo({ has, read, upwards }: Folder): Promise<Finding[]> {
  if (!has('Cargo.toml')) return [];
  const workspace = workspaceSchema.parse(tomlIn(await read('Cargo.toml')).workspace);
  const allMembers = workspace !== undefined && workspace['default-members'] === undefined;
  const lockfile = await lockfileOf({ read, upwards });
  // Without --locked, Cargo would rewrite a lockfile that is out of date.
  const command = ['cargo test', allMembers && '--workspace', lockfile && '--locked'].filter(Boolean).join(' ');
  const manifest = workspace ? 'the workspace in Cargo.toml' : 'Cargo.toml';
  return [check(command, lockfile ? `${manifest}, and ${lockfile}` : manifest)];
}

/** A crate's lockfile lies beside it, or at the root of its workspace. */
async function lockfileOf({ read, upwards }: Pick<Folder, 'read' | 'upwards'>): Promise<string | undefined> {
  const [lockfile] = upwards('Cargo.lock');
  if (lockfile === undefined || lockfile === 'Cargo.lock') return lockfile;
  return tomlIn(await read(lockfile.replace(/lock$/, 'toml'))).workspace ? lockfile : undefined;
}
