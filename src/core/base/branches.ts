// Journals derive the names of tasks' branches, and don't record them, so these forms must never change.

/** The start of the names of all of a run's branches. */
export const branchPrefix = (runId: string): string => `flightdeck/${runId}/`;

/** The branch on which a run's work lands. */
export const runBranch = (runId: string): string => `${branchPrefix(runId)}main`;

/** A task's branch is numbered, because ids may differ only in case or hold characters that git refuses. */
export function taskBranch(runId: string, number: number, taskId: string): string {
  const slug = taskId.replace(/[^A-Za-z0-9_]+/g, '-').slice(0, 40);
  return `${branchPrefix(runId)}${number}-${slug}`.replace(/-+$/, '');
}
