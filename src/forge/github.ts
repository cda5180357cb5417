import { z } from 'zod';
import { lines } from '../core/base/text.ts';
import { type Comment, type Forge, type Job, type Pull, segments, unless } from './forge.ts';
import { resolvedThreads, setDraft } from './github-graphql.ts';
import {
  author,
  issueSchema,
  pullSchema,
  repoPath,
  repositorySchema,
  toIssue,
  toPull,
  toRepository,
} from './github-shapes.ts';
import { type Http, link, text } from './http.ts';

const PAGE = { per_page: 100 };

const commentSchema = z.object({
  id: z.number(),
  html_url: link,
  body: text,
  user: author,
  author_association: text,
});
const reviewSchema = commentSchema.extend({ state: z.string() });
const lineCommentSchema = commentSchema.extend({
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  in_reply_to_id: z.number().nullish(),
  pull_request_review_id: z.number().nullish(),
});
const checkRunSchema = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: text,
  app: z.object({ slug: text }).nullish(),
  output: z.object({ title: text, summary: text, text }),
});
const statusSchema = z.object({ context: z.string(), state: z.string(), description: text, target_url: text });

const toComment = (kind: string, comment: z.infer<typeof commentSchema>): Comment => ({
  key: `${kind}-${comment.id}`,
  url: comment.html_url,
  author: comment.user,
  text: comment.body,
  vouched: comment.author_association === 'OWNER',
});

function toLineComment(comment: z.infer<typeof lineCommentSchema>, resolved: string[] = []): Comment {
  const thread = String(comment.in_reply_to_id ?? comment.id);
  const place = [comment.path, comment.line ?? comment.original_line].filter(Boolean).join(':');
  return { ...toComment('line', comment), place, thread, takesReplies: true, resolved: resolved.includes(thread) };
}

/** A job that was cancelled, or waits for somebody's action, is nothing that the crew could mend. */
function statusOf(result: string): Job['status'] {
  if (['failure', 'error', 'timed_out'].includes(result)) return 'red';
  return ['success', 'neutral', 'skipped'].includes(result) ? 'green' : 'pending';
}

/** GitHub and GitHub Enterprise Server. */
export function github(http: Http): Forge {
  const pullPath = (path: string, number: number) => `${repoPath(path)}/pulls/${number}`;

  async function issueComments(path: string, number: number): Promise<Comment[]> {
    const comments = await http.list(z.array(commentSchema), `${repoPath(path)}/issues/${number}/comments`, PAGE);
    return comments.map((comment) => toComment('comment', comment));
  }

  function checkRunJob(path: string, { id, name, conclusion, app, output }: z.infer<typeof checkRunSchema>): Job {
    // The check run of an Actions job has that job's id.
    const actionsLog = () => http.tail(`${repoPath(path)}/actions/jobs/${id}/logs`);
    const log = async () =>
      (app?.slug === 'github-actions' && (await actionsLog().catch(unless('missing', 'forbidden', 'refused')))) ||
      lines(output.title, output.summary, output.text);
    return { name, status: statusOf(conclusion), log };
  }

  return {
    user: async () => (await http.get(z.object({ login: z.string() }), '/user')).login,

    repository: async (path) => toRepository(await http.get(repositorySchema, repoPath(path))),

    async branchTip(path, branch) {
      const schema = z.object({ commit: z.object({ sha: z.string() }) });
      const found = await http.get(schema, repoPath(path) + segments`/branches/${branch}`).catch(unless('missing'));
      return found?.commit.sha;
    },

    // GitHub may refuse to tell a user who can't push. Then only the owner is known to have access.
    async mayWrite(path, { author, vouched }) {
      if (vouched) return true;
      const address = repoPath(path) + segments`/collaborators/${author}/permission`;
      const found = await http.get(z.object({ permission: z.string() }), address).catch(unless('missing', 'forbidden'));
      return found?.permission === 'admin' || found?.permission === 'write';
    },

    issue: async (path, number) => toIssue(await http.get(issueSchema, `${repoPath(path)}/issues/${number}`)),

    issueComments,

    async findPull(path, { repository, branch }) {
      const head = `${repository.split('/')[0]}:${branch}`;
      const pulls = await http.list(z.array(pullSchema), `${repoPath(path)}/pulls`, { ...PAGE, state: 'open', head });
      const found = pulls.find((pull) => pull.head.ref === branch && pull.head.repo?.full_name === repository);
      return found && toPull(found);
    },

    pull: async (path, number) => toPull(await http.get(pullSchema, pullPath(path, number))),

    async openPull(path, { repository, branch }, fields) {
      const [owner] = repository.split('/');
      const isSibling = repository !== path && path.startsWith(`${owner}/`);
      const head = { head: `${owner}:${branch}`, ...(isSibling && { head_repo: repository }) };
      return toPull(await http.send(pullSchema, 'POST', `${repoPath(path)}/pulls`, { ...fields, ...head }));
    },

    async updatePull(path, pull, { draft, base, body }): Promise<Pull> {
      const schema = pullSchema.extend({ node_id: z.string() });
      const fields = { body, ...(base !== pull.base && { base }) };
      const updated = await http.send(schema, 'PATCH', pullPath(path, pull.number), fields);
      if (toPull(updated).draft !== draft) await setDraft(http, updated.node_id, draft);
      return { ...toPull(updated), draft };
    },

    async jobs(path, _pull, commit) {
      const checkRuns = await http.list(
        z.object({ check_runs: z.array(checkRunSchema) }).transform((page) => page.check_runs),
        `${repoPath(path)}/commits/${commit}/check-runs`,
        PAGE,
      );
      const statuses = await http.list(
        z.object({ statuses: z.array(statusSchema) }).transform((page) => page.statuses),
        `${repoPath(path)}/commits/${commit}/status`,
        PAGE,
      );
      return [
        ...checkRuns.map((checkRun) => checkRunJob(path, checkRun)),
        ...statuses.map(({ context, state, description, target_url }) => ({
          name: context,
          status: statusOf(state),
          log: async () => lines(description, target_url),
        })),
      ];
    },

    async comments(path, { number }) {
      const general = await issueComments(path, number);
      const reviews = await http.list(z.array(reviewSchema), `${pullPath(path, number)}/reviews`, PAGE);
      const onLines = await http.list(z.array(lineCommentSchema), `${pullPath(path, number)}/comments`, PAGE);
      const unsent = reviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id);
      // If GitHub won't say which threads are resolved, all of them count as open.
      const resolved =
        onLines.length > 0
          ? await resolvedThreads(http, path, number).catch(unless('missing', 'forbidden', 'refused'))
          : [];
      return [
        ...general,
        ...reviews
          .filter(({ state }) => state === 'COMMENTED' || state === 'CHANGES_REQUESTED')
          .map((review) => toComment('review', review)),
        ...onLines
          .filter((comment) => !unsent.includes(comment.pull_request_review_id ?? -1))
          .map((comment) => toLineComment(comment, resolved)),
      ];
    },

    async comment(path, { number }, body, thread) {
      const address = thread
        ? pullPath(path, number) + segments`/comments/${thread}/replies`
        : `${repoPath(path)}/issues/${number}/comments`;
      await http.send(z.unknown(), 'POST', address, { body });
    },
  };
}
