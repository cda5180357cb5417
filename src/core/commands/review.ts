import { z } from 'zod';
import { fromProject } from '../base/project.ts';
import { DEVELOPER } from '../base/roles.ts';
import { lines, oneLine, paragraphs } from '../base/text.ts';
import { instruct } from '../rules/instructions.ts';
import { isLanding } from '../state/queue.ts';
import type { Run } from '../state/run.ts';
import { freeTaskId } from '../state/run.ts';
import type { Statement } from '../state/submission.ts';
import { isTaken } from '../state/takeover.ts';
import type { Task } from '../state/task.ts';
import { isClosed } from '../state/task.ts';
import type { Done } from './command.ts';
import { command, done, findTask, idField, line, prose, refuse } from './command.ts';
import { declareTasks } from './planning.ts';

const comment = z.strictObject({
  path: line,
  line: z.int().min(1),
  removed: z.boolean().optional().describe('The change takes this line away, and `line` is the number that it had'),
  code: z.string().max(2000).optional(),
  text: prose.trim().min(1),
});

function whoGetsComments(task: Task): string {
  if (isTaken(task)) return `You have taken ${task.id} over. An agent gets the comments if you hand it back.`;
  if (task.paused) return `${task.id} is paused. Its author gets the comments when it is resumed.`;
  return `${task.id} goes back to its author.`;
}

function commentOn(run: Run, task: Task, instructions: Statement): Done {
  const { id: taskId } = task;
  if (isClosed(task)) return done(`${taskId} is tried again.`, { type: 'task.retried', taskId, instructions });
  return done(whoGetsComments(task), ...instruct(run, task, instructions));
}

export const reviewCommands = [
  command({
    name: 'request_changes',
    description:
      "Sends comments on lines back to a task's author as a new attempt. For landed work they become a follow-up task.",
    who: 'user',
    addsWork: true,
    fields: { taskId: idField.optional(), comments: z.array(comment).min(1).max(200) },
    decide({ taskId, comments }, call) {
      const { run, by } = call;
      const task = taskId === undefined ? undefined : findTask(run, taskId);
      const text = paragraphs(
        ...comments.map(({ path, line, removed, code, text }) =>
          lines(`${path}, ${removed ? 'removed ' : ''}line ${line}${code ? `: ${code.trim()}` : ''}`, text),
        ),
      );
      if (task?.candidate && isClosed(task))
        refuse(`${task.id} is a candidate that has ended. Comment on ${task.candidate.of}.`);
      if (task?.starts === 0) refuse(`${task.id} has no work yet.`);
      if (task && task.phase !== 'done' && !isLanding(run.queue, task.id)) return commentOn(run, task, { by, text });
      const id = freeTaskId(run, `${task?.id.slice(0, 80) ?? 'review'}-follow-up`);
      const { events } = declareTasks(call, [
        {
          taskId: id,
          role: task?.role ?? DEVELOPER,
          title: oneLine(comments[0]?.text ?? id, 72),
          description: paragraphs('Act on these comments on work that has landed.', text),
          dependsOn: task && [task.id],
          files: [...new Set(comments.map(({ path }) => fromProject(run.project, path)))],
        },
      ]);
      return { text: `The comments are the follow-up task ${id}.`, events };
    },
  }),

  ...[true, false].map((archived) =>
    command({
      name: archived ? 'archive_task' : 'restore_task',
      description: archived ? 'Takes a task that has ended off the board.' : 'Puts an archived task back on the board.',
      who: 'user',
      fields: { taskId: idField },
      decide({ taskId }, { run }) {
        const task = findTask(run, taskId);
        if (!isClosed(task)) refuse(`${taskId} has not ended.`);
        if (task.archived === archived) refuse(`${taskId} is ${archived ? 'archived already' : 'not archived'}.`);
        return done(`${taskId} is ${archived ? 'archived' : 'restored'}.`, { type: 'task.archived', taskId, archived });
      },
    }),
  ),
];
