import { USER } from '../../core/base/roles.ts';
import { type Settings, settingsSchema } from '../../core/base/settings.ts';
import type { Event } from '../../core/events/event.ts';
import { warned } from '../../core/rules/inbox.ts';
import { tasksIn } from '../../plans/workflow-schema.ts';
import type { Opening, RunRequest } from '../definition.ts';
import { type WorkflowDefinition, WRITER } from './state.ts';

/** A workflow has no worktrees, so it has no set-up, checks or hooks either. */
export const workflowSettings = (settings: Settings): Settings =>
  settingsSchema.parse({ ...settings, workspace: { setup: '' }, checks: [], hooks: {} });

export function beginWorkflow(start: Omit<Opening, 'base'>, definition: WorkflowDefinition): Event[] {
  const { plan } = definition;
  const declared = tasksIn(plan).map(
    (task): Event => ({ type: 'task.declared', task: { ...task, role: WRITER, by: USER, files: [], priority: 0 } }),
  );
  const settings = workflowSettings(start.settings);
  return [
    { type: 'run.created', ...start, settings, kind: 'workflow', goal: plan.name, branch: '', base: '' },
    // With no lead to nudge, a stall goes to the user.
    { type: 'heartbeat.set', on: false },
    ...declared,
    { type: 'workflow.opened', ...definition },
  ];
}

export function beginFromSource(opening: Opening, { source, namesRoles, context }: RunRequest): Event[] {
  if (source?.kind !== 'workflow') throw new Error('A workflow starts from a plan.');
  const { file, fileName, plan, hash, warnings } = source;
  const events = beginWorkflow(opening, { plan, hash, file, root: opening.project.root });
  events.push(...warnings.map((warning) => warned(`${fileName}: ${warning}`)));
  if (Object.values(opening.settings.hooks).some((commands) => commands.length > 0)) {
    events.push(warned('A workflow has no worktree, so the configured hooks do not run.'));
  }
  if (namesRoles || context) {
    events.push(warned('Roles and context files are not used: the plan names each model and file.'));
  }
  return events;
}
