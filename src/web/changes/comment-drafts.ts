import { gotNoAnswer } from '../data/api.ts';
import { draftOf, setDraft, useDraft } from '../data/drafts.ts';
import { type Comment, isSame, withoutMark } from './comments.tsx';

/** The unsent comments on the diff of a task, or of the whole run. */
export function useCommentDrafts(runId: string, taskId = '') {
  const key = `comments ${runId} ${taskId}`;
  const comments = useDraft<Comment[]>(key) ?? [];

  /** It reads the draft afresh, since comments may have been added while a dialog was open or a request under way. */
  function update(change: (latest: Comment[]) => Comment[]): void {
    const changed = change(draftOf<Comment[]>(key) ?? []);
    setDraft(key, changed.length > 0 ? changed : undefined);
  }

  const remove = (removed: Comment[]) =>
    update((latest) => latest.filter((comment) => !removed.some((each) => isSame(each, comment))));

  const overwrite = (versions: Comment[]) =>
    update((latest) => latest.map((comment) => versions.find((each) => isSame(each, comment)) ?? comment));

  /** The same words on the same line are kept once. */
  const add = (comment: Comment) =>
    update((latest) => (latest.some((each) => isSame(each, comment)) ? latest : [...latest, comment]));

  /** Each comment is marked until the server answers, since a reload or an outage may come first. */
  async function send<Answer>(request: (comments: Comment[]) => Promise<Answer>): Promise<Answer> {
    overwrite(comments.map((comment) => ({ ...comment, mayHaveArrived: true })));
    try {
      const answer = await request(comments.map(withoutMark));
      remove(comments);
      return answer;
    } catch (error) {
      if (!gotNoAnswer(error)) overwrite(comments);
      throw error;
    }
  }

  return { key, comments, add, remove, send };
}
