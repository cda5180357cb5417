import { inheritedFrom } from '../../agents/environment.ts';
import type { Choice } from '../../agents/models.ts';
import { probe } from '../../agents/probe.ts';
import type { Processes } from '../../processes/processes.ts';
import type { Provider } from '../../protocol/provider.ts';

const PROBE_TIMEOUT_MS = 30_000;
const CACHE_MS = 10 * 60_000;

/** The models that each provider offers. Asking a provider starts its CLI, so the answers are cached. */
export class ModelLists {
  readonly #cache = new Map<string, { at: number; models: Promise<Choice[]> }>();
  readonly #probeOptions;
  readonly #processes: Processes;

  constructor(cwd: string, env: NodeJS.ProcessEnv, processes: Processes) {
    this.#probeOptions = { cwd, env: inheritedFrom(env), limitMs: PROBE_TIMEOUT_MS };
    this.#processes = processes;
  }

  /** A provider that is signed out has no models. */
  get(provider: Provider): Promise<Choice[]> {
    const key = JSON.stringify(provider);
    const cached = this.#cache.get(key);
    if (cached && Date.now() - cached.at < CACHE_MS) return cached.models;
    const options = { ...this.#probeOptions, signal: new AbortController().signal };
    const models = probe(provider, options, this.#processes).then((found) =>
      found.signIn === 'no' ? [] : found.models,
    );
    this.#cache.set(key, { at: Date.now(), models });
    return models;
  }
}
