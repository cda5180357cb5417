import { z } from 'zod';
import { lines } from '../core/base/text.ts';
import { type Comment, type Forge, type Job, segments, titleAs, unless } from './forge.ts';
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

const PAGE = { limit: 50 };
const DRAFT_PREFIX = 'WIP:';
const WRITERS = ['write', 'admin', 'owner'];

const commentSchema = z.object({ id: z.number(), html_url: text, body: text, user: author });
const reviewSchema = commentSchema.extend({
  state: z.string(),
  official: z.boolean(),
  dismissed: z.boolean(),
  comments_count: z.number(),
});
const lineCommentSchema = commentSchema.extend({
  path: z.string(),
  position: z.number(),
  original_position: z.number(),
  resolver: z.unknown().optional(),
});
const statusSchema = z.object({ context: text, status: z.string(), description: text, target_url: text });
const teamSchema = z.object({ permission: text, units_map: z.record(z.string(), z.string()).nullish() });

const toComment = (kind: string, { id, html_url, user, body }: z.infer<typeof commentSchema>): Comment => ({
  key: `${kind}-${id}`,
  url: html_url,
  author: user,
  text: body,
});

function statusOf(status: string): Job['status'] {
  if (status === 'failure' || status === 'error') return 'red';
  return status === 'pending' ? 'pending' : 'green';
}

