import { parseArgs } from './args.ts';
import { type Classification, NOT_LISTED, READ_ONLY, writing } from './classification.ts';
import { baseName, isAbsolute } from './paths.ts';

type Classifier = (args: string[]) => Classification;

const writesOperands =
  (valueOptions = '', skip = 0): Classifier =>
  (args) => ({ category: 'change', writes: parseArgs(args, valueOptions).operands.slice(skip) });

const writesOption =
  (output: string, valueOptions = ''): Classifier =>
  (args) =>
    writing(parseArgs(args, `${output} ${valueOptions}`).values(output));

const removes: Classifier = (args) => ({ category: 'change', removes: parseArgs(args).operands });

/**
 * The sources and destinations of `cp`, `mv` or `ln`. The disk is not consulted, so the last operand counts as a folder
 * only if it is written like one or there are several sources.
 */
function transfer(args: string[], valueOptions = ''): { sources: string[]; writes: string[] } {
  const { operands, values } = parseArgs(args, `-t --target-directory -S --suffix ${valueOptions}`);
  const [named] = values('-t --target-directory');
  const sources = named === undefined && operands.length > 1 ? operands.slice(0, -1) : operands;
  const target = named ?? (operands.length > 1 ? operands.at(-1) : undefined) ?? '.';
  const isFolder = named !== undefined || sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target);
  return { sources, writes: isFolder ? sources.map((source) => `${target}/${baseName(source)}`) : [target] };
}

/** A later part of the command could write through a new link, so the link's target must be in the worktree too. */
function link(args: string[]): Classification {
  const { sources, writes } = transfer(args);
  const { has } = parseArgs(args);
  const folder = has('-s --symbolic') && !has('-r --relative') ? (writes[0] ?? '').replace(/[^/]{1,255}$/, '') : '';
  return {
    category: 'change',
    writes,
    worksOn: sources.map((source) => (isAbsolute(source) ? source : folder + source)),
  };
}

