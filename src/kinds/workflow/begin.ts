import { USER } from '../../core/base/roles.ts';
import { type Settings, settingsSchema } from '../../core/base/settings.ts';
import type { Event } from '../../core/events/event.ts';
import type { Start } from '../../core/rules/lifecycle.ts';
import { tasksIn } from '../../plans/workflow-schema.ts';
import { type WorkflowDefinition, WRITER } from './state.ts';

/** A workflow has no worktrees, so it has no set-up, checks or hooks either. */
export const workflowSettings = (settings: Settings): Settings =>
  settingsSchema.parse({ ...settings, workspace: { setup: '' }, checks: [], hooks: {} });

export function beginWorkflow(
  start: Omit<Start, 'goal' | 'base' | 'background'>,
  charter: WorkflowDefinition,
): Event[] {
  const { plan } = charter;
  const declared = tasksIn(plan).map(
    (task): Event => ({ type: 'task.declared', task: { ...task, role: WRITER, by: USER, files: [], priority: 0 } }),
  );
  const settings = workflowSettings(start.settings);
  return [
    { type: 'run.created', ...start, settings, kind: 'workflow', goal: plan.name, branch: '', base: '' },
    // With no lead to nudge, a stall goes to the user.
    { type: 'heartbeat.set', on: false },
    ...declared,
    { type: 'workflow.opened', ...charter },
  ];
}
