const WINDOW_MS = 8;
const BUSY_CALLS_PER_WINDOW = 6;

const queue: (() => void)[] = [];
let count = 0;
let busy = false;

/** Runs all the queued work, in the order in which it was queued. */
export function flushBatch(): void {
  for (let work = queue.shift(); work; work = queue.shift()) work();
}

function endWindow(): void {
  busy = count >= BUSY_CALLS_PER_WINDOW;
  count = 0;
  flushBatch();
}

/**
 * Runs the work at once, unless the agents together are sending many chunks. Then it is queued and run in a batch a few
 * milliseconds later, which takes far less processor time.
 */
export function runBatched(work: () => void): void {
  if (count++ === 0) setTimeout(endWindow, WINDOW_MS);
  if (busy) queue.push(work);
  else work();
}
