import { LEAD, USER } from '../base/roles.ts';
import { oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { unreadFocusOf } from '../state/attempt.ts';
import type { Post } from '../state/post.ts';
import { hasReachedNobody, recipientsOf } from '../state/post.ts';
import type { Run } from '../state/run.ts';
import { hasLead, tasksOf } from '../state/run.ts';
import type { Task } from '../state/task.ts';
import { isClosed } from '../state/task.ts';
import { tell, warnedUnread } from './inbox.ts';
import { firstEvents } from './rule.ts';

// What somebody says reaches its agent, or its sender is told that it did not. These rules do the telling.

/** The user's message goes on to the lead, unless the lead has it already. An agent is told that its own was not read. */
function handleMissed(run: Run, agent: Agent, post: Post): Event[] {
  const missed = { type: 'message.missed', id: post.id, agentId: agent.id } as const;
  if (post.from === USER && !hasLead(run))
    return [
      missed,
      warnedUnread(`${agent.id} ended before it read your message ${post.id}: ${oneLine(post.text, 300)}`, {
        messageId: post.id,
      }),
    ];
  if (post.from === USER) return [recipientsOf(post).includes(LEAD) ? missed : { ...missed, passedTo: LEAD }];
  return [missed, tell(post.from, `${agent.id} ended before it read your message ${post.id}.`, 'never')];
}

/** Deals with the direct messages that are left in the inbox of an agent that has ended. */
export const passOnMissedMessages = (run: Run): Event[] =>
  firstEvents(run.agents.values(), (agent) => {
    // A turn that is still ending may hand earlier messages back.
    const message = agent.ended && !agent.turn && agent.inbox.find(({ id, via }) => !via && run.posts.has(id));
    const post = message && run.posts.get(message.id);
    return post ? handleMissed(run, agent, post) : [];
  });

/** Tells the senders of a task's unread instructions. `what` says what happened before an agent could read them. */
export function instructionsMissed({ id: taskId, unread }: Task, what = 'ended before its author'): Event[] {
  if (unread.length === 0) return [];
  const notices = unread.map(({ by, text }) => {
    const notice = `${taskId} ${what} read your instructions: ${oneLine(text, 300)}`;
    return by === USER ? warnedUnread(notice, { missed: { taskId, text } }) : tell(by, notice, 'never');
  });
  return [{ type: 'instructions.missed', taskId }, ...notices];
}

/** Tells the user of what they asked a task's reviewers to look at, if none of those has read it. */
function focusMissed(task: Task): Event[] {
  const focus = unreadFocusOf(task);
  if (focus?.by !== USER) return [];
  const notice = `${task.id} ended before a reviewer read your instructions: ${oneLine(focus.text, 300)}`;
  return [{ type: 'focus.missed', taskId: task.id }, warnedUnread(notice)];
}

const wordsMissed = (task: Task): Event[] => [...instructionsMissed(task), ...focusMissed(task)];

/** Reports the instructions that are left unread on a task that has ended. */
export const reportMissedInstructions = (run: Run): Event[] => tasksOf(run).filter(isClosed).flatMap(wordsMissed);

/**
 * Reports, as the run ends, all instructions that are still unread and the user's messages that reached nobody. Such a
 * message is reported once, and still goes out if the run goes on and its agent gets a prompt.
 */
export function reportAllUndelivered(run: Run): Event[] {
  const reachedNobody = (post: Post) => post.from === USER && !post.isReportedUnread && hasReachedNobody(run, post);
  return [
    ...tasksOf(run).flatMap(wordsMissed),
    ...[...run.posts.values()].filter(reachedNobody).map(({ id, text }) =>
      warnedUnread(`The run ended before any agent read your message ${id}: ${oneLine(text, 300)}`, {
        messageId: id,
      }),
    ),
  ];
}
