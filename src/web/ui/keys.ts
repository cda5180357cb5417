import { useEffect, useEffectEvent } from 'react';

/** A person who types a text leaves less time than this between two keys. */
const TYPING_GAP_MS = 500;

let lastTypedAt = Number.NEGATIVE_INFINITY;

/** True if the key is meant for a field or a dialog. A dialog's fields lose the focus while it is sent. */
export const isTyping = ({ target }: KeyboardEvent): boolean =>
  document.querySelector('dialog[open]') !== null ||
  (target instanceof Element && target.closest('textarea, select, input:not([type=checkbox])') !== null);

/** The next keys may still be meant for the dialog that has just closed. */
export function noteDialogClosed(): void {
  lastTypedAt = performance.now();
}

/** True for the keys that follow the closing of a dialog without a pause. Call it for each key. */
export function continuesTyping({ timeStamp }: KeyboardEvent): boolean {
  const continues = timeStamp - lastTypedAt < TYPING_GAP_MS;
  if (continues) lastTypedAt = timeStamp;
  return continues;
}

/** Calls `handle` for every key press on the page. If it returns true, the default action is prevented. */
export function useKeys(handle: (event: KeyboardEvent) => boolean): void {
  const listener = useEffectEvent((event: KeyboardEvent) => handle(event) && event.preventDefault());
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => void listener(event);
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
}
