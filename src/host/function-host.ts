import { randomUUID } from 'node:crypto';
import type { Prompt } from '../agents/agent.ts';
import { Scribe } from '../agents/scribe.ts';
import { messageOf } from '../core/base/errors.ts';
import type { ModelRequest } from '../core/base/models.ts';
import type { Committed, Session, TurnEnd } from '../core/base/outcomes.ts';
import type { AgentLink, CommitRequest, Host, Launch, Place } from './host.ts';

export interface Question extends Prompt {
  instructions: string;
  wish: ModelRequest;
  signal: AbortSignal;
  call: AgentLink['call'];
}

/** An agent that is a function. It remembers nothing, and gives its reply. */
export type Answerer = (question: Question) => Promise<{ text: string; maxTokens?: boolean }>;

interface Seat {
  launch: Launch;
  link: AgentLink;
  scribe: Scribe;
  turn?: AbortController;
}

const sessionOf = ([wish]: ModelRequest[], systemPrompt: boolean): Session => ({
  id: randomUUID(),
  reloaded: false,
  systemPrompt,
  ...wish,
});

const nothing = async () => undefined;

function never(): never {
  throw new Error('An agent that is a function has no files.');
}

/** Runs one run's agents in this process. It has no worktrees and runs no commands, so every check passes. */
export class FunctionHost implements Host {
  readonly #answer: Answerer;
  readonly #systemPrompt: boolean;
  readonly #seats = new Map<string, Seat>();

  /** With `systemPrompt`, the function passes the instructions on by itself, so prompts leave them out. */
  constructor(answer: Answerer, systemPrompt = false) {
    this.#systemPrompt = systemPrompt;
    this.#answer = answer;
  }

  prepare = async () => ({ conflicts: [] });
  inventory = async () => [];
  checkpoint = never;
  judge = never;
  evict = nothing;
  hook = nothing;
  check = async () => ({ fromScratch: true, rewritten: [] });
  save = nothing;
  remove = nothing;
  close = nothing;
  choose = nothing;

  async commit(_: Place, { head }: CommitRequest): Promise<Committed> {
    return { kind: 'committed', commit: head, base: head, changes: [] };
  }

  async launch({ name }: Place, launch: Launch, link: AgentLink): Promise<Session> {
    this.#seats.set(name, { launch, link, scribe: new Scribe((piece) => link.piece(piece)) });
    return sessionOf(launch.models, this.#systemPrompt);
  }

  async prompt({ name }: Place, prompt: Prompt, sent: () => void): Promise<TurnEnd> {
    const seat = this.#seats.get(name);
    if (!seat) return { reason: 'lost', words: '', detail: 'It was stopped.' };
    const { launch, link, scribe } = seat;
    seat.turn = new AbortController();
    const { signal } = seat.turn;
    const cancelled = new Promise<never>((_, reject) => signal.addEventListener('abort', reject));
    scribe.prompt(prompt.text);
    sent();
    try {
      const question = { ...prompt, instructions: launch.instructions, wish: launch.models[0] ?? {}, signal };
      // As with a process, the answer starts only once the engine has recorded that the prompt is out.
      const answer = new Promise(setImmediate).then(() =>
        this.#answer({ ...question, call: (...args) => link.call(...args) }),
      );
      const { text, maxTokens } = await Promise.race([answer, cancelled]);
      scribe.text('reply', text);
      return { reason: 'finished', words: scribe.words, maxTokens };
    } catch (error) {
      return signal.aborted
        ? { reason: 'cancelled', words: '' }
        : { reason: 'error', words: '', detail: messageOf(error) };
    }
  }

  cancel({ name }: Place): void {
    this.#seats.get(name)?.turn?.abort();
  }

  async halt(place: Place): Promise<void> {
    this.cancel(place);
    this.#seats.delete(place.name);
  }
}
