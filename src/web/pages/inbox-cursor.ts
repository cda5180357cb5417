import { useState } from 'react';
import type { Question } from '../questions/answer.ts';
import { useHasSettled } from '../ui/clicks.ts';

/**
 * The question that the keys act on. The cursor stays on its question while others come and go. When that one goes, the
 * cursor passes to the one in its place, and `isRead` is false for a moment, so that a second key press misses it.
 */
export function useCursor(questions: Question[]) {
  const [cursor, setCursor] = useState<{ id?: string; index: number; passes: number }>({ index: 0, passes: 0 });
  const [isOff, setOff] = useState(false);
  const found = questions.findIndex(({ id }) => id === cursor.id);
  const index = found >= 0 ? found : Math.max(0, Math.min(cursor.index, questions.length - 1));
  const current = questions[index];
  const hasPassed = current?.id !== cursor.id;
  if (hasPassed || index !== cursor.index)
    setCursor({ id: current?.id, index, passes: cursor.passes + Number(hasPassed) });
  function moveTo(position: number): void {
    const next = questions[position];
    if (next) setCursor({ ...cursor, id: next.id, index: position });
  }
  function move(step: number): void {
    // Enter would press a button of the question that the cursor has left.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    moveTo(isOff ? index : index + step);
    setOff(false);
  }
  /** After a click on a row that takes no keys, they act on none until the cursor is moved. */
  function pointAt(question: Question): void {
    moveTo(questions.indexOf(question));
    setOff(!questions.includes(question));
  }
  return {
    current: isOff ? undefined : current,
    move,
    pointAt,
    isRead: useHasSettled(cursor.passes),
  };
}

/** Scrolls to the cursor's question if that is out of view, so that no key answers it unseen. Returns whether it was in view. */
export function showCursor(): boolean {
  const row = document.querySelector('main li[aria-current=true]');
  const page = row?.closest('main')?.getBoundingClientRect();
  if (!row || !page) return false;
  const { top, bottom } = row.getBoundingClientRect();
  const shown = Math.min(bottom, page.bottom) - Math.max(top, page.top);
  // A long request may be taller than the page.
  const isInView = shown >= Math.min(bottom - top, page.height) / 2;
  if (!isInView) row.scrollIntoView({ block: 'center' });
  return isInView;
}
