import { wordsOf } from '../../core/commands/attaching.ts';
import { type Call, type Command, refuse } from '../../core/commands/command.ts';
import { broadcast, directMessages, interrupt } from '../../core/commands/messages.ts';
import { retryAll, retryRun } from '../../core/commands/retry-run.ts';
import { KERNEL_COMMANDS } from '../../core/commands/table.ts';
import type { Event } from '../../core/events/event.ts';
import type { Run } from '../../core/state/run.ts';
import type { Task } from '../../core/state/task.ts';
import { asksModel } from '../../plans/workflow-schema.ts';
import { redo } from './gates.ts';
import { messageAllNodes, messageNodes } from './messages.ts';
import { refuseWithoutInputs } from './skipping.ts';
import { failedOrCancelled } from './stages.ts';
import { nodeOf } from './state.ts';

/** A workflow's plan is fixed and it has no crew to direct, so it takes only these of the kernel's commands unchanged. */
const UNCHANGED = new Set(
  [
    'approve reject help task_status set_budget pause_run stop_run request_limit_change',
    'skip_task cancel_task preview_cancel archive_task restore_task',
    'query_messages withdraw_message edit_message move_message',
  ].flatMap((names) => names.split(' ')),
);

/** These take instructions for a node. They are refused where the node would not run, or nobody would read the instructions. */
const INSTRUCTING = new Set(['pause_task', 'resume_task', 'retry_task', 'reopen_task']);

/** The same command with the same fields, decided another way. */
const decidedBy = <Args>(command: Command<Args>, decide: Command<Args>['decide']): Command<Args> => ({
  ...command,
  decide,
});

function refuseIfInVain(run: Run, event: Event): void {
  if (event.type !== 'task.retried' && event.type !== 'task.resumed' && event.type !== 'task.instructed') return;
  const node = nodeOf(run, event.taskId);
  if (event.instructions && !asksModel(node.spec)) {
    refuse(`${event.taskId} asks no model, so nobody would read the instructions. Leave them out.`);
  }
  if (event.type === 'task.retried') refuseWithoutInputs(run, [node]);
}

const unlessInVain = (command: Command): Command =>
  decidedBy(command, (args, call) => {
    const outcome = command.decide(args, call);
    for (const event of outcome.events) refuseIfInVain(call.run, event);
    return outcome;
  });

function retryNodes({ instructions: text }: { instructions?: string }, { run, by }: Call) {
  const tasks = failedOrCancelled(run);
  const reads = ({ id }: Task) => asksModel(nodeOf(run, id).spec);
  const outcome = retryAll(tasks, (task) => (text && reads(task) ? { by, text } : undefined));
  if (text && !tasks.some(reads))
    refuse('None of the nodes to retry asks a model, so nobody would read the instructions.');
  return outcome;
}

export const workflowCommands: readonly Command[] = [
  ...KERNEL_COMMANDS.filter(({ name }) => UNCHANGED.has(name)),
  ...KERNEL_COMMANDS.filter(({ name }) => INSTRUCTING.has(name)).map(unlessInVain),
  decidedBy(retryRun, retryNodes),
  redo,
  // Messages go to nodes and stages, not to agents.
  ...directMessages.map((command) =>
    decidedBy(command, (args, call) => messageNodes(call.run, args.to, wordsOf(args, call))),
  ),
  decidedBy(interrupt, (args, call) => messageNodes(call.run, args.to, wordsOf(args, call), true)),
  decidedBy(broadcast, (args, call) => messageAllNodes(call.run, wordsOf(args, call))),
];
