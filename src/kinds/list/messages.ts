import { LEAD, USER } from '../../core/base/roles.ts';
import { listed, oneLine } from '../../core/base/text.ts';
import { type Words, wordsOf } from '../../core/commands/attaching.ts';
import { type Call, type Command, type Done, done, refuse } from '../../core/commands/command.ts';
import { directMessages, interrupt } from '../../core/commands/messages.ts';
import { post } from '../../core/commands/posting.ts';
import type { Event } from '../../core/events/event.ts';
import { cancelTurn, warnedUnread } from '../../core/rules/inbox.ts';
import { candidatesOf } from '../../core/state/candidates.ts';
import { statuses } from '../../core/state/graph.ts';
import { livingAgents, type Run } from '../../core/state/run.ts';
import { isClosed, type Task } from '../../core/state/task.ts';

// This kind of run has no lead. What the user says to the lead goes to the authors, and what an agent says, to the user.

/** Gives the user's words to the authors of the tasks under way, or else to the tasks that start next. */
function tellAuthors(run: Run, words: Words, urgent?: boolean): Done | undefined {
  const left = statuses(run).filter(([task, status]) => !isClosed(task) && status !== 'blocked');
  const authorsOf = (tasks: Task[]) =>
    livingAgents(run).filter(({ id }) => tasks.some((task) => task.agentId === id && task.starts > 0));
  const tasks = left.map(([task]) => task);
  const candidates = tasks.flatMap((task) => candidatesOf(run, task)).filter((candidate) => !isClosed(candidate));
  // Instructions also reach the candidates that have not started, so they are used where they can be.
  const needsMessage = authorsOf(tasks).length > 0 || words.attachments !== undefined;
  const authors = needsMessage ? authorsOf([...tasks, ...candidates]) : [];
  if (authors.length > 0) {
    const to = authors.map(({ id }) => id);
    const reply = `This run has no lead, so it is queued for ${listed(to)}. Later tasks are not told.`;
    const posted: Event = { type: 'message.posted', from: USER, to, wakes: to, ...words, urgent };
    return done(
      `${reply} The message's id is m${run.counters.messages + 1}.`,
      posted,
      ...(urgent ? authors.flatMap(cancelTurn) : []),
    );
  }
  const unblocked = left.filter(([task]) => run.kind.unmetNeeds?.(run, task).length === 0);
  const next = (unblocked.length > 0 ? unblocked : left.slice(0, 1)).map(([{ id }]) => id);
  if (next.length === 0) return undefined;
  const { text, attachments } = words;
  if (attachments) refuse('This run has no lead, and no task is under way. Send the files once one has started.');
  return done(
    `This run has no lead, and no task is under way, so it joins the instructions of ${listed(next)}.`,
    ...next.map((taskId): Event => ({ type: 'task.instructed', taskId, instructions: { by: USER, text } })),
  );
}

/** Delivers the note of an answer that a lead would have been given. */
export const passOnToAuthors = (run: Run, text: string): Event[] =>
  tellAuthors(run, { text })?.events ?? [
    warnedUnread(`No task is left, so your note reached nobody: ${oneLine(text, 300)}`),
  ];

function sendInPlaceOfLead(call: Call, words: Words, urgent?: boolean): Done {
  if (call.agent)
    return post(call, { to: [USER], wakes: [], ...words }, 'This run has no lead. The user can read it now.');
  return (
    tellAuthors(call.run, words, urgent) ??
    refuse('This run has no lead, and no task is left to run. Retry or add a task, with this as its instructions.')
  );
}

/** The command as it works in a run with no lead. Only those that send a message to one agent differ. */
export function withoutLead(command: Command): Command {
  const sending = [...directMessages, interrupt].find(({ name }) => name === command.name);
  if (!sending) return command;
  const changed: typeof sending = {
    ...sending,
    decide: (args, call) =>
      args.to.replace(/^@/, '').toLowerCase() === LEAD
        ? sendInPlaceOfLead(call, wordsOf(args, call), sending === interrupt || undefined)
        : sending.decide(args, call),
  };
  return changed;
}
