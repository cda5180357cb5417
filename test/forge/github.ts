import { Description } from './description.ts';
import { Front } from './front.ts';
import { GITHUB_DESCRIPTION } from './install.ts';
import { Reply, StandIn } from './stand-in.ts';

const description = new Description(GITHUB_DESCRIPTION);

const REPO = '/repos/{owner}/{repo}';
const MUTATION =
  /^mutation\(\$id: ID!\) \{ (convertPullRequestToDraft|markPullRequestReadyForReview)\(input: \{ pullRequestId: \$id \}\)/;

/** A stand-in for GitHub Enterprise Server, whose API is that of github.com under `/api/v3`. */
export class GitHub extends StandIn {
  type = 'github';
  prefix = '/api/v3';
  description = description;
  unauthorized = { message: 'Bad credentials', documentation_url: 'https://docs.github.com/rest' };
  protectedWords = 'error: GH006: Protected branch update failed for $1.';

  /** Logs are kept on another origin, as GitHub's are. */
  async open(world) {
    this.storage = await Front.listen(
      ({ url }) => new Response(this.jobs.find(({ id }) => url.endsWith(`/${id}`)).log),
    );
    return super.open(world);
  }

  environment = (token) => ({ GH_HOST: this.front.origin, GH_ENTERPRISE_TOKEN: token });
  issueLink = (number) => `${this.front.origin}/${this.path}/issues/${number}`;
  nextPageHeaders = (page) => ({ link: `<${this.storage.origin}/never-follow?page=${page}>; rel="next"` });

  limited(seconds) {
    const headers = {
      'x-ratelimit-remaining': '0',
      'x-ratelimit-reset': String(Math.ceil(Date.now() / 1000) + seconds),
    };
    return Response.json({ message: 'API rate limit exceeded for user ID 1.' }, { status: 403, headers });
  }

  #pull = ({ number, state, draft, title, body, base, from, branch }) => ({
    ...{ number, draft, title, body },
    node_id: `PR_${number}`,
    html_url: `${this.front.origin}/${this.path}/pull/${number}`,
    state: state === 'open' ? 'open' : 'closed',
    merged_at: state === 'merged' ? '2025-01-01T00:00:00Z' : null,
    base: { ref: base },
    head: { ref: branch, sha: this.tip(from, branch), repo: { full_name: from } },
  });

  #comment = ({ id, number, author, body }) => ({
    ...{ id, body },
    html_url: `${this.front.origin}/${this.path}/issues/${number}#comment-${id}`,
    user: { login: author },
    author_association: author === 'owner' ? 'OWNER' : 'CONTRIBUTOR',
  });

  #lineComment = (note) => ({
    ...this.#comment(note),
    path: note.path,
    line: 1,
    original_line: 1,
    in_reply_to_id: note.replyTo,
    pull_request_review_id: 1,
  });

  #openPull({ head, ...fields }) {
    const [owner, branch] = head.split(':');
    const from = `${owner}/sample`;
    if (this.isOpenAlready(from, branch) || !this.tip(from, branch))
      return new Reply(422, { message: 'Validation Failed' });
    return this.#pull(this.addRequest({ ...fields, from, branch }));
  }

  routes = {
    'GET /user': ({ who }) => ({ login: who }),
    [`GET ${REPO}`]: ({ owner, repo }) => {
      const found = this.repositories.find(({ path }) => path === `${owner}/${repo}`);
      return (
        found && {
          full_name: found.path,
          default_branch: 'main',
          parent: found.parent && { full_name: found.parent.path },
        }
      );
    },
    [`GET ${REPO}/branches/{branch}`]: ({ owner, repo, branch }) => {
      const sha = this.tip(`${owner}/${repo}`, branch);
      return sha ? { commit: { sha } } : undefined;
    },
    [`GET ${REPO}/collaborators/{name}/permission`]: ({ who, name }) =>
      this.roleOf(who) === 'read'
        ? new Reply(403, { message: 'Must have push access to view collaborator permission.' })
        : { permission: this.roleOf(name) },
    [`GET ${REPO}/issues/{number}`]: ({ number }) => {
      const issue = this.issues[number - 1];
      return (
        issue && {
          html_url: this.issueLink(number),
          title: issue.title,
          body: issue.body,
          user: { login: issue.author },
        }
      );
    },
    [`GET ${REPO}/issues/{number}/comments`]: ({ number, query }) => {
      const notes = [...this.notesOn('issue', number), ...this.notesOn('pull', number).filter(({ path }) => !path)];
      return this.paged(notes.map(this.#comment), query);
    },
    [`POST ${REPO}/issues/{number}/comments`]: ({ number, who, fields }) =>
      this.#comment(this.addNote({ kind: 'pull', number, author: who, ...fields })),
    [`GET ${REPO}/pulls`]: ({ query }) => {
      const found = this.requests.filter(
        ({ state, from, branch }) => state === query.state && `${from.split('/')[0]}:${branch}` === query.head,
      );
      return this.paged(found.map(this.#pull), query);
    },
    [`POST ${REPO}/pulls`]: ({ fields }) => this.#openPull(fields),
    [`GET ${REPO}/pulls/{number}`]: ({ number }) => this.#pull(this.request(number)),
    [`PATCH ${REPO}/pulls/{number}`]: ({ number, fields }) => this.#pull(Object.assign(this.request(number), fields)),
    [`GET ${REPO}/pulls/{number}/reviews`]: ({ number, query }) =>
      this.paged([{ ...this.#comment({ id: 1, number, author: 'reviewer', body: '' }), state: 'COMMENTED' }], query),
    [`GET ${REPO}/pulls/{number}/comments`]: ({ number, query }) =>
      this.paged(
        this.notesOn('pull', number)
          .filter(({ path }) => path)
          .map(this.#lineComment),
        query,
      ),
    [`POST ${REPO}/pulls/{number}/comments/{id}/replies`]: ({ number, id, who, fields }) => {
      const first = this.notes.find((note) => note.id === Number(id) && !note.replyTo);
      return (
        first &&
        this.#lineComment(
          this.addNote({ kind: 'pull', number, author: who, path: first.path, replyTo: first.id, ...fields }),
        )
      );
    },
    [`GET ${REPO}/commits/{commit}/check-runs`]: ({ commit, query }) => {
      const runs = this.jobs
        .filter((job) => job.commit === commit)
        .map(({ id, name, passed }) => ({
          ...{ id, name },
          conclusion: passed ? 'success' : 'failure',
          app: { slug: 'github-actions' },
          output: { title: null, summary: null, text: null },
        }));
      return this.paged(runs, query, (check_runs) => ({ total_count: runs.length, check_runs }));
    },
    [`GET ${REPO}/commits/{commit}/status`]: ({ commit }) => {
      const statuses = [{ context: 'licence', state: 'success', description: null, target_url: null }];
      return { statuses: this.jobs.some((job) => job.commit === commit) ? statuses : [] };
    },
    [`GET ${REPO}/actions/jobs/{id}/logs`]: ({ id }) =>
      new Reply(302, undefined, { location: `${this.storage.origin}/logs/${id}` }),
  };

  /** The errors with which the next queries for threads are answered. */
  threadErrors = [];

  #threads({ number, after }) {
    if (this.threadErrors.length > 0) return Response.json({ errors: [this.threadErrors.shift()] });
    const all = this.notesOn('pull', number).filter(({ path, replyTo }) => path && !replyTo);
    const end = Number(after) + this.pageSize;
    const nodes = all.slice(Number(after), end).map(({ id, resolved }) => ({
      isResolved: resolved === true,
      comments: { nodes: [{ fullDatabaseId: String(id) }] },
    }));
    const reviewThreads = { nodes, pageInfo: { hasNextPage: all.length > end, endCursor: String(end) } };
    return Response.json({ data: { repository: { pullRequest: { reviewThreads } } } });
  }

  other(request, url, fields) {
    if (url.pathname === '/api/graphql' && fields.query.includes('reviewThreads'))
      return this.#threads(fields.variables);
    const [, mutation] = (url.pathname === '/api/graphql' && MUTATION.exec(fields.query)) || [];
    if (!mutation) return super.other(request, url);
    this.request(fields.variables.id.slice(3)).draft = mutation === 'convertPullRequestToDraft';
    return Response.json({ data: { [mutation]: { clientMutationId: null } } });
  }
}
