import type { Run } from './run.ts';

/** A message from an agent or the user. Its id is also that of its copy in each inbox. */
export interface Post {
  id: string;
  at: number;
  from: string;
  /** Agents' ids, or `user`. */
  to: string[];
  text: string;
  /** A group's name; `all` for a broadcast. */
  group?: string;
  withdrawn?: boolean;
  /** Who has reacted, by emoji. */
  reactions: Map<string, string[]>;
}

export interface Group {
  name: string;
  members: string[];
  /** Those who were removed, and whom code does not bring back. */
  left: string[];
  /** Agents that are created with one of these roles join. */
  roles: string[];
  /** For a group that code made: it lasts until these have ended. */
  taskIds?: string[];
  archived: boolean;
}

export const EVERYONE = 'all';

export type Delivery = 'queued' | 'delivered' | 'withdrawn' | 'undelivered';

/** It is delivered once a prompt that holds it has been handed to the agent, and not turned away. */
export function deliveryOf(run: Run, post: Post, to: string): Delivery {
  const agent = run.agents.get(to);
  if (post.withdrawn) return 'withdrawn';
  const unsent = [...(agent?.inbox ?? []), ...(agent?.turn?.sent === false ? agent.turn.messages : [])];
  if (!unsent.some(({ id }) => id === post.id)) return 'delivered';
  return agent?.ended ? 'undelivered' : 'queued';
}

export const postsIn = (run: Run, { name }: Group): Post[] =>
  [...run.posts.values()].filter((post) => post.group === name);

/** Work, or a word from the user, makes an agent's talk with others count from the start again. */
export function resetTalkRounds(run: Run, agentId: string | undefined): void {
  for (const { id, calls } of run.agents.values()) {
    if (id === agentId) calls.clear();
    else if (agentId !== undefined) calls.delete(agentId);
  }
}
