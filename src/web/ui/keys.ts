import { useEffect, useEffectEvent } from 'react';

export const isTyping = ({ target }: KeyboardEvent): boolean =>
  target instanceof Element && target.closest('textarea, select, dialog, input:not([type=checkbox])') !== null;

/** Hears every key on the page. A handler that gives true has used it. */
export function useKeys(handle: (event: KeyboardEvent) => boolean): void {
  const listener = useEffectEvent((event: KeyboardEvent) => handle(event) && event.preventDefault());
  useEffect(() => {
    const hear = (event: KeyboardEvent) => void listener(event);
    window.addEventListener('keydown', hear);
    return () => window.removeEventListener('keydown', hear);
  }, []);
}
