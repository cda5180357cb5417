import type { Command } from '../../core/commands/command.ts';
import { broadcast, directMessages, interrupt } from '../../core/commands/messages.ts';
import { KERNEL_COMMANDS } from '../../core/commands/table.ts';
import { EVERYONE } from '../../core/state/post.ts';
import { messageNodes } from './messages.ts';

/** A workflow's plan is fixed and it has no crew to direct, so it takes only these of the kernel's commands unchanged. */
const UNCHANGED = new Set(
  [
    'approve reject help task_status set_budget pause_run stop_run request_limit_change',
    'pause_task resume_task retry_task reopen_task skip_task cancel_task archive_task restore_task',
    'query_messages withdraw_message edit_message move_message',
  ].flatMap((names) => names.split(' ')),
);

/** The same command with the same fields, decided another way. */
const decidedBy = <Args>(command: Command<Args>, decide: Command<Args>['decide']): Command<Args> => ({
  ...command,
  decide,
});

export const workflowCommands: readonly Command[] = [
  ...KERNEL_COMMANDS.filter(({ name }) => UNCHANGED.has(name)),
  // Messages go to nodes and stages, not to agents.
  ...directMessages.map((command) => decidedBy(command, ({ to, content }, { run }) => messageNodes(run, to, content))),
  decidedBy(interrupt, ({ to, content }, { run }) => messageNodes(run, to, content, true)),
  decidedBy(broadcast, ({ content }, { run }) => messageNodes(run, EVERYONE, content)),
];
