import picomatch from 'picomatch';
import { matchesWildcards } from '../core/base/wildcards.ts';
import { isSystemProgram, programName } from './allow-list.ts';
import { isOption } from './args.ts';
import { gitArgs } from './git.ts';
import { atHome, baseName, type Ground, isAbsolute, isKnown, mayName, type Place, slashed } from './places.ts';
import type { Rule } from './rules.ts';

// An allow rule must clearly fit, while a deny rule takes in every spelling that we can think of.

type CommandRule = Extract<Rule, { kind: 'command' }>;

/** The same text for every agent, whatever its worktree. */
export const portable = (text: string, { root }: Ground): string =>
  text.split(root).reduce((done, rest) => done + (/^[\w.-]/.test(rest) ? root : '$WORKTREE') + rest);

export function allowsCommand(rule: CommandRule, words: readonly string[], ground: Ground): boolean {
  const wanted = rule.words.map((word) => atHome(word, ground.home));
  const same = (pattern: string, word: string) =>
    pattern === word || pattern === portable(word, ground) || (!rule.exact && matchesWildcards(pattern, word));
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

const LONG_FORMS = new Map(Object.entries({ '--force': '-f', '--recursive': '-r', '-R': '-r' }));

function optionsOf(word: string): string[] {
  const options = word.startsWith('--') ? [word] : Array.from(word.slice(1, 30), (letter) => `-${letter}`);
  return options.map((option) => LONG_FORMS.get(option) ?? option);
}

/** Options count in any order and place. `maybe` when it depends on a value that is known only later. */
export function deniesCommand(rule: CommandRule, words: readonly string[], ground: Ground): boolean | 'maybe' {
  const [wantedProgram = '', ...wantedArgs] = rule.words.map((word) => atHome(word, ground.home));
  const [program = '', ...given] = words;
  const name = programName(program).toLowerCase();
  if (!matchesWildcards(programName(wantedProgram).toLowerCase(), name)) return false;
  const args = name === 'git' && !isOption(wantedArgs[0] ?? '') ? gitArgs(given).operands : given;
  const options = args.filter(isOption).flatMap(optionsOf);
  const hasOption = (wanted: string) =>
    options.some((option) => matchesWildcards(wanted, option) || option.startsWith(`${wanted}=`));

  function matches(unknownFits: boolean): boolean {
    const lacksOption = !wantedArgs.filter(isOption).flatMap(optionsOf).every(hasOption);
    if (lacksOption && !(unknownFits && args.some((word) => !isKnown(word.charAt(0))))) return false;
    let at = 0;
    return wantedArgs.every((wanted, index) => {
      if (isOption(wanted) || wanted === '*') return true;
      for (; at < args.length; at++) {
        const word = args[at] ?? '';
        if (isOption(word)) continue;
        if (unknownFits && !isKnown(word)) return true;
        if (matchesWildcards(wanted, word) || word === `${wanted}/`) return ++at > 0;
        // The subcommand comes first, after nothing but options and their values.
        if (index === 0 && !isOption(args[at - 1] ?? '') && !word.startsWith('+')) return false;
      }
      return false;
    });
  }
  return matches(false) || (matches(true) && 'maybe');
}

/** A path rule as one glob. As in `.gitignore`, a bare name matches at any depth. */
function globOf(pattern: string, ground: Ground): string {
  const path = slashed(atHome(pattern, ground.home)).replace(/(?<=.)\/$/, '');
  if (path === '.') return '**';
  if (!isAbsolute(path)) return path.includes('/') ? path.replace(/^\.\//, '') : `**/${path}`;
  const [, fixed = '', rest = ''] = /^([^*?{[]*)(\/.*|)$/s.exec(path) ?? [];
  return (fixed && slashed(ground.resolve(fixed))) + rest;
}

function covers(glob: string, path: string, nocase: boolean): boolean {
  if (path === glob || path.startsWith(glob === '/' ? glob : `${glob}/`)) return true;
  return picomatch.isMatch(path, [glob, `${glob}/**`], { dot: true, nocase, nonegate: true });
}

export function allowsPath(pattern: string, place: Place, ground: Ground): boolean {
  const glob = globOf(pattern, ground);
  const path = isAbsolute(glob) ? place.absolute : place.relative;
  return path !== undefined && covers(glob, path, false);
}

/** The place may itself be a glob. With `whole`, all that lies below it is meant too. */
export function deniesPath(pattern: string, place: Place, ground: Ground, whole: boolean): boolean {
  const glob = globOf(pattern, ground);
  const anywhere = glob.startsWith('**');
  const path = isAbsolute(glob) ? place.absolute : (place.relative ?? (anywhere ? place.absolute.slice(1) : ''));
  if (path === '') return false;
  if (covers(glob, path, true)) return true;
  const [wanted, given] = [glob.replace(/\/\*\*$/, '').split('/'), path === '.' ? [] : path.split('/')];
  if (anywhere) return wanted.length === 2 && /[^*]/.test(baseName(path)) && mayName(baseName(path), wanted[1] ?? '');
  const meet = wanted.slice(0, given.length).every((name, at) => mayName(given[at] ?? '', name));
  return meet && (whole || given.length >= wanted.length);
}

export const urlOf = (text: string): URL | undefined => {
  const full = text.includes('://') ? text : `https://${text}`;
  return URL.canParse(full) ? new URL(full) : undefined;
};

/** A host covers its subdomains. A port or a path narrows the rule. */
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
