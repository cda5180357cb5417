import { lines, paragraphs } from '../core/base/text.ts';
import { explainFindings } from '../core/prompts/evidence.ts';
import { reasonForReturn } from '../core/rules/takeover.ts';
import type { Feedback, Statement } from '../core/state/submission.ts';
import type { Task } from '../core/state/task.ts';

const attributed = ({ by, text }: Statement) => `${by}: ${text}`;

function evidenceOf(feedback: Feedback | undefined): string | undefined {
  if (!feedback) return undefined;
  if ('notes' in feedback)
    return paragraphs(...[...('text' in feedback ? [feedback] : []), ...feedback.notes].map(attributed));
  if ('findings' in feedback) return explainFindings(feedback.findings);
  const failure = 'failure' in feedback ? feedback.failure : undefined;
  return failure && lines(failure.excerpt.trimEnd(), failure.log && `The whole output is in ${failure.log}`);
}

/** What the user must read before they submit a task: why it came back, and the instructions that nobody has read. */
export function takeoverDetails(task: Task): string {
  const feedback = reasonForReturn(task);
  const isShownAlready = ({ text }: Statement) => feedback?.kind === 'directed' && feedback.text === text;
  const unread = task.unread.filter((each) => !isShownAlready(each));
  return paragraphs(evidenceOf(feedback), ...unread.map((each) => `Instructions from ${attributed(each)}`));
}
