import { useRef } from 'react';
import type { VirtuosoHandle } from 'react-virtuoso';

/**
 * Keeps a conversation at its end. The heights of rows are estimates until they are drawn, and a correction can leave
 * the list far from the end, where it would stop following. So until the user touches it, it is always put back there.
 */
export function useEndOfList() {
  const list = useRef<VirtuosoHandle>(null);
  const isTouched = useRef(false);
  function touch(): void {
    isTouched.current = true;
  }
  return {
    list,
    /** For the element that scrolls. */
    inputHandlers: { onWheel: touch, onPointerDown: touch, onFocus: touch },
    jumpTo(index: number): void {
      touch();
      list.current?.scrollToIndex(index);
    },
    /** Call it when the list's height has changed. */
    stayAtEnd(): void {
      if (isTouched.current) list.current?.autoscrollToBottom();
      else list.current?.scrollToIndex({ index: 'LAST', align: 'end' });
    },
  };
}