/** Gitea, and Forgejo, which has kept its API. */
export function gitea(http: Http): Forge {
  const pullPath = (path: string, number: number) => `${repoPath(path)}/pulls/${number}`;

  /** This list has no pages. */
  async function issueComments(path: string, number: number): Promise<Comment[]> {
    const comments = await http.get(z.array(commentSchema), `${repoPath(path)}/issues/${number}/comments`);
    return comments.map((comment) => toComment('comment', comment));
  }

  /** Those who can be assigned have write access, unless a team with less is among them. */
  async function isAssignableWriter(path: string, login: string): Promise<boolean> {
    const assignees = await http
      .get(z.array(author), `${repoPath(path)}/assignees`)
      .catch(unless('token', 'forbidden'));
    if (!assignees?.includes(login)) return false;
    // Gitea refuses this request for a repository that belongs to a person, and so has no teams.
    const teams = await http.get(z.array(teamSchema), `${repoPath(path)}/teams`).catch(unless('refused'));
    return (teams ?? []).every((team) => WRITERS.includes(team.units_map?.['repo.code'] ?? team.permission));
  }

  /** The log of the Actions job that set this status. The status names it as "workflow / job (event)". */
  async function actionsLog(path: string, commit: string, context: string): Promise<string | undefined> {
    const actions = `${repoPath(path)}/actions`;
    const runs = z.object({ workflow_runs: z.array(z.object({ id: z.number() })).nullish() });
    const jobs = z.object({ jobs: z.array(z.object({ id: z.number(), name: text, conclusion: text })).nullish() });
    const query = { ...PAGE, head_sha: commit };
    for (const { id } of (await http.get(runs, `${actions}/runs`, query)).workflow_runs ?? []) {
      const all = await http.list(
        jobs.transform((page) => page.jobs ?? []),
        `${actions}/runs/${id}/jobs`,
        PAGE,
      );
      const job = all.find(({ name, conclusion }) => conclusion === 'failure' && context.includes(` / ${name} (`));
      if (job) return http.tail(`${actions}/jobs/${job.id}/logs`);
    }
    return undefined;
  }

  /** Only the owner may list a repository's runs. Others get the log from the job's page, if the repository is public. */
  async function jobLog(path: string, commit: string, { context, target_url }: z.infer<typeof statusSchema>) {
    const [page] = /\/actions\/runs\/\d+\/jobs\/\d+$/.exec(target_url) ?? [];
    if (!page) return undefined;
    const orNone = unless('missing', 'forbidden', 'refused');
    const fromPage = async () => {
      const log = await http.tail(`/../..${repoPath(path).replace('/repos', '')}${page}/logs`).catch(orNone);
      // A forge that requires a sign-in answers with its form.
      return log?.trimEnd().endsWith('</html>') ? undefined : log;
    };
    return (await actionsLog(path, commit, context).catch(orNone)) ?? fromPage();
  }

  async function reviewComments(path: string, number: number, review: z.infer<typeof reviewSchema>) {
    const address = `${pullPath(path, number)}/reviews/${review.id}/comments`;
    const onLines = review.comments_count > 0 ? await http.get(z.array(lineCommentSchema), address) : [];
    const all: Comment[] = onLines.map((comment) => {
      const place = `${comment.path}:${comment.position || comment.original_position}`;
      return { ...toComment('line', comment), place, thread: place, resolved: Boolean(comment.resolver) };
    });
    if (review.state !== 'APPROVED') all.unshift(toComment('review', review));
    return all.map((comment) => ({ ...comment, vouched: review.official }));
  }

  return {
    user: async () => (await http.get(z.object({ login: z.string() }), '/user')).login,

    repository: async (path) => toRepository(await http.get(repositorySchema, repoPath(path))),

    async branchTip(path, branch) {
      const schema = z.object({ commit: z.object({ id: z.string() }) });
      const found = await http.get(schema, repoPath(path) + segments`/branches/${branch}`).catch(unless('missing'));
      return found?.commit.id;
    },

    // Only the repository's administrators are told another person's access.
    async mayWrite(path, { author, vouched = false }) {
      const address = repoPath(path) + segments`/collaborators/${author}/permission`;
      const found = await http.get(z.object({ permission: z.string() }), address).catch(unless('missing', 'forbidden'));
      if (found) return WRITERS.includes(found.permission);
      return vouched || isAssignableWriter(path, author);
    },

    issue: async (path, number) => toIssue(await http.get(issueSchema, `${repoPath(path)}/issues/${number}`)),

    issueComments,

    async findPull(path, { repository, branch }) {
      const pulls = await http.list(z.array(pullSchema), `${repoPath(path)}/pulls`, { ...PAGE, state: 'open' });
      const found = pulls.find(({ head }) => head.ref === branch && head.repo?.full_name === repository);
      return found && toPull(found);
    },

    pull: async (path, number) => toPull(await http.get(pullSchema, pullPath(path, number))),

    async openPull(path, { repository, branch }, { draft, title, ...fields }) {
      const head = repository === path ? branch : `${repository.split('/')[0]}:${branch}`;
      const all = { ...fields, head, title: titleAs(draft, DRAFT_PREFIX, { title, draft: false }) };
      return toPull(await http.send(pullSchema, 'POST', `${repoPath(path)}/pulls`, all));
    },

    async updatePull(path, pull, { draft, ...fields }) {
      const all = { ...fields, title: titleAs(draft, DRAFT_PREFIX, pull) };
      return toPull(await http.send(pullSchema, 'PATCH', pullPath(path, pull.number), all));
    },

    async jobs(path, _pull, commit) {
      const page = z.object({ statuses: z.array(statusSchema).nullish() }).transform(({ statuses }) => statuses ?? []);
      const statuses = await http.list(page, `${repoPath(path)}/commits/${commit}/status`, PAGE);
      return statuses.map((each) => ({
        name: each.context,
        status: statusOf(each.status),
        log: async () => (await jobLog(path, commit, each)) || lines(each.description, each.target_url),
      }));
    },

    async comments(path, { number }) {
      const comments = await issueComments(path, number);
      for (const review of await http.list(z.array(reviewSchema), `${pullPath(path, number)}/reviews`, PAGE)) {
        const isSent = review.state !== 'PENDING' && review.state !== 'REQUEST_REVIEW';
        if (isSent && !review.dismissed) comments.push(...(await reviewComments(path, number, review)));
      }
      return comments;
    },

    // An answer on a line would have to be a review, and that would also send the user's own unsent comments.
    async comment(path, { number }, body) {
      await http.send(z.object({ html_url: link }), 'POST', `${repoPath(path)}/issues/${number}/comments`, { body });
    },
  };
}
