import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Checked } from '../../core/base/outcomes.ts';
import type { Secrets } from '../../secrets/secrets.ts';

const MAX_FILES = 32;

/** What the checks said of one tree. */
export interface CachedCheck extends Checked {
  /** Stands for the commands and set-up that gave it. Without it, only the test report may be used again. */
  setting?: string;
  ms: number;
  /** The checks ran before the queue asked for this tree, and the queue has not been given the result yet. */
  early?: boolean;
}

/**
 * The latest results of the checks in one run, as a file for each tree. They are too large for the journal, since they name every
 * test. One that is missing only costs a run of the checks, or a comparison of test reports.
 */
export class CheckCache {
  readonly #dir: string;
  readonly #secrets: Secrets;

  constructor(runDir: string, secrets: Secrets) {
    this.#dir = join(runDir, 'trail', 'checks');
    this.#secrets = secrets;
  }

  /** Reading counts as a use, so the result for the run's branch is never the one that is dropped. */
  get(tree: string): CachedCheck | undefined {
    const file = join(this.#dir, `${tree}.json`);
    if (!existsSync(file)) return undefined;
    utimesSync(file, new Date(), new Date());
    return JSON.parse(readFileSync(file, 'utf8'));
  }

  set(tree: string, checked: CachedCheck): void {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(join(this.#dir, `${tree}.json`), JSON.stringify(this.#secrets.maskData(checked)), {
      mode: 0o600,
    });
    const newestFirst = this.#files().sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
    for (const file of newestFirst.slice(MAX_FILES)) rmSync(file);
  }

  /** After the environment has broken, no green result may be reused, and no red one shows that a check is flaky. */
  distrustAll(): void {
    for (const file of this.#files()) {
      const { setting, ...rest }: CachedCheck = JSON.parse(readFileSync(file, 'utf8'));
      if (setting) writeFileAtomic.sync(file, JSON.stringify(rest));
    }
  }

  #files(): string[] {
    const names = existsSync(this.#dir) ? readdirSync(this.#dir) : [];
    return names.filter((name) => name.endsWith('.json')).map((name) => join(this.#dir, name));
  }
}
