import picomatch from 'picomatch';
import { matchesWildcards } from '../core/base/wildcards.ts';
import { isSystemProgram, programName } from './allow-list.ts';
import { isOption } from './args.ts';
import { gitArgs } from './git.ts';
import {
  baseName,
  expandTilde,
  isAbsolute,
  isKnown,
  type PathContext,
  type ResolvedPath,
  segmentMayMatch,
  withForwardSlashes,
} from './paths.ts';
import type { Rule } from './rules.ts';

// An allow rule must match precisely, while a deny rule matches every way of writing the same thing that we know of.

type CommandRule = Extract<Rule, { kind: 'command' }>;

/** Replaces the worktree's path with `$WORKTREE`, so that a rule made for one agent also matches for the others. */
export const withWorktreeVariable = (text: string, { root }: PathContext): string =>
  text.split(root).reduce((done, rest) => done + (/^[\w.-]/.test(rest) ? root : '$WORKTREE') + rest);

export function allowsCommand(rule: CommandRule, words: readonly string[], context: PathContext): boolean {
  const wanted = rule.words.map((word) => expandTilde(word, context.home));
  const same = (pattern: string, word: string) =>
    pattern === word ||
    pattern === withWorktreeVariable(word, context) ||
    (!rule.exact && matchesWildcards(pattern, word));
  if (rule.exact && wanted.length !== words.length) return false;
  return wanted.every((pattern, at) => {
    const word = words[at];
    if (word === undefined) return pattern === '*' && at === wanted.length - 1;
    return (
      same(pattern, word) ||
      word === rule.words[at] ||
      (at === 0 && isSystemProgram(word) && pattern === baseName(word))
    );
  });
}

const OPTION_ALIASES = new Map(Object.entries({ '--force': '-f', '--recursive': '-r', '-R': '-r' }));

function optionsOf(word: string): string[] {
  const options = word.startsWith('--') ? [word] : Array.from(word.slice(1, 30), (letter) => `-${letter}`);
  return options.map((option) => OPTION_ALIASES.get(option) ?? option);
}

/** The index of the first operand from `start` on that matches `pattern`, or -1. */
function findOperand(args: readonly string[], start: number, pattern: string, assumeUnknownMatches: boolean): number {
  for (let at = start; at < args.length; at++) {
    const word = args[at] ?? '';
    if (isOption(word)) continue;
    if ((assumeUnknownMatches && !isKnown(word)) || matchesWildcards(pattern, word) || word === `${pattern}/`)
      return at;
  }
  return -1;
}

/** Whether only options, their values and a toolchain such as `+nightly` stand before this argument. */
const isSubcommandPosition = (args: readonly string[], position: number): boolean =>
  args.slice(0, position).every((word, at) => isOption(word) || isOption(args[at - 1] ?? '') || word.startsWith('+'));

/** Whether the rule's operands occur in order among the arguments. The rule's first argument must be the subcommand. */
function hasOperands(wantedArgs: string[], args: readonly string[], assumeUnknownMatches: boolean): boolean {
  let start = 0;
  for (const [index, wanted] of wantedArgs.entries()) {
    if (isOption(wanted) || wanted === '*') continue;
    const at = findOperand(args, start, wanted, assumeUnknownMatches);
    if (at < 0 || (index === 0 && !isSubcommandPosition(args, at))) return false;
    // An unknown word may expand to any number of arguments, so it matches the remaining operands too.
    if (assumeUnknownMatches && !isKnown(args[at] ?? '')) return true;
    start = at + 1;
  }
  return true;
}

/**
 * Whether a deny rule matches a command. Options match in any order and position. Returns `maybe` if the answer depends
 * on a value that is known only once the command runs.
 */
