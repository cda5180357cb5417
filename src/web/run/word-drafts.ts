import type { QuestionReport } from '../../views/questions.ts';

// The keys of the drafts that hold what the user typed into a dialog about a question or a task.

export const wordDraftPrefix = (runId: string) => `${runId} words `;

const topicKey = (runId: string, topic: string) => `${wordDraftPrefix(runId)}answer ${topic}`;

const decisionTopic = (id: string) => `decision ${id}`;

/** What a question is about. Unlike its id, this is the same when it is withdrawn and asked again. */
function topicOf({ id, kind, taskId, stageId, request, summary }: QuestionReport): string {
  // A run has one of these at a time, and its text changes while it is open.
  if (kind === 'plan' || kind === 'budget' || kind === 'stall') return kind;
  if (kind === 'decision') return decisionTopic(id);
  return `${kind} ${taskId ?? stageId ?? (request ? `${request.intro} ${request.text}` : summary)}`;
}

/** The key of a note or reason for a question. */
export const answerDraftKey = (question: QuestionReport & { runId: string }) =>
  topicKey(question.runId, topicOf(question));

/** The same key for a decision, which can be answered even if it is no question. */
export const decisionDraftKey = (runId: string, id: string) => topicKey(runId, decisionTopic(id));

/** The key of the instructions that go with a command on a task. */
export const actionDraftKey = (runId: string, command: string, taskId = '') =>
  `${wordDraftPrefix(runId)}${command} ${taskId}`;
