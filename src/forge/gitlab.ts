import { z } from 'zod';
import { lines } from '../core/base/text.ts';
import { type Comment, type Forge, type Job, type Pull, segments, titleAs, unless } from './forge.ts';
import { type Http, link, text } from './http.ts';

const PAGE = { per_page: 100 };
const DRAFT_PREFIX = 'Draft:';
const DEVELOPER = 30;
const STATES = { opened: 'open', locked: 'open', closed: 'closed', merged: 'merged' } as const;

const person = z.object({ id: z.number(), username: z.string() });
const named = z.object({ id: z.number(), path_with_namespace: z.string() });
const projectSchema = named.extend({ default_branch: text, forked_from_project: named.nullish() });
const requestSchema = z.object({
  iid: z.int(),
  web_url: link,
  state: z.enum(['opened', 'locked', 'closed', 'merged']),
  draft: z.boolean(),
  title: text,
  description: text,
  target_branch: z.string(),
  source_project_id: z.number().nullish(),
  sha: text,
  head_pipeline: z.object({ id: z.number(), project_id: z.number(), sha: z.string(), ref: text }).nullish(),
});
const line = z.number().nullish();
const noteSchema = z.object({
  id: z.number(),
  body: text,
  author: person,
  system: z.boolean(),
  internal: z.boolean().nullish(),
  resolved: z.boolean().nullish(),
  position: z.object({ new_path: text, new_line: line, old_line: line }).nullish(),
});
const statusSchema = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
  description: text,
  target_url: text,
});

const toPull = ({ draft, title, ...request }: z.infer<typeof requestSchema>): Pull => ({
  ...{ draft, title },
  number: request.iid,
  url: request.web_url,
  state: STATES[request.state],
  body: request.description,
  base: request.target_branch,
  head: request.sha,
});

/** GitLab's own notes are left out, and internal ones too, since what comes of a comment is published. */
function toComments(notes: z.infer<typeof noteSchema>[], url: string): Comment[] {
  return notes
    .filter(({ system, internal }) => !system && !internal)
    .map(({ id, body, author, resolved, position }) => ({
      key: `note-${id}`,
      url: `${url}#note_${id}`,
      author: author.username,
      authorId: author.id,
      text: body,
      resolved: resolved === true,
      place: position
        ? [position.new_path, position.new_line ?? position.old_line].filter(Boolean).join(':')
        : undefined,
    }));
}

function statusOf({ status, allow_failure }: z.infer<typeof statusSchema>): Job['status'] {
  if (allow_failure || status === 'success' || status === 'skipped') return 'green';
  return status === 'failed' ? 'red' : 'pending';
}

/** GitLab, where a pull request is called a merge request. */
export function gitlab(http: Http): Forge {
  const projectPath = (project: string | number) => segments`/projects/${project}`;
  const requestPath = (path: string, number: number) => `${projectPath(path)}/merge_requests/${number}`;
  const project = (path: string) => http.get(projectSchema, projectPath(path));

  /** A "merged results" pipeline runs on a merge of the commit, and not on the commit itself. */
  async function pipelineOn(path: string, number: number, commit: string) {
    const pipeline = (await http.get(requestSchema, requestPath(path, number))).head_pipeline;
    if (!pipeline || pipeline.sha === commit) return pipeline;
    if (!pipeline.ref.endsWith('/merge')) return undefined;
    const address = projectPath(pipeline.project_id) + segments`/repository/commits/${pipeline.sha}`;
    const { parent_ids } = await http.get(z.object({ parent_ids: z.array(z.string()) }), address);
    return parent_ids.includes(commit) ? pipeline : undefined;
  }

  return {
    user: async () => (await http.get(person, '/user')).username,

    async repository(path) {
      const { path_with_namespace, default_branch, forked_from_project } = await project(path);
      return {
        path: path_with_namespace,
        defaultBranch: default_branch,
        parent: forked_from_project?.path_with_namespace,
      };
    },

    async branchTip(path, branch) {
      const schema = z.object({ commit: z.object({ id: z.string() }) });
      const address = projectPath(path) + segments`/repository/branches/${branch}`;
      return (await http.get(schema, address).catch(unless('missing')))?.commit.id;
    },

    async mayWrite(path, { authorId }) {
      const address = `${projectPath(path)}/members/all/${authorId}`;
      const member = await http
        .get(z.object({ access_level: z.number() }), address)
        .catch(unless('missing', 'forbidden'));
      return (member?.access_level ?? 0) >= DEVELOPER;
    },

    async issue(path, number) {
      const schema = z.object({ web_url: link, title: text, description: text, author: person });
      const { web_url, title, description, author } = await http.get(schema, `${projectPath(path)}/issues/${number}`);
      return { url: web_url, title, body: description, author: author.username };
    },

    async issueComments(path, number) {
      const address = `${projectPath(path)}/issues/${number}/notes`;
      return toComments(await http.list(z.array(noteSchema), address, { ...PAGE, sort: 'asc' }), '');
    },

    async findPull(path, { repository, branch }) {
      const { id } = await project(repository);
      const query = { ...PAGE, state: 'opened', source_branch: branch };
      const requests = await http.list(z.array(requestSchema), `${projectPath(path)}/merge_requests`, query);
      const found = requests.find((request) => request.source_project_id === id);
      return found && toPull(found);
    },

    pull: async (path, number) => toPull(await http.get(requestSchema, requestPath(path, number))),

    async openPull(path, { repository, branch }, { base, title, body, draft }) {
      const fields = {
        source_branch: branch,
        target_branch: base,
        target_project_id: (await project(path)).id,
        title: titleAs(draft, DRAFT_PREFIX, { title, draft: false }),
        description: body,
      };
      return toPull(await http.send(requestSchema, 'POST', `${projectPath(repository)}/merge_requests`, fields));
    },

    async updatePull(path, pull, { base, body, draft }) {
      const fields = { title: titleAs(draft, DRAFT_PREFIX, pull), description: body, target_branch: base };
      return toPull(await http.send(requestSchema, 'PUT', requestPath(path, pull.number), fields));
    },

    // A pipeline's statuses are its jobs, under their ids, and what other services have reported. Those have no log.
    async jobs(path, { number }, commit) {
      const pipeline = await pipelineOn(path, number, commit);
      if (!pipeline) return [];
      const root = projectPath(pipeline.project_id);
      const address = root + segments`/repository/commits/${pipeline.sha}/statuses`;
      const statuses = await http.list(z.array(statusSchema), address, { ...PAGE, pipeline_id: pipeline.id });
      return statuses.map((status) => ({
        name: status.name,
        status: statusOf(status),
        log: async () =>
          (await http.tail(`${root}/jobs/${status.id}/trace`).catch(unless('missing', 'forbidden'))) ||
          lines(status.description, status.target_url),
      }));
    },

    async comments(path, { number, url }) {
      const schema = z.array(z.object({ id: z.string(), notes: z.array(noteSchema) }));
      const discussions = await http.list(schema, `${requestPath(path, number)}/discussions`, PAGE);
      return discussions.flatMap(({ id, notes }) =>
        toComments(notes, url).map((comment) => ({ ...comment, thread: id, takesReplies: true })),
      );
    },

    async comment(path, { number }, body, thread) {
      const notes = thread ? segments`/discussions/${thread}/notes` : '/notes';
      await http.send(z.unknown(), 'POST', requestPath(path, number) + notes, { body });
    },
  };
}
