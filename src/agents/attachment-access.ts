import { mkdirSync } from 'node:fs';
import { deepmerge } from 'deepmerge-ts';
import type { Provider } from '../protocol/provider.ts';

/** The provider, set to let its own file tools read the folder of the run's attachments. */
export function withAttachmentAccess(provider: Provider, folder: string | undefined): Provider {
  if (!provider.folderAccess || folder === undefined) return provider;
  // A message may bring the first attachment later, and a CLI leaves out a folder that is missing when it starts.
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const filledIn = JSON.stringify(provider.folderAccess).replaceAll('{folder}', () =>
    JSON.stringify(folder).slice(1, -1),
  );
  const { args = [], jsonEnv = {} }: NonNullable<Provider['folderAccess']> = JSON.parse(filledIn);
  return {
    ...provider,
    crewArgs: [...(provider.crewArgs ?? []), ...args],
    jsonEnv: deepmerge(provider.jsonEnv ?? {}, jsonEnv),
  };
}
