import { dirOf } from '../base/project.ts';
import type { Settings } from '../base/settings.ts';
import { clip } from '../base/text.ts';
import { attemptNumber, submissionOf } from './attempt.ts';
import type { Run } from './run.ts';
import type { Task } from './task.ts';

export type HookName = keyof Settings['hooks'];
type Variables = Record<string, string | number | undefined>;

export interface DueHook {
  /** The number of the event that set it off. */
  id: number;
  name: HookName;
  /** What its folder holds. */
  commit: string;
  env: Record<string, string>;
}

export const taskVariables = (task: Task): Variables => ({
  TASK_ID: task.id,
  TASK_TITLE: task.title,
  TASK_BRANCH: task.branch,
  ATTEMPT: attemptNumber(task),
  AGENT_ID: task.agentId,
  SUMMARY: submissionOf(task)?.summary,
});

/** Facts reach a hook only as variables. Those can hold no NUL, and systems bound their size. */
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
