import { LEAD } from '../../core/base/roles.ts';
import { oneLine } from '../../core/base/text.ts';
import { refuse } from '../../core/commands/command.ts';
import { forceReady } from '../../core/commands/steering.ts';
import { KERNEL_COMMANDS } from '../../core/commands/table.ts';
import type { Entry } from '../../core/events/event.ts';
import { AGENT_RULES, TASK_RULES } from '../../core/rules/advance.ts';
import { hasOpenQuestion } from '../../core/state/approval.ts';
import type { Run } from '../../core/state/run.ts';
import type { KindDefinition } from '../definition.ts';
import { beginFromRequest } from './begin.ts';
import { direct } from './direct.ts';
import { afterPrdEvent, prdEvents } from './events.ts';
import { askPlanner, watchRounds, withdrawStaleReviews } from './planner.ts';
import { prdLongTexts, renderPrdTurn } from './prompts.ts';
import { prdQuestions } from './questions.ts';
import { executorModel, storiesBlockedBy, storyNeeds, storyReviewers } from './state.ts';

/** The planner follows the PRD's dependencies. Only the user may set them aside. */
const forceReadyByUser: typeof forceReady = {
  ...forceReady,
  decide(args, call) {
    if (call.agent) refuse("Only the user may set aside a PRD's dependencies. Use direct.");
    return forceReady.decide(args, call);
  },
};

function narrate(run: Run, entry: Entry): string | undefined {
  if (entry.type === 'directive.given') {
    const { by, action, taskId, reason } = entry.directive;
    return `The ${by === LEAD ? 'planner' : by} directs ${[action, taskId].filter(Boolean).join(' ')}: ${oneLine(reason, 300)}`;
  }
  if (entry.type === 'review.submitted' && entry.review.verdict === 'request_changes') {
    return `${entry.review.by} asks for changes to ${entry.taskId}: ${oneLine(entry.review.feedback, 300)}`;
  }
  if (entry.type === 'turn.started' && entry.agentId === LEAD) {
    return `The planner is ${run.tasks.size === 0 ? 'writing the PRD' : 'deciding'}`;
  }
  return undefined;
}

/** The tasks are the stories of a PRD. The lead is a planner, who reads the reviews and decides on each story. */
export const prdKind: KindDefinition = {
  name: 'prd',
  title: 'A PRD run',
  usesRepository: true,
  agentsUseCommands: true,
  leadSumsUp: false,
  usesRoleSettings: true,
  rules: [withdrawStaleReviews, ...TASK_RULES, watchRounds, ...AGENT_RULES],
  commands: [direct, ...KERNEL_COMMANDS.map((command) => (command === forceReady ? forceReadyByUser : command))],
  leadTools: ['direct', 'declare_tasks', 'task_status', 'decision', 'help'],

  accepts: ({ source, namesRoles = false }) => (source ? source.kind === 'prd' : namesRoles),
  begin: beginFromRequest,
  extraChecks: (run) => run.prd?.gates ?? [],

  unmetNeeds: storyNeeds,
  tasksBlockedBy: storiesBlockedBy,
  holdsTasks: (run) => run.prd?.opening === true,
  holdsAgent: (run, agent) => agent.id === LEAD && hasOpenQuestion(run, 'rounds'),
  modelFor: executorModel,
  reviewersFor: storyReviewers,
  onReviewed: askPlanner,
  // The planner can decide without that verdict, so no person is asked.
  onNoVerdict: (_run, task, { agentId: by, reviewerSpec: role, reason: feedback }) => [
    { type: 'review.submitted', taskId: task.id, role, review: { verdict: 'none', feedback, criteria: [], by } },
  ],

  instructionsFile: (role) => (role === LEAD ? 'planner' : undefined),
  renderTurn: renderPrdTurn,
  longTexts: prdLongTexts,
  narrate,

  events: prdEvents,
  afterEvent: afterPrdEvent,
  questions: prdQuestions,
};
