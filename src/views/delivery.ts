import { listed } from '../core/base/text.ts';
import type { Delivery, Post } from '../core/state/post.ts';
import { deliveryOf, hasReachedNobody, recipientsOf } from '../core/state/post.ts';
import type { Run } from '../core/state/run.ts';
import type { History } from './history.ts';

const DELIVERY_WORDS: Record<Delivery, string> = {
  delivered: 'delivered',
  queued: 'queued',
  undelivered: 'not delivered',
  withdrawn: 'withdrawn',
};

/** Says what became of a message. Its recipients are named only if it did not fare the same with all of them. */
export function describeDelivery(run: Run, post: Post): string {
  const recipients = recipientsOf(post);
  const states = [...new Set(recipients.map((id) => deliveryOf(run, post, id)))];
  const [only = 'undelivered'] = states;
  if (states.length <= 1) return DELIVERY_WORDS[only];
  const namesIn = (state: Delivery) => listed(recipients.filter((id) => deliveryOf(run, post, id) === state));
  return states
    .map((state) => `${DELIVERY_WORDS[state]} ${state === 'queued' ? 'for' : 'to'} ${namesIn(state)}`)
    .join('; ');
}

/** The warnings about the user's words that still hold. The words may go out after all when their run goes on. */
export const stillUnread = (run: Run, { unread }: History): History['unread'] =>
  unread.filter(({ messageId = '', readAt }) => {
    const post = run.posts.get(messageId);
    return post ? hasReachedNobody(run, post) : readAt === undefined;
  });
