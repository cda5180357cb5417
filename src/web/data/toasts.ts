import { create } from 'zustand';
import type { Tone } from '../ui/format.ts';

const SHOWN_MS = 6000;
/** A long error stays for as long as it takes to read it and to copy a command from it. */
const ERROR_MS_PER_CHARACTER = 100;
const MAX_SHOWN = 3;

export const useToasts = create<{ id: number; text: string; tone: Tone; href?: string }[]>(() => []);

let lastId = 0;

export const dismiss = (id: number) => useToasts.setState((all) => all.filter((each) => each.id !== id), true);

export function dismissWhere(isOutdated: (text: string) => boolean): void {
  for (const { id, text } of useToasts.getState()) if (isOutdated(text)) dismiss(id);
}

export function toast(text: string, tone: Tone = 'ok', href?: string): void {
  const id = ++lastId;
  // An error is never pushed out by later toasts. One that is repeated is shown once.
  const earlier = useToasts.getState().filter((each) => each.text !== text || each.href !== href);
  const kept = earlier.filter((each, i) => each.tone === 'bad' || earlier.length - i < MAX_SHOWN);
  useToasts.setState([...kept, { id, text, tone, href }], true);
  const shownMs = tone === 'bad' ? Math.max(2 * SHOWN_MS, text.length * ERROR_MS_PER_CHARACTER) : SHOWN_MS;
  setTimeout(() => dismiss(id), shownMs);
}
