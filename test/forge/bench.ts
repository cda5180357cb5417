import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';

/** A world whose repository is a clone of one on a forge, with what the tests do to the two. */
export class Bench {
  constructor(world, forge) {
    Object.assign(this, { world, forge });
  }

  url = (path = this.forge.path) => `${this.forge.front.origin}/${path}.git`;

  configure(forge = {}, others = {}) {
    this.world.configure({ forge: { pollMs: 400, ...forge }, ...others });
  }

  signIn = (who) => Object.assign(this.world.env, this.forge.environment(this.forge.tokens[who] ?? who));

  /** Runs git as that person. The forge's front is in this process, so it must not block. */
  async git(who, cwd, ...args) {
    const header = `http.extraHeader=Authorization: Basic ${btoa(`${who}:${this.forge.tokens[who]}`)}`;
    return (await promisify(execFile)('git', ['-c', header, ...args], { cwd, env: this.world.env })).stdout.trim();
  }

  /** Git has no credentials of its own here. The crew writes `a.txt`, and `work` plays its later tasks. */
  async begin(files = {}, work = (turn) => turn.deliver(`${turn.taskId}\n`)) {
    const { world, forge } = this;
    world.init(files);
    world.git('remote', 'add', 'origin', this.url());
    await this.git('owner', world.repo, 'push', '-q', 'origin', 'main');
    await forge.noticed(world.git('rev-parse', 'HEAD'));
    this.configure();
    this.signIn('dev');
    world.crew.play = planning(['a'], work);
  }

  async tip(branch, path?) {
    return (await this.git('owner', this.world.dir, 'ls-remote', this.url(path), `refs/heads/${branch}`)).split(
      '\t',
    )[0];
  }

  /** The reviewer pushes a commit with a new file, from a clone of their own. */
  async pushAsReviewer(branch, file) {
    const clone = join(this.world.dir, `clone-${file}`);
    await this.git('reviewer', this.world.dir, 'clone', '-q', '-b', branch, this.url(), clone);
    put(clone, file, 'theirs\n');
    for (const args of [
      ['add', '-A'],
      ['commit', '-qm', `Add ${file}`],
      ['push', '-q'],
    ])
      await this.git('reviewer', clone, ...args);
    return this.git('reviewer', clone, 'rev-parse', 'HEAD');
  }

  /** Waits for a condition while the command runs, and fails with its output if it ends first. */
  while(command, probe) {
    return until(async () => {
      // Each look costs a query or a request, which would slow the command down.
      await sleep(100);
      const hasEnded = command.exitCode !== null;
      const value = await probe();
      if (!value && hasEnded)
        throw new Error(`The command has ended:\n${command.output.stderr}${command.output.stdout}`);
      return value;
    });
  }

  /** Waits until the command has pushed a commit other than `last`, and returns it. */
  nextPush(command, last) {
    return this.while(
      command,
      () =>
        this.world
          .events('pr.pushed')
          .map(({ commit }) => commit)
          .at(-1) !== last,
    ).then(() => this.world.events('pr.pushed').at(-1).commit);
  }

  /** Waits until the pull request has been looked at twice more, so once from start to end. */
  async polled(command) {
    const polls = () => this.forge.front.count(/^GET .*\/(reviews|discussions)\?.*page=1$/);
    const before = polls();
    await this.while(command, () => polls() >= before + 3);
  }
}

/** Adds `forge` and `bench` to a test. A difference from the forge's published description fails the test. */
export const onForge = (base, Forge) =>
  base.extend({
    forge: async ({ world, onTestFinished }, use) => {
      const forge = await new Forge().open(world);
      onTestFinished(() => expect([...new Set(forge.problems)]).toEqual([]));
      await use(forge);
      forge.front.close();
      forge.storage?.close();
    },
    bench: ({ world, forge }, use) => use(new Bench(world, forge)),
  });
