import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Git } from '../git/git.ts';
import type { Bus } from './bus.ts';

const MAX_BUNDLE_BYTES = 2 ** 30;

/** Moves commits between repositories, as git bundles in the object store. */
export class Bundles {
  readonly #bus: Bus;
  readonly #dir: string;

  /** `dir` holds bundle files while they are in transit. Anything already in it is deleted. */
  constructor(bus: Bus, dir: string) {
    this.#bus = bus;
    this.#dir = dir;
    rmSync(dir, { recursive: true, force: true });
    mkdirSync(dir, { recursive: true, mode: 0o700 });
  }

  /**
   * Uploads the commits that lead to `wants`, leaving out those reachable from `haves`. Returns the name of the stored
   * object, or undefined if the receiver already has them all.
   */
  async send(git: Git, wants: string[], haves: string[]): Promise<string | undefined> {
    const id = randomUUID();
    const file = join(this.#dir, id);
    // `git bundle` takes refs, not commit ids, so each wanted commit gets a temporary ref.
    const refs = wants.map((_, i) => `refs/flightdeck/bundle-${id}-${i}`);
    await git.run(['update-ref', '--stdin'], refs.map((ref, i) => `create ${ref} ${wants[i]}\n`).join(''));
    try {
      const create = ['bundle', 'create', '--quiet', file, '--ignore-missing', ...refs, '--not', ...haves];
      const { code, stderr } = await git.tryRun(create);
      if (stderr.includes('Refusing to create empty bundle')) return undefined;
      if (code !== 0) throw new Error(`git bundle failed: ${stderr.trim()}`);
      if (statSync(file).size > MAX_BUNDLE_BYTES) throw new Error('the commits to send are over the limit of 1 GB');
      return await this.#bus.put(() => createReadStream(file));
    } finally {
      rmSync(file, { force: true });
      await git.run(['update-ref', '--stdin'], refs.map((ref) => `delete ${ref}\n`).join(''));
    }
  }

  /** Downloads a bundle and adds its commits to the repository, without moving any ref. */
  async receive(git: Git, object: string): Promise<void> {
    const file = join(this.#dir, randomUUID());
    try {
      await this.#bus.get(object, (data) => pipeline(data, createWriteStream(file, { mode: 0o600 })));
      await git.run(['bundle', 'unbundle', file]);
    } finally {
      rmSync(file, { force: true });
    }
  }
}
