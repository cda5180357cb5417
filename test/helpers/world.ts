import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { test as base, expect } from 'vitest';
import which from 'which';
import { processTable } from '../../src/processes/table.ts';
import { put, ScriptedCrew, until } from './crew.ts';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** All that is on a test's PATH, so that no agent CLI of the machine can be found. */
const TOOLS = 'git sh env cat cp grep sed sleep touch mkdir rm ls true false test head yes uname basename dirname wc';

export const alive = (pid) => processTable(pid).length > 0;

/** Kills a process. Returns false if it has just ended, by itself or with its parent. */
export function killProcess(pid) {
  try {
    return alive(pid) && process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
    return false;
  }
}

/** A scratch home, state folder and repository, in which the built command runs with a clean environment. */
export class World {
  dir = realpathSync(mkdtempSync(join(tmpdir(), 'flightdeck-test-')));
  repo = join(this.dir, 'repo');
  cwd = this.dir;
  main = MAIN;
  /** The command that starts Node, with its first arguments. */
  launcher = [process.execPath];
  crew = new ScriptedCrew();
  env: Record<string, string> = {
    PATH: join(this.dir, 'bin'),
    HOME: join(this.dir, 'home'),
    GIT_CONFIG_NOSYSTEM: '1',
    FLIGHTDECK_STATE_DIR: join(this.dir, 'state'),
    FLIGHTDECK_CONFIG: join(this.dir, 'config.yaml'),
  };
  #children = [];

  static async create() {
    const world = new World();
    mkdirSync(world.env.PATH);
    symlinkSync(process.execPath, join(world.env.PATH, 'node'));
    world.provide(...TOOLS.split(' '));
    // Runs have the sandbox on wherever it is installed, as in CI.
    if (which.sync('bwrap', { nothrow: true })) world.provide('bwrap');
    put(world.env.HOME, '.gitconfig', '[user]\nname = Test\nemail = test@example.com\n');
    await world.crew.listen();
    world.configure();
    return world;
  }

  provide(...tools) {
    for (const tool of tools) symlinkSync(which.sync(tool), join(this.env.PATH, tool));
  }

  /** Reviews are off and the check is `true`, unless the test says otherwise. */
  configure(settings = {}) {
    const usual = { provider: { id: 'scripted' }, providers: { scripted: this.crew.provider() }, checks: ['true'] };
    put(this.dir, 'config.yaml', JSON.stringify({ ...usual, review: { reviewers: [] }, ...settings }));
  }

  write = (file, text, options = {}) => put(this.repo, file, text, options);
  read = (file) => readFileSync(join(this.repo, file), 'utf8');
  script = (file, body) => this.write(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  git = (...args) =>
    execFileSync('git', args, { cwd: this.repo, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  files = (ref) => this.git('ls-tree', '-rz', '--name-only', ref).split('\0').filter(Boolean);
  show = (ref, file) => this.git('show', `${ref}:${file}`);

  commit(files = {}) {
    for (const [file, text] of Object.entries(files)) this.write(file, text);
    this.git('add', '-A');
    this.git('commit', '-qm', 'Work of the user');
  }

  init(files = {}, branch = 'main') {
    mkdirSync(this.repo, { recursive: true });
    this.git('init', '-q', '-b', branch);
    this.commit({ 'README.md': '# Sample\n', ...files });
  }

  /** Starts the command. `ended` gives its exit code, its output and, with `--json`, its report. */
  start(...args) {
    const [program, ...first] = this.launcher;
    const child = spawn(program, [...first, this.main, ...args], {
      cwd: this.cwd,
      env: this.env,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.#children.push(child);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    const ended = once(child, 'close').then(([code, signal]) => {
      const report = args.includes('--json') && output.stdout ? JSON.parse(output.stdout) : undefined;
      return { code: code ?? signal, ...output, report, task: (id) => report.tasks.find((task) => task.id === id) };
    });
    return Object.assign(child, { output, ended });
  }

  async cli(code, ...args) {
    const result = await this.start(...args).ended;
    expect(result.code, `${result.stderr}\n${result.stdout}\n${this.crew.errors.join('\n')}`).toBe(code);
    return result;
  }

  launch = (...args) => this.start(...this.#runArgs(), ...args);
  run = (code = 0, ...args) => this.cli(code, ...this.#runArgs(), ...args);
  status = async () => (await this.start('status', '--json').ended).report;
  command = (runId, name, args = {}, code = 0) => this.cli(code, 'command', runId, name, JSON.stringify(args));

  /** Starts the server, by default on a free port. Its `link` signs a browser in. */
  async serve(port = 0) {
    const server = this.start(`--port=${port}`, '--no-browser');
    const link = await until(() => {
      if (server.exitCode !== null) throw new Error(server.output.stderr);
      return /http:\S+/.exec(server.output.stdout)?.[0];
    });
    return Object.assign(server, { link, url: new URL(link).origin });
  }

  /** Calls the API of the running owner. */
  async api(path, body?, init = {}) {
    const { url, token } = JSON.parse(readFileSync(join(this.env.FLIGHTDECK_STATE_DIR, 'owner.json'), 'utf8'));
    const post = body === undefined ? {} : { method: 'POST', body: JSON.stringify(body) };
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api${path}`, { headers, ...post, ...init });
    return { status: response.status, body: await response.json() };
  }

  /** Tells the owner that a person is watching, as a terminal does. */
  attend = (runId) => this.api(`/runs/${runId}/events?attended=true`);

  /** Waits until the run has that many questions open. */
  questions = (runId, count = 1) =>
    until(async () => {
      const { waitingFor } = (await this.api(`/runs/${runId}`)).body;
      return waitingFor.length === count && waitingFor;
    });

  /** A run's events of one type, as they are stored. Comparisons don't see their time, `at`. */
  events(type) {
    const db = new Sqlite(join(this.env.FLIGHTDECK_STATE_DIR, 'flightdeck.db'), { readonly: true });
    const rows = db.prepare('select at, body from events where type = ? order by run_id, seq').all(type);
    db.close();
    return rows.map(({ at, body }) => Object.defineProperty(JSON.parse(body), 'at', { value: at }));
  }

  async stop() {
    const running = this.#children.filter((child) => child.exitCode === null && child.signalCode === null);
    for (const child of running) child.kill('SIGTERM');
    await Promise.all(running.map((child) => child.ended.catch(() => {})));
  }

  async close() {
    await this.stop();
    this.crew.close();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  #runArgs() {
    return ['run', '--project', this.repo, '--task', 'Build the sample.', '--json'];
  }
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  world: async ({}, use) => {
    const world = await World.create();
    await use(world);
    await world.close();
  },
  crew: ({ world }, use) => use(world.crew),
});
