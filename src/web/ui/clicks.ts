import { useLayoutEffect, useRef, useState } from 'react';

const ACTS = 'button, a, summary, [role=menuitem], [role=option]';
const CHECKBOXES = '[type=checkbox], label:has([type=checkbox])';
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
    target instanceof Element && target.closest(`${ACTS}, ${CHECKBOXES}`) !== null && !target.closest(REPEATS);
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

/** Makes Enter count once on any control, however long it is held. */
export function ignoreHeldEnter(): void {
  function ignore(event: KeyboardEvent): void {
    const control = event.target instanceof Element ? event.target.closest(ACTS) : null;
    if (!event.repeat || event.key !== 'Enter' || !control || control.closest(REPEATS)) return;
    event.preventDefault();
    event.stopPropagation();
  }
  window.addEventListener('keydown', ignore, { capture: true });
}

/**
 * Ignores a click on a control that has just taken the place of the one that the user was pointing at, as happens when a
 * task changes its status, or Resume follows Stop. What a link, a menu, a key or the wheel brings under the pointer is
 * expected, and takes clicks.
 */
export function ignoreClicksOnMovedControls(): void {
  const controlAt = ({ target }: Event) => (target instanceof Element ? target.closest(ACTS) : null);
  const options = { capture: true, passive: true };
  let aim: { x: number; y: number; control: Element | null } | undefined;
  let arrival: { control: Element | null; at: number } | undefined;
  function noteAim(event: PointerEvent): void {
    if (event.pointerType !== 'touch') aim = { x: event.clientX, y: event.clientY, control: controlAt(event) };
  }
  // A browser sends this event for a change of layout too, and the pointer is then where it was.
  function noteArrival(event: PointerEvent): void {
    const control = controlAt(event);
    const isPointerStill = aim?.x === event.clientX && aim.y === event.clientY;
    if (isPointerStill && aim?.control && control !== aim.control) arrival = { control, at: event.timeStamp };
  }
  function ignore(event: MouseEvent): void {
    if (!controlAt(event)?.matches('button') || controlAt(event)?.closest(REPEATS)) aim = undefined;
    const isByPointer = event.detail > 0;
    if (!isByPointer || !arrival?.control || arrival.control !== controlAt(event)) return;
    if (event.timeStamp - arrival.at >= SETTLE_MS) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  window.addEventListener('pointermove', noteAim, options);
  window.addEventListener('pointerover', noteArrival, options);
  window.addEventListener('click', ignore, { capture: true });
  for (const type of ['wheel', 'keydown', 'contextmenu'])
    window.addEventListener(
      type,
      () => {
        aim = undefined;
      },
      options,
    );
}

/** Calls `act` at once or, while the mouse is pressed, after the click. Use it for what would move that click's target. */
export function afterClick(act: () => void): void {
  if (document.querySelector(':active')) window.addEventListener('mouseup', () => setTimeout(act), { once: true });
  else act();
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

/** True for a moment whenever `value` changes, but not at first. */
export function useHasJustChanged(value: string): boolean {
  const [settled, setSettled] = useState(value);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(value), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled !== value;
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
