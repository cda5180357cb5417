import { call } from '../data/api.ts';
import { toast } from '../data/toasts.ts';

export async function saveSettings(changes: { path: string[]; value: unknown }[]) {
  const settings = await call('POST /settings', {}, { changes });
  toast('Saved. New and resumed runs follow it.');
  return settings;
}
