const WINDOW_MS = 8;
const CROWD = 6;

const waiting: (() => void)[] = [];
let count = 0;
let crowded = false;

/** Does all that waits, in the order it came. */
export function catchUp(): void {
  for (let work = waiting.shift(); work; work = waiting.shift()) work();
}

function endWindow(): void {
  crowded = count >= CROWD;
  count = 0;
  catchUp();
}

/**
 * Does the work now or, while much of it comes from all agents together, in a few milliseconds with the rest. The same
 * code takes far less processor time when it runs back to back.
 */
export function paced(work: () => void): void {
  if (count++ === 0) setTimeout(endWindow, WINDOW_MS);
  if (crowded) waiting.push(work);
  else work();
}
