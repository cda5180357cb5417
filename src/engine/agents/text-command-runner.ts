import { quote } from '../../core/base/text.ts';
import type { Outcome } from '../../core/commands/decide.ts';
import { tell } from '../../core/rules/inbox.ts';
import type { Agent } from '../../core/state/agent.ts';
import type { TextCommand } from '../../protocol/text-form.ts';
import type { RunDriver } from '../run-driver.ts';

/** How many turns in a row an agent may be prompted only to read the answers to its text commands. */
const MAX_ANSWER_TURNS = 10;
/** Answers are dropped while the agent's inbox holds this many messages. */
const MAX_INBOX_SIZE = 50;
/** The commands of a turn run back to back, and no other run advances meanwhile. */
const MAX_COMMANDS_PER_TURN = 1000;

const TOO_MANY_COMMANDS: TextCommand = {
  error: `A turn may hold ${MAX_COMMANDS_PER_TURN} commands. Those after that were not carried out.`,
};

type Execute = (name: string, args: unknown) => Outcome;

interface Answer {
  heading: string;
  text: string;
  /** It is an error or the answer to a query, so it is worth a prompt of its own. Others wait for the next prompt. */
  urgent: boolean;
}

/** Runs the commands that an agent without tools writes in its reply, and puts their answers in its inbox. */
export class TextCommandRunner {
  readonly #driver: RunDriver;
  readonly #agent: Agent;
  readonly #execute: Execute;
  #commandsInTurn = 0;
  /** The numbers of the latest consecutive turns that had an urgent answer. */
  readonly #answerTurns = new Set<number>();

  constructor(driver: RunDriver, agent: Agent, execute: Execute) {
    this.#driver = driver;
    this.#agent = agent;
    this.#execute = execute;
  }

  startTurn(): void {
    this.#commandsInTurn = 0;
  }

  run(commands: TextCommand[] = []): void {
    for (const command of this.#withinLimit(commands)) {
      const answer = this.#answer(command);
      const inboxIsFull = this.#agent.inbox.length >= MAX_INBOX_SIZE && command !== TOO_MANY_COMMANDS;
      if (!this.#agent.ended && !inboxIsFull) this.#deliver(answer);
    }
  }

  /** The first command past the limit becomes an error that says so, and later ones are dropped. */
  #withinLimit(commands: TextCommand[]): TextCommand[] {
    const remaining = MAX_COMMANDS_PER_TURN - this.#commandsInTurn;
    this.#commandsInTurn += commands.length;
    if (remaining < 0) return [];
    return commands.length > remaining ? [...commands.slice(0, remaining), TOO_MANY_COMMANDS] : commands;
  }

  #answer(command: TextCommand): Answer {
    if ('error' in command) {
      return { heading: 'A command in your last reply was broken', text: command.error, urgent: true };
    }
    const { ok, text, events } = this.#execute(command.name, command.args);
    const heading = `Your earlier ${command.name} ${ok ? 'was answered' : 'was refused'}`;
    return { heading, text, urgent: !ok || events.length === 0 };
  }

  #deliver({ heading, text, urgent }: Answer): void {
    const { id, turns } = this.#agent;
    if (!this.#answerTurns.has(turns - 1) && !this.#answerTurns.has(turns)) this.#answerTurns.clear();
    if (urgent) this.#answerTurns.add(turns);
    const wakes = urgent && this.#answerTurns.size <= MAX_ANSWER_TURNS ? 'now' : 'never';
    this.#driver.update(() => [tell(id, `${heading}:\n${quote('the crew', text)}`, wakes)]);
  }
}
