import { withdrawObsoleteQuestions } from '../../core/rules/answers.ts';
import { watchBudget } from '../../core/rules/budget.ts';
import { interruptForDenials } from '../../core/rules/inbox.ts';
import { stopAgentsOfWaitingProviders } from '../../core/rules/outages.ts';
import { handleStall } from '../../core/rules/stall.ts';
import { cancelOverdueTurns } from '../../core/rules/timeouts.ts';
import { startTurn, stopIdleAgent } from '../../core/rules/turns.ts';
import { taskOfAgent } from '../../core/state/run.ts';
import type { Plan } from '../../plans/workflow-schema.ts';
import type { KindDefinition, RequiredProvider } from '../definition.ts';
import { afterWorkflowEvent } from './after-event.ts';
import { providersIn } from './agents.ts';
import { beginFromSource, workflowSettings } from './begin.ts';
import { askCheckpointAgain } from './checkpoints.ts';
import { workflowCommands } from './commands.ts';
import { enforceContracts } from './contract.ts';
import { workflowEffects } from './effects.ts';
import { workflowEvents } from './events.ts';
import { reportUnreadReasons } from './gates.ts';
import { passOnNote } from './messages.ts';
import { narrateWorkflow, resultOf } from './narration.ts';
import { renderNodeTurn } from './prompts.ts';
import { workflowQuestions } from './questions.ts';
import { handleReply, handleToolCall } from './replies.ts';
import { admitNode, endNodeAgents, startNode } from './schedule.ts';
import { nodesThatNeed, reopenDropped } from './skipping.ts';
import { enterStage, finishWorkflow } from './stages.ts';
import { JUDGE, nodeOf, unmetNeedsOf, workflowOf } from './state.ts';

const providersOf = (plan: Plan): RequiredProvider[] =>
  Array.from(providersIn(plan), ([id, nodeId]) => ({
    id,
    because: `The node ${nodeId} asks for the runner cli-${id}.`,
  }));

/**
 * The tasks are the nodes of a staged plan. There is no lead and no repository: the plan decides what starts, an
 * agent's reply is its node's output, and the node's contract decides whether that is accepted.
 */
export const workflowKind: KindDefinition = {
  name: 'workflow',
  title: 'A workflow',
  usesRepository: false,
  agentsUseCommands: false,
  leadSumsUp: false,
  rules: [
    reopenDropped,
    withdrawObsoleteQuestions,
    stopAgentsOfWaitingProviders,
    enforceContracts,
    endNodeAgents,
    enterStage,
    admitNode,
    startNode,
    askCheckpointAgain,
    watchBudget,
    cancelOverdueTurns,
    interruptForDenials,
    startTurn,
    stopIdleAgent,
    handleStall,
    reportUnreadReasons,
    finishWorkflow,
  ],
  commands: workflowCommands,
  leadTools: [],

  accepts: ({ source }) => source?.kind === 'workflow',
  begin: beginFromSource,
  requiredProviders: {
    toStart: ({ source }) => (source?.kind === 'workflow' ? providersOf(source.plan) : []),
    toResume: (run) => providersOf(workflowOf(run).plan),
  },
  adaptSettings: workflowSettings,

  unmetNeeds: (run, task) => unmetNeedsOf(run, task.id),
  // A node that lacks its input is skipped, not blocked.
  tasksBlockedBy: () => [],
  tasksThatNeed: nodesThatNeed,
  // Messages wait for a node's next job, since a prompt outside one would have no result.
  holdsAgent: (run, agent) => agent.job?.kind !== 'review' && taskOfAgent(run, agent)?.phase !== 'working',
  passOnWords: passOnNote,
  onToolCall: handleToolCall,
  onReply: handleReply,

  instructionsFile: (role) => (role === JUDGE ? 'judge' : 'node'),
  renderTurn: renderNodeTurn,
  describeResult: (run, task) => resultOf(nodeOf(run, task.id)),
  narrate: narrateWorkflow,

  events: workflowEvents,
  afterEvent: afterWorkflowEvent,
  questions: workflowQuestions,
  effects: workflowEffects,
};
