import type { Attachment } from '../base/attachments.ts';
import type { Run } from './run.ts';
import { isFinished } from './run.ts';

/** A message from an agent or the user. Its id is also that of its copy in each inbox. */
export interface Post {
  id: string;
  at: number;
  from: string;
  /** Agents' ids, or `user`. */
  to: string[];
  text: string;
  attachments?: Attachment[];
  /** A group's name; `all` for a broadcast. */
  group?: string;
  withdrawn?: boolean;
  /** The recipients that ended before they read it, each with the agent that it was passed on to, if any. */
  missedBy?: { agentId: string; passedTo?: string }[];
  /** The user has been warned that no agent has read it. */
  isReportedUnread?: true;
  /** Who has reacted, by emoji. */
  reactions: Map<string, string[]>;
}

export interface Group {
  name: string;
  members: string[];
  /** Members that were removed. They are not added again automatically. */
  left: string[];
  /** Agents that are created with one of these roles join. */
  roles: string[];
  /** Only set for an automatic group, which is archived once these tasks have ended. */
  taskIds?: string[];
  archived: boolean;
}

export const EVERYONE = 'all';

export type Delivery = 'queued' | 'delivered' | 'withdrawn' | 'undelivered';

/** A post counts as delivered once a prompt that holds it has been sent to the agent and not refused. */
export function deliveryOf(run: Run, post: Post, to: string): Delivery {
  const agent = run.agents.get(to);
  if (post.withdrawn) return 'withdrawn';
  if (post.missedBy?.some(({ agentId }) => agentId === to)) return 'undelivered';
  const unsent = [...(agent?.inbox ?? []), ...(agent?.turn?.sent === false ? agent.turn.messages : [])];
  if (!unsent.some(({ id }) => id === post.id)) return 'delivered';
  return agent?.ended || isFinished(run) ? 'undelivered' : 'queued';
}

/** Those that a post was sent to, and those that it has been passed on to. */
export const recipientsOf = ({ to, missedBy = [] }: Post): string[] => [
  ...new Set([...to, ...missedBy.flatMap(({ passedTo }) => passedTo ?? [])]),
];

/** True while the post is in the inbox of all that can still read it. Only then can it be changed or withdrawn. */
export function waitsForAll(run: Run, post: Post): boolean {
  const left = recipientsOf(post).filter((name) => !post.missedBy?.some(({ agentId }) => agentId === name));
  const waitsFor = (name: string) => run.agents.get(name)?.inbox.some(({ id }) => id === post.id) ?? true;
  return left.length > 0 && left.every(waitsFor);
}

export const hasReachedNobody = (run: Run, post: Post): boolean =>
  !post.withdrawn && recipientsOf(post).every((to) => deliveryOf(run, post, to) !== 'delivered');

export const postsIn = (run: Run, { name }: Group): Post[] =>
  [...run.posts.values()].filter((post) => post.group === name);

/**
 * Resets the count of an agent's exchanges with others. It is called when the agent does work or hears from the user.
 */
export function resetExchanges(run: Run, agentId: string | undefined): void {
  for (const { id, exchanges } of run.agents.values()) {
    if (id === agentId) exchanges.clear();
    else if (agentId !== undefined) exchanges.delete(agentId);
  }
}
