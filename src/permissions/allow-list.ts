import { names, readArgs } from './args.ts';
import { FILE_COMMANDS } from './file-commands.ts';
import { git } from './git.ts';
import { fixes, packageTool, shipsOut } from './packages.ts';
import { baseName, isKnown, slashed } from './places.ts';
import { LOOK, OTHER, tool, type Use } from './use.ts';

const LOOKS = names(`: [ basename bc break cat cksum cmp column comm continue cut df diff dirname du echo egrep env
  exit expand export expr false fgrep file fold free getconf grep head hexdump id jobs join jq less local ls lsof
  md5sum more nl nproc od paste pgrep printenv printf ps pwd read readlink readonly declare realpath return rev seq set
  sha1sum sha256sum sha512sum shasum shift shopt sleep stat strings tac tail test tr true type uname unset uptime wait
  wc whereis which whoami zcat command deactivate mktemp cd pushd popd`);

const BUILDS = names(`tsc tsgo vue-tsc vitest jest mocha ava tap c8 nyc playwright cypress eslint oxlint biome prettier
  stylelint markdownlint knip vite next nuxt astro svelte-check ng webpack rollup esbuild tsup swc babel parcel turbo
  nx tailwindcss postcss sass pytest py.test unittest doctest tox nox coverage mypy pyright ruff flake8 pylint bandit
  venv virtualenv compileall py_compile json.tool build make gmake just cmake ctest ninja meson bazel cc c++ gcc g++
  clang clang++ clang-format rustc gofmt goimports golangci-lint staticcheck javac java kotlinc mvn mvnw gradle gradlew
  sbt rake rspec rubocop phpunit phpstan shellcheck bats`);

/** They rewrite files unless told only to check. */
const FORMATTERS = names('black isort rustfmt');
const RUNS_TARGETS = names('make gmake just mvn mvnw gradle gradlew sbt rake ninja nx turbo');
const WRITE_FLAGS = new Map(Object.entries({ prettier: '-w', gofmt: '-w', goimports: '-w', 'clang-format': '-i' }));

export const SHELLS = names('sh bash zsh dash ksh');
const INTERPRETERS = new Map(
  Object.entries({
    node: { code: '-e --eval -p --print', valued: '-r --require --import --loader --env-file' },
    tsx: { code: '-e --eval -p --print', valued: '--tsconfig' },
    'ts-node': { code: '-e --eval', valued: '-P --project' },
    python: { code: '-c', valued: '-W -X' },
    ruby: { code: '-e', valued: '-I -r' },
    perl: { code: '-e -E', valued: '-I -M' },
    php: { code: '-r', valued: '-d' },
  }),
);

/** Signs that a snippet does more than compute and print. A guess: the same code in a script is allowed anyway. */
const ACTS =
  /child_process|subprocess|shutil|pathlib|fileutils|socket|urllib|requests|https?\b|\bnet\b|(?<!std(?:out|err)\.)write|append_?file|put_contents|unlink|rename|mkdir|makedirs|symlink|truncate|chmod|copy|remove|delete|kill|spawn|popen|system|fetch|eval|exec|\b(?:rm|cp)(?:dir|sync|tree)?\b|\bqx\b|["'](?:[wax]|r\+|>)[b+>]?["']/i;

/** The name that a program is known by, whatever its folder, version or Windows ending. */
export const programName = (word: string): string =>
  baseName(slashed(word))
    .replace(/\.(?:exe|cmd)$/i, '')
    .replace(/(?<=.)@.*/s, '')
    .replace(/^(python|pip)[\d.]+$/, '$1');

export const isSystemFolder = (folder: string): boolean =>
  /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/?$/.test(folder);

/** A program that the shell finds by itself or that lives where the system keeps them. */
export const isSystemProgram = (word: string): boolean =>
  !word.includes('/') || isSystemFolder(word.slice(0, word.lastIndexOf('/')));

const script = (path: string): Use => (shipsOut(baseName(path)) ? OTHER : { does: 'build', reaches: [path] });

function interpreter(name: string, args: string[], input: string | undefined): Use | undefined {
  const options = INTERPRETERS.get(name);
  if (!options) return undefined;
  const { operands, has, values } = readArgs(args, `${options.code} ${options.valued}`, true);
  const [file = '-'] = operands;
  if (has('--test --run --check')) return tool('build', args);
  if (file !== '-' && !has(options.code)) return script(file);
  const code = has(options.code) ? values(options.code).join('\n') : input;
  const writes = has('-i') && (name === 'perl' || name === 'ruby') ? operands : [];
  const runsShell = name !== 'node' && name !== 'tsx' && code?.includes('`');
  if (code === undefined || !isKnown(code) || ACTS.test(code) || runsShell) return { does: 'other', writes };
  return { does: writes.length > 0 ? 'change' : 'build', writes };
}

function buildTool(name: string, args: string[]): Use | undefined {
  const { operands, has } = readArgs(args);
  if (FORMATTERS.has(name) || (name === 'ruff' && operands[0] === 'format')) {
    return tool(has('--check --check-only --diff') ? 'build' : 'change', args);
  }
  if (!BUILDS.has(name)) return undefined;
  const installs = (target: string) => /make$|^ninja$/.test(name) && /^(?:un)?install$/.test(target);
  if (RUNS_TARGETS.has(name) && operands.some((target) => shipsOut(target) || installs(target))) return OTHER;
  if (has('--install --with-deps')) return OTHER;
  return tool(fixes(args) || has(WRITE_FLAGS.get(name) ?? '') ? 'change' : 'build', args);
}

export interface Invocation {
  words: string[];
  /** What a here-document or here-string feeds it. */
  input?: string;
  /** A Python environment in the worktree is in use. */
  inVenv: boolean;
}

function known(name: string, args: string[], { input, inVenv }: Invocation): Use | undefined {
  if (LOOKS.has(name)) return LOOK;
  if (name === 'git') return git(args);
  if (SHELLS.has(name) || name === 'source' || name === '.') {
    const [file] = readArgs(args, '-o', true).operands;
    return file === undefined ? OTHER : script(file);
  }
  return (
    FILE_COMMANDS.get(name)?.(args) ??
    packageTool(name, args, inVenv) ??
    interpreter(name, args, input) ??
    buildTool(name, args)
  );
}

/** What a simple command does. */
export function useOf(call: Invocation): Use {
  const [program = '', ...args] = call.words;
  if (!isKnown(program)) return OTHER;
  const use = known(programName(program), args, call);
  const describesItself = args.length === 1 && /^(?:--version|--help|-version)$/.test(args[0] ?? '');
  if (isSystemProgram(program)) {
    return describesItself || (use && args.length === 1 && /^-[vV]$/.test(args[0] ?? '')) ? LOOK : (use ?? OTHER);
  }
  // Its folder and not the file, since a virtual environment's `python` is a link to the system's.
  const folder = program.slice(0, program.lastIndexOf('/') + 1);
  const own = use ?? script(folder + baseName(program));
  return { ...own, does: own.does === 'look' ? 'build' : own.does, reaches: [folder, ...(own.reaches ?? [])] };
}
