import { parseArgs, wordSet } from './args.ts';
import { type Classification, NOT_LISTED, projectTool, READ_ONLY } from './classification.ts';
import { FILE_COMMANDS } from './file-commands.ts';
import { classifyGit } from './git.ts';
import { classifyPackageTool, hasFixOption, isDeployment } from './packages.ts';
import { baseName, isKnown, withForwardSlashes } from './paths.ts';

const READING_PROGRAMS =
  wordSet(`: [ basename bc break cat cksum cmp column comm continue cut df diff dirname du echo egrep env
  exit expand export expr false fgrep file fold free getconf grep head hexdump id jobs join jq less local ls lsof
  md5sum more nl nproc od paste pgrep printenv printf ps pwd read readlink readonly declare realpath return rev seq set
  sha1sum sha256sum sha512sum shasum shift shopt sleep stat strings tac tail test tr true type uname unset uptime wait
  wc whereis which whoami zcat command deactivate mktemp cd pushd popd
  Get-ChildItem Get-Content Get-Location Select-String Test-Path Write-Output`);

const BUILD_TOOLS =
  wordSet(`tsc tsgo vue-tsc vitest jest mocha ava tap c8 nyc playwright cypress eslint oxlint biome prettier
  stylelint markdownlint knip vite next nuxt astro svelte-check ng webpack rollup esbuild tsup swc babel parcel turbo
  nx tailwindcss postcss sass pytest py.test unittest doctest tox nox coverage mypy pyright ruff flake8 pylint bandit
  venv virtualenv compileall py_compile json.tool build make gmake just cmake ctest ninja meson bazel cc c++ gcc g++
  clang clang++ clang-format rustc gofmt goimports golangci-lint staticcheck javac java kotlinc mvn mvnw gradle gradlew
  sbt rake rspec rubocop phpunit phpstan shellcheck bats`);

/** These rewrite files unless they are told only to check. */
const FORMATTERS = wordSet('black isort rustfmt');
const RUNS_TARGETS = wordSet('make gmake just mvn mvnw gradle gradlew sbt rake ninja nx turbo');
const WRITE_FLAGS = new Map(Object.entries({ prettier: '-w', gofmt: '-w', goimports: '-w', 'clang-format': '-i' }));

export const SHELLS = wordSet('sh bash zsh dash ksh');
/** For each interpreter, the options that give it code to run, and its other options that take a value. */
const INTERPRETERS = new Map(
  Object.entries({
    node: { code: '-e --eval -p --print', valueOptions: '-r --require --import --loader --env-file' },
    tsx: { code: '-e --eval -p --print', valueOptions: '--tsconfig' },
    'ts-node': { code: '-e --eval', valueOptions: '-P --project' },
    python: { code: '-c', valueOptions: '-W -X' },
    ruby: { code: '-e', valueOptions: '-I -r' },
    perl: { code: '-e -E', valueOptions: '-I -M' },
    php: { code: '-r', valueOptions: '-d' },
  }),
);

/**
 * Matches words that suggest that inline code does more than compute and print. This is only a heuristic: the same code
 * in a script file is allowed anyway.
 */
