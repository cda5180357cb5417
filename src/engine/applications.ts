import { messageOf } from '../core/base/errors.ts';
import { refused } from '../git/apply.ts';
import type { Applied } from './apply.ts';

/** Keeps track of `apply` for each run, so that a page that did not ask for it can show it too. */
export class Applications {
  readonly #underWay = new Map<string, Promise<Applied>>();
  readonly #latest = new Map<string, Applied>();

  /** Calls `apply`, unless that is under way for the run already. Then it shares that result. */
  once(runId: string, apply: () => Promise<Applied>): Promise<Applied> {
    const earlier = this.#underWay.get(runId);
    if (earlier) return earlier;
    const applying = apply();
    const end = (result: Applied) => {
      this.#underWay.delete(runId);
      this.#latest.set(runId, result);
    };
    this.#underWay.set(runId, applying);
    applying.then(end, (error) => end(refused(messageOf(error))));
    return applying;
  }

  /** `latest` is how the last one in this process ended. */
  stateOf(runId: string): { isApplying: boolean; latest?: Applied } {
    return { isApplying: this.#underWay.has(runId), latest: this.#latest.get(runId) };
  }
}
