import { agentCommands } from './agents.ts';
import { answerCommands } from './answers.ts';
import { pickCandidate } from './candidates.ts';
import { capabilityCommands } from './capabilities.ts';
import type { Command } from './command.ts';
import { controlCommands } from './control.ts';
import { delegationCommands } from './delegation.ts';
import { previewCancel } from './dropping.ts';
import { editingCommands } from './editing.ts';
import { fileCommands } from './files.ts';
import { groupCommands } from './groups.ts';
import { knowledgeCommands } from './knowledge.ts';
import { messageCommands } from './messages.ts';
import { peopleCommands } from './people.ts';
import { planningCommands } from './planning.ts';
import { retryRun } from './retry-run.ts';
import { reviewCommands } from './review.ts';
import { steeringCommands } from './steering.ts';
import { takeoverCommands } from './takeover.ts';
import { templateCommands } from './templates.ts';
import { timerCommands } from './timers.ts';
import { help } from './tools.ts';
import { workCommands } from './work.ts';

/** The commands that the kernel defines. Each kind of run says which of them it takes, and may add its own. */
export const KERNEL_COMMANDS: readonly Command[] = [
  ...planningCommands,
  ...editingCommands,
  ...workCommands,
  ...steeringCommands,
  ...takeoverCommands,
  previewCancel,
  retryRun,
  ...reviewCommands,
  pickCandidate,
  ...peopleCommands,
  ...templateCommands,
  ...delegationCommands,
  ...agentCommands,
  ...capabilityCommands,
  ...messageCommands,
  ...groupCommands,
  ...fileCommands,
  ...timerCommands,
  ...knowledgeCommands,
  ...controlCommands,
  ...answerCommands,
  help,
];
