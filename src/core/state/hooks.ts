import { dirOf } from '../base/project.ts';
import type { Settings } from '../base/settings.ts';
import { clip } from '../base/text.ts';
import { attemptNumber, submissionOf } from './attempt.ts';
import { publicId } from './candidates.ts';
import type { Run } from './run.ts';
import type { Task } from './task.ts';

export type HookName = keyof Settings['hooks'];
type Variables = Record<string, string | number | undefined>;

/** A configured hook that waits to run. */
export interface PendingHook {
  /** The sequence number of the event that triggered the hook. */
  id: number;
  name: HookName;
  /** The commit that is checked out in the folder where the hook runs. */
  commit: string;
  env: Record<string, string>;
}

export const taskVariables = (task: Task): Variables => ({
  TASK_ID: publicId(task),
  TASK_TITLE: task.title,
  TASK_BRANCH: task.branch,
  ATTEMPT: attemptNumber(task),
  AGENT_ID: task.agentId,
  SUMMARY: submissionOf(task)?.summary,
});

/**
 * The environment variables of a hook, which are its only input. Values are clipped and lose NUL characters, because
 * operating systems accept neither long values nor NUL.
 */
export function hookEnv(run: Run, name: HookName, facts: Variables): Record<string, string> {
  const all: Variables = { HOOK: name, RUN_ID: run.id, PROJECT: dirOf(run.project), BRANCH: run.branch, ...facts };
  return Object.fromEntries(
    Object.entries(all).map(([key, value = '']) => [
      `FLIGHTDECK_${key}`,
      clip(String(value).replaceAll('\0', ''), 8000),
    ]),
  );
}

export function queueHook(run: Run, name: HookName, id: number, commit: string, facts: Variables = {}): void {
  if (run.settings.hooks[name].length === 0) return;
  run.hooks.push({ id, name, commit, env: hookEnv(run, name, { COMMIT: commit, ...facts }) });
}
