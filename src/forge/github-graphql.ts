import { z } from 'zod';
import { oneLine } from '../core/base/text.ts';
import { ForgeError } from './forge.ts';
import { DEFAULT_WAIT_MS, type Http, MAX_PAGES } from './http.ts';

// The two things that GitHub's REST API can't do.

const THREADS_QUERY = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`;

const threadSchema = z.object({
  isResolved: z.boolean(),
  comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: z.string().nullable() })) }),
});
const threadsSchema = z.object({
  nodes: z.array(threadSchema),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
});
const threadsDataSchema = z.object({
  repository: z.object({ pullRequest: z.object({ reviewThreads: threadsSchema }) }),
});
const errorSchema = z.object({ message: z.string(), type: z.string().optional(), extensions: z.unknown().optional() });

/** A missing right has a `type`, and a mistake in the query has `extensions`. A fault of the server has neither. */
function forgeErrorOf({ message, type, extensions }: z.infer<typeof errorSchema>, action: string): ForgeError {
  const text = `GitHub did not ${action}: ${oneLine(message, 400)}`;
  if (type?.startsWith('RATE_LIMIT')) return new ForgeError('limit', text, Date.now() + DEFAULT_WAIT_MS);
  return new ForgeError(type || extensions ? 'refused' : 'unreachable', text);
}

/** Returns the answer's data. Errors come with status 200, and `action` says in their message what was tried. */
async function ask(http: Http, action: string, query: string, variables: object): Promise<unknown> {
  const schema = z.object({ data: z.unknown().optional(), errors: z.array(errorSchema).optional() });
  // On Enterprise Server, GraphQL lies beside `/api/v3` and not under it.
  const path = http.api.endsWith('/v3') ? '/../graphql' : '/graphql';
  const { data, errors } = await http.send(schema, 'POST', path, { query, variables });
  if (errors?.[0]) throw forgeErrorOf(errors[0], action);
  return data;
}

/** `id` is the pull request's `node_id`. */
export async function setDraft(http: Http, id: string, draft: boolean): Promise<void> {
  const mutation = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
  const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
  await ask(http, 'change the draft state', query, { id });
}

/** The resolved threads of a pull request, each by the id of its first comment. */
export async function resolvedThreads(http: Http, path: string, number: number): Promise<string[]> {
  const [owner, name] = path.split('/');
  const threads: z.infer<typeof threadSchema>[] = [];
  let after: string | null = null;
  for (let page = 1; page <= MAX_PAGES; page++) {
    const answer: unknown = await ask(http, 'list the review threads', THREADS_QUERY, { owner, name, number, after });
    const { data } = threadsDataSchema.safeParse(answer);
    if (!data) throw new ForgeError('refused', "GitHub's list of review threads is not what was expected.");
    const { nodes, pageInfo } = data.repository.pullRequest.reviewThreads;
    threads.push(...nodes);
    if (!pageInfo.hasNextPage) break;
    after = pageInfo.endCursor;
  }
  return threads.flatMap(({ isResolved, comments }) => (isResolved && comments.nodes[0]?.fullDatabaseId) || []);
}
