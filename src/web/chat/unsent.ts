import { paragraphs } from '../../core/base/text.ts';
import { draftOf, setDraft } from '../data/drafts.ts';
import type { Channel } from './rows.ts';

/** The keys of a conversation's drafts: the text in its box, and an edit of one of its queued messages. */
export function draftKeys(runId: string, { agentId, group }: Channel) {
  const conversation = JSON.stringify([runId, agentId, group]);
  return { box: `message ${conversation}`, edit: `edit ${conversation}` };
}

export interface Edit {
  messageId: string;
  text: string;
}

interface Outgoing {
  text: string;
  /** Resolves to a truthy value if the server took the message. */
  send(): Promise<unknown>;
}

/** The messages that have left each box and that the server has not yet taken, by the key of the box's draft. */
const outboxes = new Map<string, Outgoing[]>();

function putBack(key: string): void {
  const texts = outboxes
    .get(key)
    ?.splice(0)
    .map(({ text }) => text);
  outboxes.delete(key);
  if (texts?.length) setDraft(key, paragraphs(...texts, draftOf(key)));
}

window.addEventListener('pagehide', () => {
  for (const key of outboxes.keys()) putBack(key);
});

/**
 * Sends a box's messages one at a time, so that they arrive in order. If one is not taken, or the page is closed first,
 * it goes back into the box with all that came after it.
 */
export async function sendInOrder(key: string, message: Outgoing): Promise<void> {
  const outbox = outboxes.get(key) ?? [];
  outboxes.set(key, outbox);
  if (outbox.push(message) > 1) return;
  for (let [next] = outbox; next && (await next.send()); [next] = outbox) outbox.shift();
  putBack(key);
}
