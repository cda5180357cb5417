import { type AndOr, type Command, forEachChild, parse, type Redirection, type SyntaxNode, type Word } from 'unbash';
import { readArgs } from './args.ts';
import { assign, call, type Reading, type Step } from './calls.ts';
import { type Ground, isDevice, UNKNOWN } from './places.ts';
import { either, expand, type Scope, textOf } from './words.ts';

export const LONGEST_COMMAND = 1_000_000;
const MOST_NODES = 50_000;
const MOST_STEPS = 1000;
const DEEPEST = 120;
/** In characters, after variables and braces have been expanded. */
const MOST_EXPANDED = 4_000_000;
/** The parser may search the rest of the text for the end of each of these. */
const OPENINGS = /[$<>]\(|\$[{[]|<</g;
/** The most that the number of openings times the length may come to. */
const MOST_SEARCHED = 50_000_000;

/** The shell after a command has succeeded, and after it has failed. An `exit` leaves neither. */
interface Outcome {
  ok?: Scope;
  failed?: Scope;
}

const both = (scope: Scope): Outcome => ({ ok: scope, failed: scope });
const merge = (a?: Scope, b?: Scope) => (a ? either(a, b) : b);

/** Lists all that a shell command would run, read and write, following `cd` and plain variables. */
export function readShell(source: string, folder: string, ground: Ground): Step[] {
  const steps: Step[] = [];
  const reading: Reading = { ground, steps, script };
  let [nodes, depth, characters, searched, expanded, overrun] = [0, 0, 0, 0, 0, false];

  function script(text: string, scope: Scope): Scope {
    characters += text.length;
    if (text.length > LONGEST_COMMAND || characters > 2 * LONGEST_COMMAND) overrun = true;
    if (!overrun) searched += (text.match(OPENINGS)?.length ?? 0) * text.length;
    if (searched > MOST_SEARCHED) overrun = true;
    if (overrun) return scope;
    if (text.includes(UNKNOWN)) steps.push({ kind: 'unclear', why: 'What it runs is known only once it runs.' });
    return after(parse(text), scope);
  }

  function counted(values: string[]): string[] {
    for (const value of values) expanded += value.length + 1;
    if (expanded > MOST_EXPANDED) overrun = true;
    return overrun ? [UNKNOWN] : values;
  }

  function valuesOf(word: Word, scope: Scope, split = true): string[] {
    return overrun ? [UNKNOWN] : counted(expand(word, scope, ground, split));
  }

  function after(node: SyntaxNode, scope: Scope): Scope {
    const { ok, failed } = walk(node, scope);
    return merge(ok, failed) ?? scope;
  }

  function walk(node: SyntaxNode, scope: Scope): Outcome {
    if (++nodes > MOST_NODES || steps.length > MOST_STEPS || depth > DEEPEST) overrun = true;
    if (overrun) return both(scope);
    depth++;
    const outcome = visit(node, scope);
    depth--;
    return outcome;
  }

  function visit(node: SyntaxNode, scope: Scope): Outcome {
    switch (node.type) {
      case 'Script':
      case 'CompoundList': {
        if (node.type === 'Script' && node.errors?.length)
          steps.push({ kind: 'unclear', why: 'It is not valid shell.' });
        let outcome = both(scope);
        for (const next of node.commands) outcome = walk(next, merge(outcome.ok, outcome.failed) ?? scope);
        return outcome;
      }
      case 'Statement': {
        const outcome = walk(node.command, scope);
        return node.background ? both(scope) : outcome;
      }
      case 'BraceGroup':
        return walk(node.body, scope);
      case 'AndOr':
        return chain(node, scope);
      case 'Command':
        return command(node, scope);
      case 'Redirected':
        for (const redirection of node.redirects) walk(redirection, scope);
        return walk(node.command, scope);
      case 'For':
      case 'Select': {
        for (const word of node.wordlist ?? []) walk(word, scope);
        const values = node.wordlist?.flatMap((word) => valuesOf(word, scope)) ?? [];
        // A glob stands for many turns, and a second turn shows a `cd` that goes further each time.
        const turns = values.length === 0 || values.length > 30 ? [UNKNOWN] : values;
        const turn = (now: Scope, value: string) => after(node.body, assign(reading, now, node.name.value, value));
        return both((turns.length === 1 ? [...turns, ...turns] : turns).reduce(turn, scope));
      }
      case 'While':
      case 'ArithmeticFor':
        return both(branches(node, branches(node, scope)));
      case 'Pipeline':
        // Each command of a real pipeline has a shell of its own; a lone one under `!` or `time` hasn't.
        if (node.commands.length === 1) return both(branches(node, scope));
        break;
      case 'If':
      case 'Elif':
      case 'Case':
      case 'CaseItem':
      case 'Function':
        return both(branches(node, scope));
      case 'Redirect':
        redirect(node, scope);
        break;
    }
    forEachChild(node, (child) => walk(child, scope));
    return both(scope);
  }

  /** Each child may or may not run. */
  function branches(node: SyntaxNode, scope: Scope): Scope {
    let now = scope;
    forEachChild(node, (child) => {
      now = either(after(child, now), now);
    });
    return now;
  }

  function chain({ commands, operators }: AndOr, scope: Scope): Outcome {
    let outcome: Outcome = { ok: scope };
    for (const [at, next] of commands.entries()) {
      const onFailure = operators[at - 1] === '||';
      const { ok, failed } = walk(next, (onFailure ? outcome.failed : outcome.ok) ?? scope);
      outcome = onFailure ? { ok: merge(outcome.ok, ok), failed } : { ok, failed: merge(failed, outcome.failed) };
    }
    return outcome;
  }

  function redirect({ operator, target }: Extract<Redirection, { type: 'Redirect' }>, scope: Scope): void {
    for (const path of target ? valuesOf(target, scope, false) : []) {
      if (isDevice(path) || (operator.endsWith('&') && /^(?:\d+-?|-)$/.test(path))) continue;
      if (/^\/dev\/(?:tcp|udp)\//.test(path)) steps.push({ kind: 'unclear', why: 'It opens a network connection.' });
      else steps.push({ kind: operator.includes('>') ? 'write' : 'read', path, folders: scope.folders });
    }
  }

  function inputOf({ redirects }: Command, scope: Scope): string | undefined {
    const last = redirects.findLast(({ operator }) => operator.startsWith('<'));
    if (last?.type === 'HereDoc')
      return counted([last.body.parts ? textOf(last.body.parts, scope, ground) : last.body.text])[0];
    return last?.type === 'HereString' && last.target ? valuesOf(last.target, scope, false)[0] : undefined;
  }

  function command(node: Command, scope: Scope): Outcome {
    forEachChild(node, (child) => walk(child, scope));
    if (overrun) return both(scope);
    const words = [node.name ?? [], node.args]
      .flat()
      .flatMap((arg) => (arg.type === 'Word' ? valuesOf(arg, scope) : []));
    let set = scope;
    for (const item of [...node.prefix, ...node.args]) {
      if (item.type !== 'Assignment') continue;
      const [value = ''] = item.value.type === 'Word' && !item.append ? valuesOf(item.value, set, false) : [UNKNOWN];
      set = assign(reading, set, item.name, value);
    }
    if (words.length === 0) return both(set);
    nodes += words.length;
    const ok = call(reading, words, set, inputOf(node, scope));
    if (words[0] === 'exit') return {};
    const sources = words[0] === 'source' || words[0] === '.';
    if (sources || node.args.some((arg) => arg.type === 'Assignment')) return both(ok);
    if (words[0] === 'read' || words[0] === 'unset') {
      const { operands } = readArgs(words.slice(1), '-d -n -p -t -u');
      return both(operands.reduce((now, name) => assign(reading, now, name, UNKNOWN), scope));
    }
    // Settings before a command hold for that command alone.
    return { ok: ok === set ? scope : ok, failed: scope };
  }

  try {
    script(source, { folders: [folder], variables: new Map() });
  } catch (error) {
    // The parser recurses without a limit of its own on some forms, such as functions within functions.
    if (!(error instanceof RangeError)) throw error;
    overrun = true;
  }
  return overrun ? [...steps, { kind: 'unclear', why: 'It is too long or too intricate to read.' }] : steps;
}
