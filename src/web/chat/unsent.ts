import type { Attachment } from '../../core/base/attachments.ts';
import { messageOf } from '../../core/base/errors.ts';
import { paragraphs } from '../../core/base/text.ts';
import { attachedTo, setAttached } from '../attachments/draft.ts';
import { gotNoAnswer } from '../data/api.ts';
import { draftOf, setDraft } from '../data/drafts.ts';
import { toast } from '../data/toasts.ts';
import { markUnanswered } from '../data/unanswered.ts';
import type { Channel } from './rows.ts';

const filesKey = (boxKey: string) => `files of ${boxKey}`;

/** The keys of a conversation's drafts: the text in its box, the files there, and an edit of one of its queued messages. */
export function draftKeys(runId: string, { agentId, group }: Channel) {
  const conversation = JSON.stringify([runId, agentId, group]);
  const box = `message ${conversation}`;
  return { box, files: filesKey(box), edit: `edit ${conversation}` };
}

export interface Edit {
  messageId: string;
  text: string;
  /** Its dialog was closed without Save or Cancel. */
  isPutAside?: boolean;
}

interface Outgoing {
  text: string;
  files: Attachment[];
  /** Resolves to a truthy value if the server took the message, and rejects if it refused or gave no answer. */
  send(): Promise<unknown>;
}

/** The messages that have left each box and that the server has not yet taken, by the key of the box's draft. */
const outboxes = new Map<string, Outgoing[]>();

function putBack(key: string): void {
  const unsent = outboxes.get(key)?.splice(0) ?? [];
  outboxes.delete(key);
  if (unsent.length === 0) return;
  setDraft(key, paragraphs(...unsent.map(({ text }) => text), draftOf(key)));
  setAttached(filesKey(key), [...unsent.flatMap(({ files }) => files), ...attachedTo(filesKey(key))]);
}

window.addEventListener('pagehide', () => {
  for (const key of outboxes.keys()) {
    markUnanswered(key);
    putBack(key);
  }
});

/**
 * Sends a box's messages one at a time, so that they arrive in order. If one is not taken, or the page is closed first,
 * it goes back into the box with all that came after it.
 */
export async function sendInOrder(key: string, message: Outgoing): Promise<void> {
  const outbox = outboxes.get(key) ?? [];
  outboxes.set(key, outbox);
  if (outbox.push(message) > 1) return;
  try {
    for (let [next] = outbox; next && (await next.send()); [next] = outbox) outbox.shift();
  } catch (error) {
    toast(messageOf(error), 'bad');
    if (gotNoAnswer(error)) markUnanswered(key);
  }
  putBack(key);
}
