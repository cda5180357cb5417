import { dirOf } from './project.ts';
import type { Settings } from './settings.ts';
import type { Run } from './state.ts';
import type { Task } from './tasks/task.ts';
import { clip } from './text.ts';

export type HookName = keyof Settings['hooks'];
type Facts = Record<string, string | number | undefined>;

export interface DueHook {
  /** The number of the event that set it off. */
  id: number;
  name: HookName;
  /** What its folder holds. */
  commit: string;
  env: Record<string, string>;
}

export const taskFactsOf = (task: Task): Facts => ({
  TASK_ID: task.id,
  TASK_TITLE: task.title,
  TASK_BRANCH: task.branch,
  ATTEMPT: task.attempt,
  AGENT_ID: task.agentId,
  SUMMARY: task.summary,
});

/** Facts reach a hook only as variables. Those can hold no NUL, and systems bound their size. */
export function hookEnv(run: Run, name: HookName, facts: Facts): Record<string, string> {
  const all: Facts = { HOOK: name, RUN_ID: run.id, PROJECT: dirOf(run.project), BRANCH: run.branch, ...facts };
  return Object.fromEntries(
    Object.entries(all).map(([key, value = '']) => [
      `FLIGHTDECK_${key}`,
      clip(String(value).replaceAll('\0', ''), 8000),
    ]),
  );
}

export function queueHook(run: Run, name: HookName, id: number, commit: string, facts: Facts = {}): void {
  if (run.settings.hooks[name].length === 0) return;
  run.hooks.push({ id, name, commit, env: hookEnv(run, name, { COMMIT: commit, ...facts }) });
}
