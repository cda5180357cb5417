import { Description } from './description.ts';
import { PEOPLE } from './front.ts';
import { Reply, StandIn } from './stand-in.ts';

/** No registry has GitLab's description. To check against it, name a copy of its `doc/api/openapi/openapi_v3.yaml`. */
const file = process.env.GITLAB_OPENAPI;
const description = file ? new Description(file, { prefix: '/api/v4', vague: true }) : undefined;

const PROJECT = '/projects/{project}';
const REQUEST = `${PROJECT}/merge_requests/{number}`;
const LEVELS = { admin: 50, write: 30, read: 20 };

const person = (username) => ({ id: PEOPLE.indexOf(username) + 1, username });

/** GitLab carries out a line that starts with a slash, and takes a draft from the title. */
function written({ title, description, target_branch }) {
  const fields = { title, body: description, base: target_branch, draft: /^draft:/i.test(title) };
  return /^\/merge\b/m.test(description) ? { ...fields, state: 'merged' } : fields;
}

/** A stand-in for a self-hosted GitLab. */
export class GitLab extends StandIn {
  type = 'gitlab';
  prefix = '/api/v4';
  description = description;
  unauthorized = {
    error: 'invalid_token',
    error_description: 'Token is expired. You can either do re-authorization or token refresh.',
  };
  protectedWords = 'GitLab: You are not allowed to push code to protected branches on this project.';

  environment = (token) => ({ GITLAB_HOST: this.front.origin, GITLAB_TOKEN: token });
  issueLink = (number) => `${this.front.origin}/${this.path}/-/issues/${number}`;
  nextPageHeaders = (page) => ({ 'x-next-page': String(page) });
  limited = (seconds) => new Response('Retry later', { status: 429, headers: { 'retry-after': String(seconds) } });

  #project = (name) => this.repositories.find(({ id, path }) => name === path || name === String(id));

  #request({ number, state, draft, title, body, base, from, branch }) {
    return {
      ...{ draft, title },
      iid: number,
      web_url: `${this.front.origin}/${this.path}/-/merge_requests/${number}`,
      state: state === 'open' ? 'opened' : state,
      description: body,
      target_branch: base,
      source_project_id: this.#project(from).id,
      sha: this.tip(from, branch),
    };
  }

  /** Only a single merge request comes with its pipeline. That is here a "merged results" one. */
  #withPipeline(request) {
    const { sha, iid, source_project_id } = this.#request(request);
    const pipeline = {
      id: 1,
      project_id: source_project_id,
      sha: `merge-of-${sha}`,
      ref: `refs/merge-requests/${iid}/merge`,
    };
    return {
      ...this.#request(request),
      head_pipeline: this.jobs.some(({ commit }) => commit === sha) ? pipeline : null,
    };
  }

  #note = ({ id, author, body, path, system = false }) => ({
    ...{ id, body, system },
    author: person(author),
    internal: false,
    ...(path && { resolved: false, position: { new_path: path, new_line: 1, old_line: null } }),
  });

  #open(project, { source_branch: branch, target_project_id, ...fields }) {
    const from = this.#project(project).path;
    if (this.isOpenAlready(from, branch))
      return new Reply(409, { message: ['Another open merge request already exists'] });
    if (target_project_id !== this.repositories[0].id || !this.tip(from, branch))
      return new Reply(422, { message: 'Invalid' });
    const request = this.addRequest({ ...written(fields), from, branch });
    this.addNote({
      kind: 'pull',
      number: request.number,
      author: 'owner',
      body: 'requested review',
      system: true,
      byTest: true,
    });
    return this.#withPipeline(request);
  }

  routes = {
    'GET /user': ({ who }) => person(who),
    [`GET ${PROJECT}`]: ({ project }) => {
      const named = (each) => each && { id: each.id, path_with_namespace: each.path };
      const found = this.#project(project);
      return found && { ...named(found), default_branch: 'main', forked_from_project: named(found.parent) };
    },
    [`GET ${PROJECT}/repository/branches/{branch}`]: ({ project, branch }) => {
      const id = this.tip(this.#project(project).path, branch);
      return id ? { commit: { id } } : undefined;
    },
    [`GET ${PROJECT}/members/all/{id}`]: ({ id }) => ({ access_level: LEVELS[this.roleOf(PEOPLE[id - 1])] }),
    [`GET ${PROJECT}/issues/{number}`]: ({ number }) => {
      const issue = this.issues[number - 1];
      return (
        issue && {
          web_url: this.issueLink(number),
          title: issue.title,
          description: issue.body,
          author: person(issue.author),
        }
      );
    },
    [`GET ${PROJECT}/issues/{number}/notes`]: ({ number, query }) => {
      const notes = this.notesOn('issue', number).map(this.#note);
      return this.paged(query.sort === 'asc' ? notes : notes.reverse(), query);
    },
    [`GET ${PROJECT}/merge_requests`]: ({ query }) => {
      const found = this.requests.filter(({ state, branch }) => state === 'open' && branch === query.source_branch);
      return this.paged(
        found.map((each) => this.#request(each)),
        query,
      );
    },
    [`POST ${PROJECT}/merge_requests`]: ({ project, fields }) => this.#open(project, fields),
    [`GET ${REQUEST}`]: ({ number }) => this.#withPipeline(this.request(number)),
    [`PUT ${REQUEST}`]: ({ number, fields }) =>
      this.#withPipeline(Object.assign(this.request(number), written(fields))),
    [`GET ${REQUEST}/discussions`]: ({ number, query }) => {
      const notes = this.notesOn('pull', number);
      const threadOf = (first) => ({
        id: `d${first.id}`,
        notes: [first, ...notes.filter(({ replyTo }) => replyTo === first.id)].map(this.#note),
      });
      return this.paged(notes.filter(({ replyTo }) => !replyTo).map(threadOf), query);
    },
    [`POST ${REQUEST}/discussions/{id}/notes`]: ({ number, id, who, fields }) => {
      const first = this.notes.find((note) => `d${note.id}` === id);
      return first && this.#note(this.addNote({ kind: 'pull', number, author: who, replyTo: first.id, ...fields }));
    },
    [`POST ${REQUEST}/notes`]: ({ number, who, fields }) =>
      this.#note(this.addNote({ kind: 'pull', number, author: who, ...fields })),
    [`GET ${PROJECT}/repository/commits/{sha}`]: ({ sha }) => ({
      parent_ids: [this.tip(this.path, 'main'), sha.replace('merge-of-', '')],
    }),
    [`GET ${PROJECT}/repository/commits/{sha}/statuses`]: ({ sha, query }) => {
      const statusOf = ({ id, name, passed, allow_failure = false }) => ({
        id,
        name,
        allow_failure,
        status: passed ? 'success' : 'failed',
        description: null,
        target_url: null,
      });
      const jobs = this.jobs.filter(({ commit }) => `merge-of-${commit}` === sha);
      return this.paged(
        [...jobs, { id: 1, name: 'optional', passed: false, allow_failure: true }].map(statusOf),
        query,
      );
    },
    [`GET ${PROJECT}/jobs/{id}/trace`]: ({ id }) => this.jobs.find((job) => job.id === Number(id))?.log,
  };
}