export function deniesCommand(rule: CommandRule, words: readonly string[], context: PathContext): boolean | 'maybe' {
  const [wantedProgram = '', ...wantedArgs] = rule.words.map((word) => expandTilde(word, context.home));
  const [program = '', ...given] = words;
  const name = programName(program).toLowerCase();
  if (!matchesWildcards(programName(wantedProgram).toLowerCase(), name)) return false;
  const args = name === 'git' && !isOption(wantedArgs[0] ?? '') ? gitArgs(given).operands : given;
  const options = args.filter(isOption).flatMap(optionsOf);
  const hasOption = (wanted: string) =>
    options.some((option) => matchesWildcards(wanted, option) || option.startsWith(`${wanted}=`));

  const hasOptions = wantedArgs.filter(isOption).flatMap(optionsOf).every(hasOption);
  if (hasOptions && hasOperands(wantedArgs, args, false)) return true;
  const mayHaveOptions = hasOptions || args.some((word) => !isKnown(word.charAt(0)));
  return mayHaveOptions && hasOperands(wantedArgs, args, true) ? 'maybe' : false;
}

/** A path rule as one glob. As in `.gitignore`, a bare name matches at any depth. */
function globOf(pattern: string, context: PathContext): string {
  const path = withForwardSlashes(expandTilde(pattern, context.home)).replace(/(?<=.)\/$/, '');
  if (path === '.') return '**';
  if (!isAbsolute(path)) return path.includes('/') ? path.replace(/^\.\//, '') : `**/${path}`;
  const [, fixed = '', rest = ''] = /^([^*?{[]*)(\/.*|)$/s.exec(path) ?? [];
  return (fixed && withForwardSlashes(context.resolve(fixed))) + rest;
}

function covers(glob: string, path: string, nocase: boolean): boolean {
  if (path === glob || path.startsWith(glob === '/' ? glob : `${glob}/`)) return true;
  return picomatch.isMatch(path, [glob, `${glob}/**`], { dot: true, nocase, nonegate: true });
}

export function allowsPath(pattern: string, target: ResolvedPath, context: PathContext): boolean {
  const glob = globOf(pattern, context);
  const path = isAbsolute(glob) ? target.absolute : target.relative;
  return path !== undefined && covers(glob, path, false);
}

/**
 * Whether a deny rule matches a path, which may itself be a glob. With `recursive`, everything below the path is
 * affected too, so a rule for something inside it also matches.
 */
export function deniesPath(pattern: string, target: ResolvedPath, context: PathContext, recursive: boolean): boolean {
  const glob = globOf(pattern, context);
  const anywhere = glob.startsWith('**');
  const path = isAbsolute(glob) ? target.absolute : (target.relative ?? (anywhere ? target.absolute.slice(1) : ''));
  if (path === '') return false;
  if (covers(glob, path, true)) return true;
  const [wanted, given] = [glob.replace(/\/\*\*$/, '').split('/'), path === '.' ? [] : path.split('/')];
  if (anywhere)
    return wanted.length === 2 && /[^*]/.test(baseName(path)) && segmentMayMatch(baseName(path), wanted[1] ?? '');
  const samePrefix = wanted.slice(0, given.length).every((name, at) => segmentMayMatch(given[at] ?? '', name));
  return samePrefix && (recursive || given.length >= wanted.length);
}

export const urlOf = (text: string): URL | undefined => {
  const full = text.includes('://') ? text : `https://${text}`;
  return URL.canParse(full) ? new URL(full) : undefined;
};

/** A rule for a host also matches its subdomains. A port or a path narrows the rule. */
export function coversUrl(pattern: string, url: URL): boolean {
  const [, site = '', path = ''] = /^(?:\w+:\/\/)?([^/]*)(.*)$/s.exec(pattern) ?? [];
  const host = site.toLowerCase();
  const actual = /:\d+$/.test(host) ? url.host : url.hostname.replace(/\.$/, '');
  const below = path.replace(/\/$/, '');
  return (
    (matchesWildcards(host, actual) || matchesWildcards(`*.${host}`, actual)) &&
    (matchesWildcards(below, url.pathname) || matchesWildcards(`${below}/*`, url.pathname))
  );
}
