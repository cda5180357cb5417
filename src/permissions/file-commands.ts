import { readArgs } from './args.ts';
import { baseName, isAbsolute } from './places.ts';
import { LOOK, OTHER, type Use, writing } from './use.ts';

type Reader = (args: string[]) => Use;

const writesOperands =
  (valued = '', skip = 0): Reader =>
  (args) => ({ does: 'change', writes: readArgs(args, valued).operands.slice(skip) });

const writesOption =
  (output: string, valued = ''): Reader =>
  (args) =>
    writing(readArgs(args, `${output} ${valued}`).values(output));

const removes: Reader = (args) => ({ does: 'change', removes: readArgs(args).operands });

/** Whether the last operand is a folder is known only if it says so or takes several files. */
function transfer(args: string[], valued = ''): { sources: string[]; writes: string[] } {
  const { operands, values } = readArgs(args, `-t --target-directory -S --suffix ${valued}`);
  const [named] = values('-t --target-directory');
  const sources = named === undefined && operands.length > 1 ? operands.slice(0, -1) : operands;
  const target = named ?? (operands.length > 1 ? operands.at(-1) : undefined) ?? '.';
  const isFolder = named !== undefined || sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target);
  return { sources, writes: isFolder ? sources.map((source) => `${target}/${baseName(source)}`) : [target] };
}

/** What a link points at can be written through it later in the same command, so that must be in the worktree too. */
function link(args: string[]): Use {
  const { sources, writes } = transfer(args);
  const { has } = readArgs(args);
  const folder = has('-s --symbolic') && !has('-r --relative') ? (writes[0] ?? '').replace(/[^/]{1,255}$/, '') : '';
  return { does: 'change', writes, reaches: sources.map((source) => (isAbsolute(source) ? source : folder + source)) };
}

/** The `w` and `e` commands, alone or as flags of `s`. */
const SED_ESCAPES = /(?:^|[;{}\n\d$])\s?[wWe](?:\s|$)|[/|#][gpiI]{0,3}(?:[wW]\s|e[gpiI]{0,3}(?:$|[;\s]))/;

function sed(args: string[]): Use {
  // BSD's `-i ''` and GNU's `-i.bak`.
  const plain = args.filter((word) => word !== '').map((word) => word.replace(/^(-[nErsz]*i).+/, '$1'));
  const { operands, has, values } = readArgs(plain, '-e --expression -f --file -l');
  const given = has('-e --expression -f --file');
  const scripts = given ? values('-e --expression') : operands.slice(0, 1);
  const use = has('-i -I --in-place') ? writing(operands.slice(given ? 0 : 1)) : LOOK;
  return scripts.some((script) => SED_ESCAPES.test(script)) ? { ...use, does: 'other' } : use;
}

function awk(args: string[]): Use {
  const escapes = /\bsystem\b|\|\s?getline|\bprintf?\b[^;{}\n]{0,200}(?:>|\|)|^inplace$/;
  return args.some((word) => escapes.test(word.replace(/"[^"\n]{0,200}"/g, '""'))) ? OTHER : LOOK;
}

/** The folders that `find` starts from. */
export function findRoots(args: string[]): string[] {
  const rest = args.filter((word) => !/^-[HLPE]$/.test(word));
  const end = rest.findIndex((word) => /^[-(!]/.test(word));
  const roots = end < 0 ? rest : rest.slice(0, end);
  return roots.length > 0 ? roots : ['.'];
}

/** Stand-ins for what `find` finds. With no test of the name, that is everything. */
export function found(args: string[]): string[] {
  const test = args.findIndex(
    (word, at) => /^-i?(?:name|path|regex)$/.test(word) && !/^(?:!|-not)$/.test(args[at - 1] ?? ''),
  );
  const name = args[test]?.endsWith('name') ? args[test + 1] : '*';
  return findRoots(args).map((root) => (test < 0 && !args.includes('-empty') ? root : `${root}/${name}`));
}

function find(args: string[]): Use {
  const writes = args.filter((_, at) => /^-f(?:print[f0]?|ls)$/.test(args[at - 1] ?? ''));
  return args.includes('-delete') ? { does: 'change', writes, removes: found(args) } : writing(writes);
}

function tar([first = '', ...rest]: string[]): Use {
  const args = [first.startsWith('-') ? first : `-${first}`, ...rest];
  const { has, values } = readArgs(args, '-f --file -C --directory');
  if (has('-P -I --absolute-names --to-command --use-compress-program --checkpoint-action --remove-files'))
    return OTHER;
  if (has('-t --list')) return LOOK;
  if (has('-x --extract')) return { does: 'change', reaches: values('-C --directory') };
  return writing(values('-f --file').filter((file) => file !== '-'));
}

function unzip(args: string[]): Use {
  const { has, values } = readArgs(args, '-d');
  return has('-l -p -t -v') ? LOOK : { does: 'change', reaches: values('-d') };
}

function patch(args: string[]): Use {
  const { operands, has, values } = readArgs(args, '-p -i --input -o --output -d --directory');
  if (has('--dry-run')) return LOOK;
  return {
    does: 'change',
    writes: [...operands.slice(0, 1), ...values('-o --output')],
    reaches: values('-d --directory'),
  };
}

function compress(args: string[]): Use {
  const { operands, has } = readArgs(args);
  return has('-c --stdout -l --list -t --test') ? LOOK : writing(operands);
}

function yq(args: string[]): Use {
  const { operands, has } = readArgs(args);
  return has('-i --inplace --in-place') ? writing(operands.slice(1)) : LOOK;
}

const unless =
  (options: string): Reader =>
  (args) =>
    readArgs(args).has(options) ? OTHER : LOOK;

export const FILE_COMMANDS: ReadonlyMap<string, Reader> = new Map(
  Object.entries<Reader>({
    rm: removes,
    rmdir: removes,
    unlink: removes,
    rimraf: removes,
    mkdir: writesOperands('-m --mode'),
    touch: writesOperands('-d --date -t -r --reference'),
    truncate: writesOperands('-s --size -r --reference'),
    // A mode such as `-x` looks like an option.
    chmod: (args) => writesOperands('', 1)(args.map((word) => word.replace(/^-(?=[rwx]+$)/, 'a-'))),
    tee: (args) => writing(readArgs(args).operands),
    cp: (args) => (readArgs(args).has('-s -l') ? link(args) : { does: 'change', writes: transfer(args).writes }),
    mv: (args) => ({ does: 'change', writes: transfer(args).writes, removes: transfer(args).sources }),
    ln: link,
    dd: (args) => writing(args.filter((word) => word.startsWith('of=')).map((word) => word.slice(3))),
    sort: writesOption('-o --output', '-k -t'),
    shuf: writesOption('-o --output'),
    tree: writesOption('-o', '-I -P -L'),
    iconv: writesOption('-o --output', '-f -t'),
    base64: writesOption('-o --output'),
    uniq: (args) => writing(readArgs(args, '-f -s -w').operands.slice(1)),
    xxd: (args) => writing(readArgs(args, '-l -s -c -g').operands.slice(1)),
    zip: (args) => writing(readArgs(args).operands.slice(0, 1)),
    gzip: compress,
    gunzip: compress,
    rg: unless('--pre'),
    fd: unless('-x -X --exec --exec-batch'),
    date: unless('--set -s'),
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
