import { useSyncExternalStore } from 'react';

const PREFIX = 'flightdeck draft ';
const KEPT_MS = 30 * 86_400_000;

interface Stored {
  at: number;
  value: unknown;
}

/** This page's copy. It also holds a draft that is too large for the browser's storage. */
const drafts = new Map<string, unknown>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

function changed(key: string, value: unknown): void {
  drafts.set(key, value);
  for (const listener of listeners) listener();
}

/** Reads one entry of the browser's storage, if it is a draft. One that is too old or unreadable is deleted. */
function load(name: string | null): void {
  if (!name?.startsWith(PREFIX)) return;
  let stored: Stored | null = null;
  try {
    stored = JSON.parse(localStorage.getItem(name) ?? 'null');
  } catch {
    // It is deleted below.
  }
  const value = stored && Date.now() - stored.at < KEPT_MS ? stored.value : undefined;
  if (value === undefined) localStorage.removeItem(name);
  changed(name.slice(PREFIX.length), value);
}

for (const name of Object.keys(localStorage)) load(name);
// Each draft has its own entry, so that two tabs of the browser don't overwrite each other's.
window.addEventListener('storage', ({ key }) => load(key));

export const draftOf = <Value = string>(key: string) => drafts.get(key) as Value | undefined;

/** Keeps what the user has typed and not sent, across pages, reloads and tabs. Undefined or `''` deletes it. */
export function setDraft(key: string, value: unknown): void {
  const kept = value === '' ? undefined : value;
  changed(key, kept);
  try {
    if (kept === undefined) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify({ at: Date.now(), value: kept } satisfies Stored));
  } catch {
    // The storage is full. The draft lasts as long as this page.
  }
}

export const useDraft = <Value = string>(key: string) => useSyncExternalStore(subscribe, () => draftOf<Value>(key));

/** The keys of the drafts that begin with `prefix`. */
const draftKeysFrom = (prefix: string): string[] =>
  [...drafts.keys()].filter((key) => key.startsWith(prefix) && drafts.get(key) !== undefined);

export const useDraftKeysFrom = (prefix: string): string[] =>
  JSON.parse(useSyncExternalStore(subscribe, () => JSON.stringify(draftKeysFrom(prefix))));

/** Calls `listener` whenever another tab of the browser has changed the draft, until the returned function is called. */
export function onDraftChangedElsewhere(key: string, listener: () => void): () => void {
  const onStorage = (event: StorageEvent) => event.key === PREFIX + key && listener();
  window.addEventListener('storage', onStorage);
  return () => window.removeEventListener('storage', onStorage);
}
