import { z } from 'zod';
import { ForgeError } from './forge.ts';
import type { Http } from './http.ts';

// The two things that GitHub's REST API can't do.

const MAX_THREAD_PAGES = 100;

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
  comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: z.string() })) }),
});
const threadsSchema = z.object({
  nodes: z.array(threadSchema),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
});
const threadsAnswerSchema = z.object({
  data: z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads: threadsSchema }) }) }),
});

/** On Enterprise Server, GraphQL lies beside `/api/v3` and not under it. */
const ask = <Answer>(http: Http, schema: z.ZodType<Answer>, query: string, variables: object) =>
  http.send(schema, 'POST', http.api.endsWith('/v3') ? '/../graphql' : '/graphql', { query, variables });

/** `id` is the pull request's `node_id`. */
export async function setDraft(http: Http, id: string, draft: boolean): Promise<void> {
  const mutation = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
  const { errors } = await ask(
    http,
    z.object({ errors: z.array(z.object({ message: z.string() })).optional() }),
    `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`,
    { id },
  );
  if (errors?.[0]) throw new ForgeError('refused', `GitHub did not change the draft state: ${errors[0].message}`);
}

/** The resolved threads of a pull request, each by the id of its first comment. */
export async function resolvedThreads(http: Http, path: string, number: number): Promise<string[]> {
  const [owner, name] = path.split('/');
  const threads: z.infer<typeof threadSchema>[] = [];
  let after: string | null = null;
  for (let page = 1; page <= MAX_THREAD_PAGES; page++) {
    const variables: object = { owner, name, number, after };
    const { data } = await ask(http, threadsAnswerSchema, THREADS_QUERY, variables);
    const { nodes, pageInfo } = data.repository.pullRequest.reviewThreads;
    threads.push(...nodes);
    if (!pageInfo.hasNextPage) break;
    after = pageInfo.endCursor;
  }
  return threads.flatMap(({ isResolved, comments }) => (isResolved && comments.nodes[0]?.fullDatabaseId) || []);
}
