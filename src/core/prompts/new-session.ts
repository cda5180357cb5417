import { clip, lines, paragraphs, quote } from '../base/text.ts';
import type { Agent, Turn } from '../state/agent.ts';
import { deliveryOf, recipientsOf } from '../state/post.ts';
import type { Run } from '../state/run.ts';
import { taskOfAgent } from '../state/run.ts';
import { messageAttachments } from './attachments.ts';

const MAX_MESSAGES = 20;
const MAX_MESSAGE_CHARS = 2000;

const NEW_SESSION =
  "Your earlier session outgrew the model's context, and this is a new one. Your folder holds the work so far: " +
  '`git status` and `git log` show it. Read large files and long output only in parts.';

const OTHER_PROVIDER =
  'You take over from a session on another provider, which is unavailable. Your folder holds its work so far, if any: ' +
  '`git status` and `git log` show it.';

/** The messages that the agent has read in earlier sessions: all of them, or for a task, those of its present phase. */
function earlierMessages(run: Run, agent: Agent, turn: Turn) {
  const since = taskOfAgent(run, agent)?.since ?? 0;
  return [...run.posts.values()].filter(
    (post) =>
      post.at >= since &&
      recipientsOf(post).includes(agent.id) &&
      deliveryOf(run, post, agent.id) === 'delivered' &&
      !turn.messages.some(({ id }) => id === post.id),
  );
}

/** What a session that replaces a full one, or one on another provider, is told, besides its role and its job. */
export function newSessionBrief(run: Run, agent: Agent, turn: Turn): string | undefined {
  if (!(agent.overflows || agent.movedBecause) || !turn.describesRole) return undefined;
  const messages = earlierMessages(run, agent, turn).slice(-MAX_MESSAGES);
  return paragraphs(
    agent.overflows ? NEW_SESSION : OTHER_PROVIDER,
    messages.length > 0 && 'These are the latest messages that you had been sent. You may have acted on them already:',
    ...messages.map((post) =>
      lines(quote(post.from, clip(post.text, MAX_MESSAGE_CHARS)), messageAttachments(run, post)),
    ),
  );
}
