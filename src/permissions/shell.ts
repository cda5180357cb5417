import {
  type AndOr,
  type Command,
  type For,
  forEachChild,
  parse,
  type Redirection,
  type Select,
  type SyntaxNode,
  type Word,
} from 'unbash';
import { parseArgs } from './args.ts';
import { type Analysis, assign, KNOWN_ONLY_LATER, recordCall, type Step } from './calls.ts';
import { expandToText, expandWord, mergeStates, type ShellState } from './expansion.ts';
import { isLoopback } from './network.ts';
import { isDevice, type PathContext, UNKNOWN } from './paths.ts';

export const MAX_COMMAND_LENGTH = 1_000_000;
const MAX_NODES = 50_000;
const MAX_STEPS = 1000;
const MAX_DEPTH = 120;
const MAX_LOOP_VALUES = 30;
/** The most characters that a command may come to after its variables and braces have been expanded. */
const MAX_EXPANDED = 4_000_000;
/** For each of these openings, the parser may search all the rest of the text for the matching end. */
const OPENINGS = /[$<>]\(|\$[{[]|<</g;
/** The limit on the number of openings times the length of the text, which bounds the parser's time. */
const MAX_SEARCHED = 50_000_000;

/** The state of the shell after a command has succeeded, and after it has failed. After `exit` there is neither. */
interface Outcome {
  ok?: ShellState;
  failed?: ShellState;
}

const eitherWay = (state: ShellState): Outcome => ({ ok: state, failed: state });
const merge = (a?: ShellState, b?: ShellState) => (a ? mergeStates(a, b) : b);

/** Walks the syntax tree of one command and collects its steps. It stops once any of the limits above is exceeded. */
class ShellAnalysis implements Analysis {
  readonly context: PathContext;
  readonly steps: Step[] = [];
  overLimit = false;
  #nodes = 0;
  #depth = 0;
  #parsedCharacters = 0;
  #searchedCharacters = 0;
  #expandedCharacters = 0;

  constructor(context: PathContext) {
    this.context = context;
  }

  script(source: string, state: ShellState): ShellState {
    this.#parsedCharacters += source.length;
    if (source.length > MAX_COMMAND_LENGTH || this.#parsedCharacters > 2 * MAX_COMMAND_LENGTH) this.overLimit = true;
    if (!this.overLimit) this.#searchedCharacters += (source.match(OPENINGS)?.length ?? 0) * source.length;
    if (this.#searchedCharacters > MAX_SEARCHED) this.overLimit = true;
    if (this.overLimit) return state;
    if (source.includes(UNKNOWN)) this.#unclear(KNOWN_ONLY_LATER, true);
    return this.#stateAfter(parse(source), state);
  }

  #unclear(why: string, confinable = false): void {
    this.steps.push({ kind: 'unclear', why, confinable });
  }

  #countExpansion(values: string[]): string[] {
    for (const value of values) this.#expandedCharacters += value.length + 1;
    if (this.#expandedCharacters > MAX_EXPANDED) this.overLimit = true;
    return this.overLimit ? [UNKNOWN] : values;
  }

  #expand(word: Word, state: ShellState, split = true): string[] {
    return this.overLimit ? [UNKNOWN] : this.#countExpansion(expandWord(word, state, this.context, split));
  }

  #stateAfter(node: SyntaxNode, state: ShellState): ShellState {
    const { ok, failed } = this.#walk(node, state);
    return merge(ok, failed) ?? state;
  }

  #walk(node: SyntaxNode, state: ShellState): Outcome {
    if (++this.#nodes > MAX_NODES || this.steps.length > MAX_STEPS || this.#depth > MAX_DEPTH) this.overLimit = true;
    if (this.overLimit) return eitherWay(state);
    this.#depth++;
    const outcome = this.#visit(node, state);
    this.#depth--;
    return outcome;
  }

  #visit(node: SyntaxNode, state: ShellState): Outcome {
    switch (node.type) {
      case 'Script':
        if (node.errors?.length) this.#unclear('It is not valid shell.');
        return this.#sequence(node.commands, state);
      case 'CompoundList':
        return this.#sequence(node.commands, state);
      case 'Statement': {
        const outcome = this.#walk(node.command, state);
        return node.background ? eitherWay(state) : outcome;
      }
      case 'BraceGroup':
        return this.#walk(node.body, state);
      case 'AndOr':
        return this.#andOr(node, state);
      case 'Command':
        return this.#command(node, state);
      case 'Redirected':
        for (const redirection of node.redirects) this.#walk(redirection, state);
        return this.#walk(node.command, state);
      case 'For':
      case 'Select':
        return eitherWay(this.#forLoop(node, state));
      case 'While':
      case 'ArithmeticFor':
        // A second pass shows a `cd` that goes further in each iteration.
        return eitherWay(this.#branches(node, this.#branches(node, state)));
      case 'Pipeline':
        // Each command of a real pipeline runs in a subshell. A single command under `!` or `time` does not.
        if (node.commands.length === 1) return eitherWay(this.#branches(node, state));
        break;
      case 'If':
      case 'Elif':
      case 'Case':
      case 'CaseItem':
      case 'Function':
        return eitherWay(this.#branches(node, state));
      case 'Redirect':
        this.#redirect(node, state);
        break;
    }
    forEachChild(node, (child) => this.#walk(child, state));
    return eitherWay(state);
  }

  #sequence(commands: readonly SyntaxNode[], state: ShellState): Outcome {
    let outcome = eitherWay(state);
    for (const next of commands) outcome = this.#walk(next, merge(outcome.ok, outcome.failed) ?? state);
    return outcome;
  }

  #forLoop({ name, wordlist = [], body }: For | Select, state: ShellState): ShellState {
    for (const word of wordlist) this.#walk(word, state);
    const given = wordlist.flatMap((word) => this.#expand(word, state));
    const values = given.length === 0 || given.length > MAX_LOOP_VALUES ? [UNKNOWN] : given;
    // A single value may be a glob that stands for many. A second pass shows a `cd` that goes further each time.
    const passes = values.length === 1 ? [...values, ...values] : values;
    return passes.reduce((current, value) => this.#stateAfter(body, assign(this, current, name.value, value)), state);
  }

  /** Walks the children of a node of which each may or may not run. */
  #branches(node: SyntaxNode, state: ShellState): ShellState {
    let current = state;
    forEachChild(node, (child) => {
      current = mergeStates(this.#stateAfter(child, current), current);
    });
    return current;
  }

  #andOr({ commands, operators }: AndOr, state: ShellState): Outcome {
    let outcome: Outcome = { ok: state };
    for (const [at, next] of commands.entries()) {
      const onFailure = operators[at - 1] === '||';
      const { ok, failed } = this.#walk(next, (onFailure ? outcome.failed : outcome.ok) ?? state);
      outcome = onFailure ? { ok: merge(outcome.ok, ok), failed } : { ok, failed: merge(failed, outcome.failed) };
    }
    return outcome;
  }

  #redirect({ operator, target }: Extract<Redirection, { type: 'Redirect' }>, state: ShellState): void {
    if (!target) return;
    const kind = operator.includes('>') ? 'write' : 'read';
    for (const path of this.#expand(target, state, false)) {
      const isDescriptor = operator.endsWith('&') && /^(?:\d+-?|-)$/.test(path);
      if (isDevice(path) || isDescriptor) continue;
      const [, address] = /^\/dev\/(?:tcp|udp)\/(.*)/s.exec(path) ?? [];
      if (address !== undefined) this.#unclear('It opens a network connection.', isLoopback(address));
      else this.steps.push({ kind, path, folders: state.folders });
    }
  }

  /** The text that a here-document or here-string gives the command as its input. */
  #inputOf({ redirects }: Command, state: ShellState): string | undefined {
    const last = redirects.findLast(({ operator }) => operator.startsWith('<'));
    if (last?.type === 'HereDoc') {
      const { parts, text } = last.body;
      return this.#countExpansion([parts ? expandToText(parts, state, this.context) : text])[0];
    }
    return last?.type === 'HereString' && last.target ? this.#expand(last.target, state, false)[0] : undefined;
  }

  #applyAssignments({ prefix, args }: Command, state: ShellState): ShellState {
    let current = state;
    for (const item of [...prefix, ...args]) {
      if (item.type !== 'Assignment') continue;
      const [value = ''] =
        item.value.type === 'Word' && !item.append ? this.#expand(item.value, current, false) : [UNKNOWN];
      current = assign(this, current, item.name, value);
    }
    return current;
  }

  #command(node: Command, state: ShellState): Outcome {
    forEachChild(node, (child) => this.#walk(child, state));
    if (this.overLimit) return eitherWay(state);
    const words = [node.name ?? [], node.args]
      .flat()
      .flatMap((arg) => (arg.type === 'Word' ? this.#expand(arg, state) : []));
    const assigned = this.#applyAssignments(node, state);
    if (words.length === 0) return eitherWay(assigned);
    this.#nodes += words.length;
    const ok = recordCall(this, words, assigned, this.#inputOf(node, state));

    const [program, ...args] = words;
    if (program === 'exit') return {};
    const declaresVariables = node.args.some((arg) => arg.type === 'Assignment');
    if (program === 'source' || program === '.' || declaresVariables) return eitherWay(ok);
    if (program === 'read' || program === 'unset') {
      const { operands } = parseArgs(args, '-d -n -p -t -u');
      return eitherWay(operands.reduce((current, name) => assign(this, current, name, UNKNOWN), state));
    }
    // Assignments in front of a command hold for that command alone.
    return { ok: ok === assigned ? state : ok, failed: state };
  }
}

/** Lists all that a shell command would run, read and write, following `cd` and plain variables. */
export function analyzeShell(source: string, folder: string, context: PathContext): Step[] {
  const analysis = new ShellAnalysis(context);
  try {
    analysis.script(source, { folders: [folder], variables: new Map() });
    if (!analysis.overLimit && analysis.steps.length <= MAX_STEPS) return analysis.steps;
  } catch (error) {
    // The parser has no limit on its recursion, so forms such as functions within functions can overflow the stack.
    if (!(error instanceof RangeError)) throw error;
  }
  return [...analysis.steps, { kind: 'unclear', why: 'It is too long or too intricate to read.' }];
}
