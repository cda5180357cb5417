import { useEffect, useEffectEvent } from 'react';

export const isTyping = ({ target }: KeyboardEvent): boolean =>
  target instanceof Element && target.closest('textarea, select, dialog, input:not([type=checkbox])') !== null;

/** Calls `handle` for every key press on the page. If it returns true, the default action is prevented. */
export function useKeys(handle: (event: KeyboardEvent) => boolean): void {
  const listener = useEffectEvent((event: KeyboardEvent) => handle(event) && event.preventDefault());
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => void listener(event);
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
}
