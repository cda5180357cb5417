import { messageOf } from '../../core/base/errors.ts';
import type { Effect, EffectKind } from '../../core/effects/effect.ts';
import { keyOf } from '../../core/effects/effect.ts';
import { effectFailed, effectSucceeded, promptSent } from '../../core/effects/results.ts';
import type { Event } from '../../core/events/event.ts';
import type { GivenKnowledge } from '../../core/state/knowledge.ts';
import { log, startTimer } from '../../log/log.ts';
import type { RunResources } from './effect-context.ts';
import { perform } from './perform.ts';

/** Records the events that its argument returns. It is `RunDriver.update`. */
type Update = (getEvents: () => Event[]) => void;

/** Runs the effects of one run, each once, and records their results. */
export class EffectRunner {
  readonly #resources: RunResources;
  readonly #update: Update;
  /** By key. An effect stays here until its result has changed the run, or until it is no longer wanted. */
  readonly #started = new Map<string, AbortController>();
  readonly #running = new Set<Promise<void>>();

  constructor(resources: RunResources, update: Update) {
    this.#resources = resources;
    this.#update = update;
  }

  /** Starts those of the effects that have not been started, and aborts all others. */
  reconcile(effects: readonly Effect[]): void {
    const wanted = new Map(effects.map((effect) => [keyOf(effect), effect]));
    for (const [key, controller] of this.#started) {
      if (wanted.has(key)) continue;
      this.#started.delete(key);
      controller.abort();
    }
    for (const [key, effect] of wanted) if (!this.#started.has(key)) this.#start(key, effect);
  }

  abortAll(): void {
    for (const controller of this.#started.values()) controller.abort();
  }

  /** One promise for each effect that has not returned yet, aborted or not. */
  get running(): Promise<void>[] {
    return [...this.#running];
  }

  #start<Name extends EffectKind>(key: string, effect: Effect<Name>): void {
    const { run } = this.#resources;
    const controller = new AbortController();
    const { signal } = controller;
    this.#started.set(key, controller);

    const recordResult = (getEvents: () => Event[]) => {
      if (signal.aborted) return;
      this.#update(() => {
        const events = getEvents();
        // Forgetting the effect keeps it from being aborted, which would end what it started, such as an agent.
        if (events.length > 0) this.#started.delete(key);
        return events;
      });
    };
    // This may be called while the effect is being started, and one update must not run inside another.
    const onPromptSent = (prompt: Effect<'prompt'>, knowledge?: GivenKnowledge[]) =>
      queueMicrotask(() => {
        if (!signal.aborted) this.#update(() => promptSent(run, prompt, knowledge));
      });

    const elapsed = startTimer();
    const ending = () => ({ runId: run.id, effect, ms: elapsed(), aborted: signal.aborted });
    log.info('effect started', { runId: run.id, effect });
    const running = perform<Name>({ ...this.#resources, signal, onPromptSent }, effect)
      .then(
        (result) => {
          log.info('effect ended', ending());
          recordResult(() => effectSucceeded<Name>(run, effect, result, Date.now()));
        },
        (error) => {
          // Throwing is how most effects answer an abort, so that is no failure.
          if (signal.aborted) log.info('effect ended', ending());
          else log.error('effect failed', error, ending());
          recordResult(() => effectFailed<Name>(run, effect, messageOf(error), Date.now()));
        },
      )
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }
}
