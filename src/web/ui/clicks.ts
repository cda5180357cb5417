import { useLayoutEffect, useRef, useState } from 'react';

const ACTS = 'button, a, summary, [role=menuitem], [role=option]';
/** Controls that are meant to be clicked several times in a row, such as those that zoom. */
const REPEATS = '[data-repeats], .react-flow__controls';
/** About the time of a double click, and the least that a person needs to notice that something has changed. */
const SETTLE_MS = 500;

/**
 * Makes a double click on any control count as one click. This is done for the whole page, because the first click
 * often puts something else under the pointer, as it does when it closes a dialog.
 */
export function ignoreRepeatedClicks(): void {
  const isOnControl = ({ target }: MouseEvent) =>
    target instanceof Element && target.closest(ACTS) !== null && !target.closest(REPEATS);
  let beganOnControl = false;
  function ignore(event: MouseEvent): void {
    if (event.detail === 1) beganOnControl = isOnControl(event);
    if (event.detail < 2 || !(beganOnControl || isOnControl(event))) return;
    event.preventDefault();
    event.stopPropagation();
  }
  for (const type of ['mousedown', 'click', 'dblclick'] as const)
    window.addEventListener(type, ignore, { capture: true });
}

/** `runOnce` calls its argument, unless the promise that an earlier one returned is still pending. */
export function useOnce(): { busy: boolean; runOnce(act: () => unknown): void } {
  // The state changes only with the next render, and a second call may come before that.
  const pending = useRef(false);
  const [busy, setBusy] = useState(false);
  const setPending = (value: boolean) => {
    pending.current = value;
    setBusy(value);
  };
  function runOnce(act: () => unknown): void {
    if (pending.current) return;
    const result = act();
    if (!(result instanceof Promise)) return;
    setPending(true);
    void result.finally(() => setPending(false));
  }
  return { busy, runOnce };
}

/** False for a moment at first, and again whenever `value` changes. */
export function useHasSettled(value: unknown): boolean {
  const [settled, setSettled] = useState<{ value: unknown }>();
  useLayoutEffect(() => {
    setSettled(undefined);
    const timer = setTimeout(() => setSettled({ value }), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled !== undefined && settled.value === value;
}

/** The distance from the top of the page, whatever has been scrolled. */
const topOf = (element: Element | null): number =>
  element instanceof HTMLElement ? element.offsetTop + topOf(element.offsetParent) : 0;

/** `isStill` is false for a moment after the element with this `ref` has appeared, or a render has moved it. */
export function useIsStill() {
  const ref = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState<number>();
  useLayoutEffect(() => setTop(topOf(ref.current)));
  return { ref, isStill: useHasSettled(top) };
}
