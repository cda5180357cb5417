import { quote } from '../base/text.ts';
import type { Run } from '../state/run.ts';
import { excerptOf, issueText, quoteOrAttach, requestText } from './attachments.ts';
import { issuePrompt } from './pull-request.ts';

/** The run's request, under the name of whoever wrote it. */
export const quoteRequest = (run: Run): string => (run.issue ? issuePrompt(run.issue) : quote('user', run.goal));

/** The same, with what is very long given as a file. */
export function quoteOrAttachRequest(run: Run): string {
  if (!run.issue) return quoteOrAttach(run, requestText(run));
  return issuePrompt(run.issue, {
    issue: excerptOf(run, issueText(run), 'the issue on the forge'),
    userWords: excerptOf(run, requestText(run), 'user'),
  });
}