const SIDE_EFFECT_HINTS =
  /child_process|subprocess|shutil|pathlib|fileutils|socket|urllib|requests|https?\b|\bnet\b|(?<!std(?:out|err)\.)write|append_?file|put_contents|unlink|rename|mkdir|makedirs|symlink|truncate|chmod|copy|remove|delete|kill|spawn|popen|system|fetch|eval|exec|\b(?:rm|cp)(?:dir|sync|tree)?\b|\bqx\b|["'](?:[wax]|r\+|>)[b+>]?["']/i;

/** A program's name without its folder, version or Windows extension. */
export const programName = (word: string): string =>
  baseName(withForwardSlashes(word))
    .replace(/\.(?:exe|cmd)$/i, '')
    .replace(/(?<=.)@.*/s, '')
    .replace(/^(python|pip)[\d.]+$/, '$1');

export const isSystemFolder = (folder: string): boolean =>
  /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/?$/.test(folder);

/** Whether a program is found through `PATH` or is in one of the system's own folders. */
export const isSystemProgram = (word: string): boolean =>
  !word.includes('/') || isSystemFolder(word.slice(0, word.lastIndexOf('/')));

const classifyScript = (path: string): Classification =>
  isDeployment(baseName(path)) ? NOT_LISTED : { category: 'build', worksOn: [path] };

function classifyInterpreter(name: string, args: string[], input: string | undefined): Classification | undefined {
  const options = INTERPRETERS.get(name);
  if (!options) return undefined;
  const { operands, has, values } = parseArgs(args, `${options.code} ${options.valueOptions}`, true);
  const [file = '-'] = operands;
  if (has('--test --run --check')) return projectTool('build', args);
  if (file !== '-' && !has(options.code)) return classifyScript(file);
  const code = has(options.code) ? values(options.code).join('\n') : input;
  const writes = has('-i') && (name === 'perl' || name === 'ruby') ? operands : [];
  const runsShell = name !== 'node' && name !== 'tsx' && code?.includes('`');
  if (code === undefined || !isKnown(code) || SIDE_EFFECT_HINTS.test(code) || runsShell)
    return { category: 'other', writes };
  return { category: writes.length > 0 ? 'change' : 'build', writes };
}

function classifyBuildTool(name: string, args: string[]): Classification | undefined {
  const { operands, has } = parseArgs(args);
  if (FORMATTERS.has(name) || (name === 'ruff' && operands[0] === 'format')) {
    return projectTool(has('--check --check-only --diff') ? 'build' : 'change', args);
  }
  if (!BUILD_TOOLS.has(name)) return undefined;
  const installs = (target: string) => /make$|^ninja$/.test(name) && /^(?:un)?install$/.test(target);
  if (RUNS_TARGETS.has(name) && operands.some((target) => isDeployment(target) || installs(target))) return NOT_LISTED;
  if (has('--install --with-deps')) return NOT_LISTED;
  return projectTool(hasFixOption(args) || has(WRITE_FLAGS.get(name) ?? '') ? 'change' : 'build', args);
}

export interface Invocation {
  words: string[];
  /** The text that a here-document or here-string gives it as input. */
  input?: string;
  /** Whether a Python virtual environment inside the worktree is in use. */
  inVenv: boolean;
}

function classifyByName(name: string, args: string[], { input, inVenv }: Invocation): Classification | undefined {
  if (READING_PROGRAMS.has(name)) return READ_ONLY;
  if (name === 'git') return classifyGit(args);
  if (SHELLS.has(name) || name === 'source' || name === '.') {
    const [file] = parseArgs(args, '-o', true).operands;
    return file === undefined ? NOT_LISTED : classifyScript(file);
  }
  return (
    FILE_COMMANDS.get(name)?.(args) ??
    classifyPackageTool(name, args, inVenv) ??
    classifyInterpreter(name, args, input) ??
    classifyBuildTool(name, args)
  );
}

/** Tells what a simple command does, from its name and arguments alone. */
export function classify(call: Invocation): Classification {
  const [program = '', ...args] = call.words;
  if (!isKnown(program)) return NOT_LISTED;
  const classification = classifyByName(programName(program), args, call);
  const printsVersionOrHelp = args.length === 1 && /^(?:--version|--help|-version)$/.test(args[0] ?? '');
  if (isSystemProgram(program)) {
    return printsVersionOrHelp || (classification && args.length === 1 && /^-[vV]$/.test(args[0] ?? ''))
      ? READ_ONLY
      : (classification ?? NOT_LISTED);
  }
  // The program's folder is checked rather than the file, since a virtual environment's `python` is a link to the
  // system's.
  const folder = program.slice(0, program.lastIndexOf('/') + 1);
  const base = classification ?? classifyScript(folder + baseName(program));
  return {
    ...base,
    category: base.category === 'read' ? 'build' : base.category,
    worksOn: [folder, ...(base.worksOn ?? [])],
  };
}
