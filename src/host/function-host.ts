import { randomUUID } from 'node:crypto';
import type { Prompt } from '../agents/agent.ts';
import { TranscriptWriter } from '../agents/transcript-writer.ts';
import { messageOf } from '../core/base/errors.ts';
import type { ModelRequest } from '../core/base/models.ts';
import type { Committed, Session, TurnEnd } from '../core/base/outcomes.ts';
import type { AgentLink, CommitRequest, Host, Launch, Place } from './host.ts';

export interface AgentRequest extends Prompt {
  instructions: string;
  wish: ModelRequest;
  signal: AbortSignal;
  call: AgentLink['call'];
}

/** An agent that is a function. It keeps no history between prompts. */
export type AgentFunction = (request: AgentRequest) => Promise<{ text: string; maxTokens?: boolean }>;

interface FunctionAgent {
  launch: Launch;
  link: AgentLink;
  transcript: TranscriptWriter;
  turn?: AbortController;
}

const sessionOf = ([wish]: ModelRequest[], systemPrompt: boolean): Session => ({
  id: randomUUID(),
  reloaded: false,
  systemPrompt,
  ...wish,
});

const doNothing = async () => undefined;

function refuseFileAccess(): never {
  throw new Error('An agent that is a function has no files.');
}

/** Runs one run's agents in this process. It has no worktrees and runs no commands, so every check passes. */
export class FunctionHost implements Host {
  readonly #answer: AgentFunction;
  readonly #systemPrompt: boolean;
  readonly #agents = new Map<string, FunctionAgent>();

  /** With `systemPrompt`, the function passes the instructions on by itself, so prompts leave them out. */
  constructor(answer: AgentFunction, systemPrompt = false) {
    this.#systemPrompt = systemPrompt;
    this.#answer = answer;
  }

  prepare = async () => ({ conflicts: [] });
  inventory = async () => [];
  checkpoint = refuseFileAccess;
  judge = refuseFileAccess;
  evict = doNothing;
  hook = doNothing;
  check = async () => ({ fromScratch: true, rewritten: [] });
  save = doNothing;
  remove = doNothing;
  close = doNothing;
  choose = doNothing;

  async commit(_: Place, { head }: CommitRequest): Promise<Committed> {
    return { kind: 'committed', commit: head, base: head, changes: [] };
  }

  async launch({ name }: Place, launch: Launch, link: AgentLink): Promise<Session> {
    this.#agents.set(name, { launch, link, transcript: new TranscriptWriter((piece) => link.piece(piece)) });
    return sessionOf(launch.models, this.#systemPrompt);
  }

  async prompt({ name }: Place, prompt: Prompt, sent: () => void): Promise<TurnEnd> {
    const agent = this.#agents.get(name);
    if (!agent) return { reason: 'lost', words: '', detail: 'It was stopped.' };
    const { launch, link, transcript } = agent;
    agent.turn = new AbortController();
    const { signal } = agent.turn;
    const cancelled = new Promise<never>((_, reject) => signal.addEventListener('abort', reject));
    transcript.prompt(prompt.text);
    sent();
    try {
      const request = { ...prompt, instructions: launch.instructions, wish: launch.models[0] ?? {}, signal };
      // As with a process, the answer starts only once the engine has recorded that the prompt was sent.
      const answer = new Promise(setImmediate).then(() =>
        this.#answer({ ...request, call: (...args) => link.call(...args) }),
      );
      const { text, maxTokens } = await Promise.race([answer, cancelled]);
      transcript.text('reply', text);
      return { reason: 'finished', words: transcript.replyEnd, maxTokens };
    } catch (error) {
      return signal.aborted
        ? { reason: 'cancelled', words: '' }
        : { reason: 'error', words: '', detail: messageOf(error) };
    }
  }

  cancel({ name }: Place): void {
    this.#agents.get(name)?.turn?.abort();
  }

  async halt(place: Place): Promise<void> {
    this.cancel(place);
    this.#agents.delete(place.name);
  }
}
