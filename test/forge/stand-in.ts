import { execFileSync, spawnSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { put } from '../helpers/crew.ts';
import { Front, PEOPLE } from './front.ts';

const ROLES = { owner: 'admin', dev: 'write', reviewer: 'write', guest: 'read' };

/** An answer that is not a plain success. */
export class Reply {
  constructor(status, answer, headers = {}) {
    Object.assign(this, { status, answer, headers });
  }
}

/**
 * What the stand-ins for GitHub and GitLab share: real repositories behind `git http-backend`, what people have written,
 * and what the suite does there. A subclass gives `routes`, `prefix`, `description` and its forge's own words.
 */
export class StandIn {
  pageSize = 100;
  path = 'owner/sample';
  tokens = Object.fromEntries(PEOPLE.map((name) => [name, randomBytes(20).toString('hex')]));
  /** Where a request or an answer differs from the published description. */
  problems = [];
  repositories = [];
  issues = [];
  requests = [];
  notes = [];
  jobs = [];
  #lastId = 100;

  async open(world) {
    this.root = join(world.dir, 'forge');
    this.env = { PATH: process.env.PATH, HOME: world.env.HOME, GIT_CONFIG_NOSYSTEM: '1' };
    this.repositories.push({ id: this.nextId(), path: this.path });
    execFileSync('git', ['init', '-q', '--bare', '-b', 'main', this.#dir(this.path)], { env: this.env });
    this.front = await Front.listen((request) => this.#answer(request));
    return this;
  }

  nextId = () => ++this.#lastId;
  #dir = (path) => join(this.root, `${path}.git`);
  roleOf = (who, path = this.path) => (path.startsWith(`${who}/`) ? 'admin' : ROLES[who]);
  tip = (path, branch) =>
    spawnSync('git', ['rev-parse', '-q', '--verify', `refs/heads/${branch}`], {
      cwd: this.#dir(path),
      env: this.env,
      encoding: 'utf8',
    }).stdout.trim();
  request = (number) => this.requests.find((each) => each.number === Number(number));
  notesOn = (kind, number) => this.notes.filter((note) => note.kind === kind && note.number === Number(number));

  addNote(note) {
    this.notes.push({ id: this.nextId(), ...note, number: Number(note.number) });
    return this.notes.at(-1);
  }

  addRequest(fields) {
    this.requests.push({ number: this.issues.length + this.requests.length + 1, state: 'open', ...fields });
    return this.requests.at(-1);
  }

  isOpenAlready = (from, branch) =>
    this.requests.some((each) => each.state === 'open' && each.from === from && each.branch === branch);

  /** One page of a list, with the headers that lead to the next. */
  paged(items, { page = 1, per_page = 20 }, wrap = (part) => part) {
    const size = Math.min(Number(per_page), this.pageSize);
    const part = items.slice((page - 1) * size, page * size);
    return new Reply(200, wrap(part), items.length > page * size ? this.nextPageHeaders(Number(page) + 1) : {});
  }

  noticed = () => {};
  pulls = () => this.requests;
  edit = (number, body) => Object.assign(this.request(number), { body });
  closePull = (number) => Object.assign(this.request(number), { state: 'closed' });
  merge = (number) => Object.assign(this.request(number), { state: 'merged' });
  openIssue = (author, fields) => this.issues.push({ author, ...fields });
  commentOnIssue = (author, number, body) => this.addNote({ kind: 'issue', number, author, body });
  review = (author, number, path, body) => this.addNote({ kind: 'pull', number, author, path, body, byTest: true });
  answers = (number) => this.notesOn('pull', number).flatMap(({ byTest, body }) => (byTest ? [] : body));
  finishJob = (commit, name, passed, log = '') => this.jobs.push({ id: this.nextId(), commit, name, passed, log });

  fork(who) {
    const path = `${who}/sample`;
    execFileSync('git', ['clone', '-q', '--bare', this.#dir(this.path), this.#dir(path)], { env: this.env });
    this.repositories.push({ id: this.nextId(), path, parent: this.repositories[0] });
    return path;
  }

  protect(pattern) {
    const script = `#!/bin/sh\ncase "$1" in refs/heads/${pattern}) echo "${this.protectedWords}"; exit 1;; esac\n`;
    put(this.#dir(this.path), 'hooks/update', script, { mode: 0o755 });
  }

  #whoHas = (token) => PEOPLE.find((name) => this.tokens[name] === token);

  async #answer(request) {
    const url = new URL(request.url);
    const [scheme, credentials = ''] = request.headers.get('authorization')?.split(' ') ?? [];
    if (url.pathname.includes('.git/')) return this.#git(request, url, this.#whoHas(atob(credentials).split(':')[1]));
    const who = scheme === 'Bearer' && this.#whoHas(credentials);
    if (!who) return Response.json(this.unauthorized, { status: 401 });
    const fields = request.method === 'GET' ? undefined : await request.json();
    const query = Object.fromEntries(url.searchParams);
    for (const [route, handle] of Object.entries(this.routes)) {
      const pattern = new RegExp(`^${route.replace(' ', ` ${this.prefix}`).replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
      const match = pattern.exec(`${request.method} ${url.pathname}`);
      if (!match) continue;
      const names = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
      const result = handle({ ...Object.fromEntries(names), who, query, fields });
      return this.#respond(request, route, result ?? new Reply(404, { message: 'Not Found' }), { query, fields });
    }
    return this.other(request, url, fields);
  }

  other(request, url) {
    this.problems.push(`${request.method} ${url.pathname} is no route of the stand-in`);
    return Response.json({ message: 'Not Found' }, { status: 404 });
  }

  #respond(request, route, result, asked) {
    const { status, answer, headers } =
      result instanceof Reply ? result : new Reply(request.method === 'POST' ? 201 : 200, result);
    const body = typeof answer === 'string' ? answer : JSON.stringify(answer);
    const sent = typeof answer === 'object' ? JSON.parse(body) : answer;
    this.problems.push(...(this.description?.problems(route, { ...asked, status, answer: sent }) ?? []));
    const etag = `"${createHash('sha1')
      .update(body ?? '')
      .digest('hex')}"`;
    if (status === 200 && request.headers.get('if-none-match') === etag) return new Response(null, { status: 304 });
    return new Response(body, { status, headers: { ...headers, etag } });
  }

  async #git(request, url, who) {
    const path = url.pathname.slice(1, url.pathname.indexOf('.git/'));
    if (url.href.includes('git-receive-pack')) {
      if (!who) return new Response('', { status: 401, headers: { 'www-authenticate': 'Basic realm="forge"' } });
      if (this.roleOf(who, path) === 'read') return new Response('', { status: 403 });
    }
    const env = {
      ...this.env,
      GIT_PROJECT_ROOT: this.root,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: who ?? '',
      REQUEST_METHOD: request.method,
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: request.headers.get('content-type') ?? '',
      HTTP_CONTENT_ENCODING: request.headers.get('content-encoding') ?? '',
    };
    const { stdout } = spawnSync('git', ['http-backend'], { env, input: Buffer.from(await request.arrayBuffer()) });
    const end = stdout.indexOf('\r\n\r\n');
    const headers = Object.fromEntries(
      String(stdout.subarray(0, end))
        .split('\r\n')
        .map((line) => line.split(': ')),
    );
    return new Response(stdout.subarray(end + 4), { status: Number.parseInt(headers.Status ?? '200', 10), headers });
  }
}
