import { quote } from '../base/text.ts';
import type { Run } from '../state/run.ts';
import { issuePrompt } from './pull-request.ts';

/** The run's request, under the name of whoever wrote it. `words` is the part of the user's text to show. */
export const quoteRequest = (run: Run, words = run.goal): string =>
  run.issue ? issuePrompt(run.issue) : quote('user', words);