/** Matches sed's `w` (write a file) and `e` (execute) commands, alone or as flags of `s`. */
const SED_WRITES_OR_EXECUTES = /(?:^|[;{}\n\d$])\s?[wWe](?:\s|$)|[/|#][gpiI]{0,3}(?:[wW]\s|e[gpiI]{0,3}(?:$|[;\s]))/;

function sed(args: string[]): Classification {
  // Reduces BSD's `-i ''` and GNU's `-i.bak` to a plain `-i`.
  const normalized = args.filter((word) => word !== '').map((word) => word.replace(/^(-[nErsz]*i).+/, '$1'));
  const { operands, has, values } = parseArgs(normalized, '-e --expression -f --file -l');
  const given = has('-e --expression -f --file');
  const scripts = given ? values('-e --expression') : operands.slice(0, 1);
  const classification = has('-i -I --in-place') ? writing(operands.slice(given ? 0 : 1)) : READ_ONLY;
  return scripts.some((script) => SED_WRITES_OR_EXECUTES.test(script))
    ? { ...classification, category: 'other' }
    : classification;
}

function awk(args: string[]): Classification {
  const writesOrExecutes = /\bsystem\b|\|\s?getline|\bprintf?\b[^;{}\n]{0,200}(?:>|\|)|^inplace$/;
  return args.some((word) => writesOrExecutes.test(word.replace(/"[^"\n]{0,200}"/g, '""'))) ? NOT_LISTED : READ_ONLY;
}

/** The folders that `find` starts from. */
export function findRoots(args: string[]): string[] {
  const rest = args.filter((word) => !/^-[HLPE]$/.test(word));
  const end = rest.findIndex((word) => /^[-(!]/.test(word));
  const roots = end < 0 ? rest : rest.slice(0, end);
  return roots.length > 0 ? roots : ['.'];
}

/** Globs that stand for the results of `find`. With no test of the name, the result is the whole starting folder. */
export function findResults(args: string[]): string[] {
  const test = args.findIndex(
    (word, at) => /^-i?(?:name|path|regex)$/.test(word) && !/^(?:!|-not)$/.test(args[at - 1] ?? ''),
  );
  const name = args[test]?.endsWith('name') ? args[test + 1] : '*';
  return findRoots(args).map((root) => (test < 0 && !args.includes('-empty') ? root : `${root}/${name}`));
}

function find(args: string[]): Classification {
  const writes = args.filter((_, at) => /^-f(?:print[f0]?|ls)$/.test(args[at - 1] ?? ''));
  return args.includes('-delete') ? { category: 'change', writes, removes: findResults(args) } : writing(writes);
}

function tar([first = '', ...rest]: string[]): Classification {
  const args = [first.startsWith('-') ? first : `-${first}`, ...rest];
  const { has, values } = parseArgs(args, '-f --file -C --directory');
  if (has('-P -I --absolute-names --to-command --use-compress-program --checkpoint-action --remove-files'))
    return NOT_LISTED;
  if (has('-t --list')) return READ_ONLY;
  if (has('-x --extract')) return { category: 'change', worksOn: values('-C --directory') };
  return writing(values('-f --file').filter((file) => file !== '-'));
}

function unzip(args: string[]): Classification {
  const { has, values } = parseArgs(args, '-d');
  return has('-l -p -t -v') ? READ_ONLY : { category: 'change', worksOn: values('-d') };
}

function patch(args: string[]): Classification {
  const { operands, has, values } = parseArgs(args, '-p -i --input -o --output -d --directory');
  if (has('--dry-run')) return READ_ONLY;
  return {
    category: 'change',
    writes: [...operands.slice(0, 1), ...values('-o --output')],
    worksOn: values('-d --directory'),
  };
}

function compress(args: string[]): Classification {
  const { operands, has } = parseArgs(args);
  return has('-c --stdout -l --list -t --test') ? READ_ONLY : writing(operands);
}

function yq(args: string[]): Classification {
  const { operands, has } = parseArgs(args);
  return has('-i --inplace --in-place') ? writing(operands.slice(1)) : READ_ONLY;
}

/** A program that is read-only unless one of these options is given. */
const readOnlyUnless =
  (options: string): Classifier =>
  (args) =>
    parseArgs(args).has(options) ? NOT_LISTED : READ_ONLY;

export const FILE_COMMANDS: ReadonlyMap<string, Classifier> = new Map(
  Object.entries<Classifier>({
    rm: removes,
    rmdir: removes,
    unlink: removes,
    rimraf: removes,
    mkdir: writesOperands('-m --mode'),
    touch: writesOperands('-d --date -t -r --reference'),
    truncate: writesOperands('-s --size -r --reference'),
    // A mode such as `-x` looks like an option.
    chmod: (args) => writesOperands('', 1)(args.map((word) => word.replace(/^-(?=[rwx]+$)/, 'a-'))),
    tee: (args) => writing(parseArgs(args).operands),
    cp: (args) => (parseArgs(args).has('-s -l') ? link(args) : { category: 'change', writes: transfer(args).writes }),
    mv: (args) => ({ category: 'change', writes: transfer(args).writes, removes: transfer(args).sources }),
    ln: link,
    dd: (args) => writing(args.filter((word) => word.startsWith('of=')).map((word) => word.slice(3))),
    sort: writesOption('-o --output', '-k -t'),
    shuf: writesOption('-o --output'),
    tree: writesOption('-o', '-I -P -L'),
    iconv: writesOption('-o --output', '-f -t'),
    base64: writesOption('-o --output'),
    uniq: (args) => writing(parseArgs(args, '-f -s -w').operands.slice(1)),
    xxd: (args) => writing(parseArgs(args, '-l -s -c -g').operands.slice(1)),
    zip: (args) => writing(parseArgs(args).operands.slice(0, 1)),
    gzip: compress,
    gunzip: compress,
    rg: readOnlyUnless('--pre'),
    fd: readOnlyUnless('-x -X --exec --exec-batch'),
    date: readOnlyUnless('--set -s'),
    awk,
    gawk: awk,
    sed,
    find,
    tar,
    unzip,
    patch,
    yq,
  }),
);
