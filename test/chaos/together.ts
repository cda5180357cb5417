import { alive } from '../helpers/world.ts';

/**
 * Gives a function that holds each turn until that many tasks have had one, so that they start from the same commit
 * wherever the kills fall. It resolves to false for an agent that was killed meanwhile.
 */
export function together(count) {
  const taskIds = new Set();
  let release = () => {};
  const released = new Promise((done) => {
    release = done;
  });
  return async ({ taskId, pid }) => {
    if (taskIds.add(taskId).size >= count) release();
    await released;
    return alive(pid);
  };
}
