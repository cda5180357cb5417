import type { Api } from '../../server/api.ts';
import { call } from '../data/api.ts';
import { toast } from '../data/toasts.ts';

export async function saveSettings(changes: { path: string[]; value: unknown }[]) {
  const settings = await call('POST /settings', {}, { changes });
  toast('Saved. New and resumed runs follow it.');
  return settings;
}

/** Why the stored value of a key has no effect. It is empty if it has one. */
export const warningAt = (settings: Api['GET /settings'] | undefined, key: string): string =>
  settings?.ineffective.flatMap((problem) => (problem.key === key ? problem.message : [])).join(' ') ?? '';
