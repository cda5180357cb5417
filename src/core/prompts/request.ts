import { quote } from '../base/text.ts';
import type { Run } from '../state/run.ts';
import { issuePrompt } from './pull-request.ts';

/** The run's request, under the name of whoever wrote it. */
export const quoteRequest = (run: Run): string => (run.issue ? issuePrompt(run.issue) : quote('user', run.goal));
