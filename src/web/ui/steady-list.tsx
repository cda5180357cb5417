import { type ComponentProps, useLayoutEffect, useRef, useState } from 'react';

/** A finger leaves the list after every tap, so the list waits this long before it moves. */
const RELEASE_MS = 1000;

/**
 * Keeps a list from moving under the pointer. While the pointer is on the element with `listProps`, `rows` keep their
 * order: an item that has gone stays in its place, and a new one is added at the end. Show each row in a `SteadyRow`.
 */
export function useSteadyList<Item extends { id: string }>(items: Item[]) {
  const [isHeld, setHeld] = useState(false);
  const release = useRef(0);
  const shown = useRef(items);
  const present = new Set(items.map(({ id }) => id));
  // A map keeps the position of a key that is set again.
  const kept = isHeld ? [...new Map([...shown.current, ...items].map((item) => [item.id, item])).values()] : items;
  useLayoutEffect(() => {
    shown.current = kept;
  });
  function hold(): void {
    clearTimeout(release.current);
    setHeld(true);
  }
  function onPointerLeave(): void {
    clearTimeout(release.current);
    release.current = window.setTimeout(() => setHeld(false), RELEASE_MS);
  }
  return {
    rows: kept.map((item) => ({ item, isGone: !present.has(item.id) })),
    isHeld,
    listProps: { onPointerEnter: hold, onPointerMove: hold, onPointerLeave },
  };
}

/** A row that does not shrink while its list is held. */
export function SteadyRow({ isHeld, children, ...rest }: ComponentProps<'li'> & { isHeld: boolean }) {
  const content = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = content.current;
    if (element) element.style.minHeight = isHeld ? `${element.getBoundingClientRect().height}px` : '';
  });
  return (
    <li {...rest}>
      <div ref={content}>{children}</div>
    </li>
  );
}
