import { workerRoles } from '../../core/base/roles.ts';
import { paragraphs } from '../../core/base/text.ts';
import { KERNEL_COMMANDS } from '../../core/commands/table.ts';
import { quoteRequest } from '../../core/prompts/request.ts';
import { checksLine, setupNote } from '../../core/prompts/tasks.ts';
import { renderCrewTurn } from '../../core/prompts/turn.ts';
import { AGENT_RULES, TASK_RULES } from '../../core/rules/advance.ts';
import { beginRun } from '../../core/rules/lifecycle.ts';
import type { Agent } from '../../core/state/agent.ts';
import type { Run } from '../../core/state/run.ts';
import { parallelTasks } from '../../core/state/run.ts';
import type { KindDefinition } from '../definition.ts';
import { startWithLead } from '../definition.ts';

function leadBriefing(run: Run, { job }: Agent, files: string | undefined): string {
  const roles = workerRoles(run.roster.roles).map((role) => `${role.id} (${role.description ?? role.name})`);
  return paragraphs(
    `Roles: ${roles.join('; ')}.`,
    `Up to ${parallelTasks(run)} tasks run at once. ${checksLine(run)}`,
    job && setupNote(job),
    `# The job\n\n${quoteRequest(run)}`,
    files,
    run.tasks.size === 0 && 'Read what you need, then call `declare_tasks`.',
  );
}

/** A lead turns the user's task into a graph of tasks, and the reviewers' verdicts decide on each. */
export const crewKind: KindDefinition = {
  name: 'crew',
  title: "A lead's run",
  usesRepository: true,
  agentsUseCommands: true,
  leadSumsUp: true,
  rules: [...TASK_RULES, ...AGENT_RULES],
  commands: KERNEL_COMMANDS,
  leadTools: ['declare_tasks', 'add_task', 'retry_task', 'skip_task', 'cancel_task', 'task_status', 'decision', 'help'],
  accepts: ({ task }) => task !== undefined,
  begin: (opening, request, found) =>
    beginRun(startWithLead(opening, request.task ?? '', request), found, { kind: 'crew' }),
  renderTurn: (run, agent, turn, background) => renderCrewTurn(run, agent, turn, background, { leadBriefing }),
};
