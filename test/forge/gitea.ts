import { randomUUID } from 'node:crypto';
import { inject } from 'vitest';
import { until } from '../helpers/crew.ts';
import { Front } from './front.ts';
import { GITEA_PAGE_SIZE } from './gitea-server.ts';

/** What the suite does on the real Gitea, in a repository of its own. `StandIn` has the same members. */
export class Gitea {
  type = 'gitea';
  pageSize = GITEA_PAGE_SIZE;
  problems = [];
  name = `r${randomUUID().slice(0, 8)}`;
  path = `owner/${this.name}`;
  server = inject('gitea');
  tokens = this.server.tokens;

  async open() {
    this.front = await Front.listen(async (request) => {
      const { pathname, search } = new URL(request.url);
      const headers = [...request.headers].filter(([name]) =>
        /^(authorization|content-(type|encoding)|git-protocol)$/.test(name),
      );
      const body = request.method === 'GET' ? undefined : await request.arrayBuffer();
      const answer = await fetch(this.server.origin + pathname + search, { method: request.method, headers, body });
      const kept = [...answer.headers].filter(
        ([name]) => !/^(content-(length|encoding)|transfer-encoding)$/.test(name),
      );
      return new Response(await answer.arrayBuffer(), { status: answer.status, headers: kept });
    });
    await this.api('owner', 'POST', '/user/repos', { name: this.name, default_branch: 'main' });
    for (const name of ['dev', 'reviewer'])
      await this.repo('owner', 'PUT', `/collaborators/${name}`, { permission: 'write' });
    return this;
  }

  async api(who, method, path, fields?) {
    const headers = { authorization: `token ${this.tokens[who]}`, 'content-type': 'application/json' };
    const response = await fetch(`${this.server.origin}/api/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(fields),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  repo = (who, method, path, fields?) => this.api(who, method, `/repos/${this.path}${path}`, fields);

  /** Nothing names the forge, so Flightdeck has to find out what it is. */
  environment = (token) => ({ GITEA_TOKEN: token });
  limited = (seconds) =>
    new Response('Too Many Requests', { status: 429, headers: { 'retry-after': String(seconds) } });
  issueLink = (number) => `${this.front.origin}/${this.path}/issues/${number}`;
  /** Gitea takes a moment to notice a push. */
  noticed = (commit) =>
    until(() =>
      this.repo('owner', 'GET', '/branches/main').then(
        (tip) => tip.commit.id === commit,
        () => false,
      ),
    );

  fork = async (who) => (await this.repo(who, 'POST', '/forks', {})).full_name;
  protect = (pattern) => this.repo('owner', 'POST', '/branch_protections', { rule_name: pattern, enable_push: false });
  openIssue = async (who, fields) => (await this.repo(who, 'POST', '/issues', fields)).number;
  commentOnIssue = (who, number, body) => this.repo(who, 'POST', `/issues/${number}/comments`, { body });
  edit = (number, body) => this.repo('owner', 'PATCH', `/pulls/${number}`, { body });
  closePull = (number) => this.repo('owner', 'PATCH', `/pulls/${number}`, { state: 'closed' });

  async pulls() {
    const pulls = await this.repo('owner', 'GET', '/pulls?state=all');
    return pulls.map((pull) => ({ ...pull, base: pull.base.ref, from: pull.head.repo.full_name }));
  }

  review(who, number, path, body) {
    return this.repo(who, 'POST', `/pulls/${number}/reviews`, {
      event: 'COMMENT',
      comments: [{ path, body, new_position: 1 }],
    });
  }

  async answers(number) {
    return (await this.repo('owner', 'GET', `/issues/${number}/comments`)).map(({ body }) => body);
  }

  /** A status has no log, but only a description. */
  finishJob(commit, context, passed, log = '') {
    const fields = { context, state: passed ? 'success' : 'failure', description: log.trim().split('\n').at(-1) };
    return this.repo('owner', 'POST', `/statuses/${commit}`, fields);
  }

  /** Gitea refuses while it is still looking for conflicts. */
  merge = (number) =>
    until(() =>
      this.repo('owner', 'POST', `/pulls/${number}/merge`, { Do: 'merge' }).then(
        () => true,
        () => false,
      ),
    );

  /** Takes the next job of Gitea Actions as a runner does, and fails it with that log. */
  async failActionsJob(log) {
    const headers = { 'content-type': 'application/json' };
    const call = async (method, fields) => {
      const address = `${this.server.origin}/api/actions/runner.v1.RunnerService/${method}`;
      const answer = await (await fetch(address, { method: 'POST', headers, body: JSON.stringify(fields) })).json();
      if (answer.code) throw new Error(`${method}: ${answer.message}`);
      return answer;
    };
    const { token } = await this.repo('owner', 'POST', '/actions/runners/registration-token');
    const { runner } = await call('Register', { name: 'test', token, labels: ['any'] });
    Object.assign(headers, { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token });
    const { id } = await until(async () => (await call('FetchTask', {})).task);
    const time = new Date().toISOString();
    await call('UpdateLog', { taskId: id, rows: log.split('\n').map((content) => ({ time, content })), noMore: true });
    await call('UpdateTask', { state: { id, result: 'RESULT_FAILURE', stoppedAt: time } });
  }
}
