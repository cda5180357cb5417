import { type Args, parseArgs, wordSet } from './args.ts';
import { type Classification, NOT_LISTED, projectTool, READ_ONLY } from './classification.ts';

/** A tool's subcommands by category, separated by spaces. For one that is not listed, a person is asked. */
interface Subcommands {
  read?: string;
  build: string;
  change?: string;
  /** Options that take a value and may come before the subcommand. */
  valueOptions?: string;
}

const NODE: Subcommands = {
  read: 'ls list ll view info show why explain outdated root prefix bin help search',
  build: 'run run-script test t start ci install i pack rebuild audit',
  change: 'add remove rm uninstall un update up upgrade dedupe prune init pkg',
  valueOptions: '--prefix -C --dir --cwd -w --workspace --filter -F --loglevel',
};

const SUBCOMMANDS = new Map<string, Subcommands>(
  Object.entries({
    npm: NODE,
    pnpm: { ...NODE, valueOptions: '-C --dir --filter -F' },
    yarn: NODE,
    bun: NODE,
    deno: { read: 'info doc', build: 'run test task check lint bench compile cache', change: 'fmt add remove' },
    pip: { read: 'list show freeze check index help', build: 'wheel' },
    uv: {
      read: 'tree',
      build: 'sync venv build export',
      change: 'add remove lock init',
      valueOptions: '--directory --project',
    },
    poetry: { read: 'show check', build: 'install sync build', change: 'add remove lock update init' },
    pdm: { read: 'list info', build: 'install sync build', change: 'add remove lock update' },
    pipenv: { read: 'graph', build: 'install sync', change: 'uninstall lock update' },
    cargo: {
      read: 'tree metadata search help version',
      build: 'build b check c test t run r clippy doc bench clean fetch nextest',
      change: 'fmt fix add remove update init new generate-lockfile',
    },
    go: {
      read: 'version list doc help env',
      build: 'build test run vet tool',
      change: 'fmt fix get mod generate work',
    },
    bundle: { read: 'list show info outdated check', build: 'install', change: 'add remove update lock' },
    composer: {
      read: 'show validate',
      build: 'install test run run-script dump-autoload',
      change: 'require remove update',
    },
    dotnet: { build: 'build test run restore clean', change: 'add remove format new sln' },
    swift: { build: 'build test run package' },
    mix: { build: 'test compile run deps.get deps.compile credo dialyzer', change: 'format' },
    dart: { build: 'test run analyze compile', change: 'format fix' },
    flutter: { build: 'test build analyze' },
    zig: { build: 'build test run', change: 'fmt' },
  }),
);

/**
 * These accept a script's name in place of a subcommand, so any word that is not in `RESTRICTED_SUBCOMMANDS` counts as
 * a script.
 */
const RUNS_SCRIPTS = wordSet('pnpm yarn bun');
const RESTRICTED_SUBCOMMANDS =
  wordSet(`publish unpublish deprecate login logout adduser owner access token team tag dist-tag link unlink
  global config set env setup store cache self-update create dlx x exec npm plugin version patch-commit pm`);

/** Whether the name of a script or target says that it acts beyond the worktree. */
export const isDeployment = (name: string): boolean => /(?:^|[:/_-])(?:deploy|publish|release)(?:$|[:._-])/i.test(name);

/** Whether a formatter or linter was told to rewrite files. */
export const hasFixOption = (args: readonly string[]): boolean =>
  args.some((word) => /^--(?:write|fix|fix-only|apply|in-place|autocorrect|update-?snapshots?)(?:=true)?$/i.test(word));

/** Installing is ordinary work only if it goes to a virtual environment in the worktree or to a named folder. */
function pipInstall(args: string[], inVenv: boolean): Classification | undefined {
  const { operands, has, values } = parseArgs(args, '-t --target');
  if (operands[0] !== 'install' && operands[0] !== 'uninstall') return undefined;
  const targets = values('-t --target');
  if (has('--user --system --break-system-packages') || !(inVenv || targets.length > 0)) return NOT_LISTED;
  return projectTool('build', args);
}

const isListed = (subcommand: string, list = '') => subcommand !== '' && wordSet(list).has(subcommand);

/** The subcommand and the operand after it. Skips a toolchain such as `+nightly`, and yarn's `workspace NAME`. */
function subcommandOf(name: string, args: Args): [subcommand: string, operand: string] {
  const operands = args.operands.filter((word) => !word.startsWith('+'));
  const [subcommand = '', operand = ''] = name === 'yarn' && operands[0] === 'workspace' ? operands.slice(2) : operands;
  return [subcommand, operand];
}

function isScriptName(name: string, word: string, { build, change }: Subcommands): boolean {
  return (
    RUNS_SCRIPTS.has(name) && !RESTRICTED_SUBCOMMANDS.has(word) && !isListed(word, build) && !isListed(word, change)
  );
}

/** Classifies a subcommand that is not read-only. */
function classifyWork(
  name: string,
  args: string[],
  subcommands: Subcommands,
  [subcommand, operand]: [string, string],
): Classification {
  const isScript = isScriptName(name, subcommand, subcommands);
  let script = isScript ? subcommand : '';
  if (['run', 'run-script', 'task'].includes(subcommand)) script = operand;
  const runsRemoteModule = name === 'go' && subcommand === 'run' && operand.includes('@');
  if (isDeployment(script) || runsRemoteModule) return NOT_LISTED;
  if (isListed(subcommand, subcommands.change)) {
    const onlyChecks = args.some((word) => /^--(?:check|dry-run)$/.test(word));
    return projectTool(onlyChecks ? 'build' : 'change', args);
  }
  if (!isListed(subcommand, subcommands.build) && !isScript && subcommand !== '') return NOT_LISTED;
  const changesDependencies = ['install', 'i', 'audit'].includes(subcommand) && operand !== '';
  const rewritesSources = hasFixOption(args) || /^(?:format|fmt)$|(?:^|:)fix$/.test(script);
  return projectTool(changesDependencies || rewritesSources ? 'change' : 'build', args);
}

function classifySubcommand(name: string, args: string[], subcommands: Subcommands): Classification {
  // Arguments after `--` belong to the script, not to the tool.
  const toolArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const parsed = parseArgs(toolArgs, subcommands.valueOptions);
  const [subcommand, operand] = subcommandOf(name, parsed);
  if (name === 'go' && subcommand === 'env' && parsed.has('-w -u')) return NOT_LISTED;
  const readsConfig = subcommand === 'config' && ['get', 'list'].includes(operand);
  if (isListed(subcommand, subcommands.read) || readsConfig) return READ_ONLY;
  if (toolArgs.some((word) => /^(?:-g|--global|--location(?:=global)?)$/.test(word))) return NOT_LISTED;
  return classifyWork(name, args, subcommands, [subcommand, operand]);
}

/** Classifies a package manager or a build tool with subcommands. Returns undefined for any other program. */
export function classifyPackageTool(name: string, args: string[], inVenv: boolean): Classification | undefined {
  if (name === 'uv' && args[0] === 'pip') {
    return args[1] === 'sync' ? projectTool('build', args) : classifyPackageTool('pip', args.slice(1), true);
  }
  const subcommands = SUBCOMMANDS.get(name);
  if (!subcommands) return undefined;
  const installation = name === 'pip' ? pipInstall(args, inVenv) : undefined;
  return installation ?? classifySubcommand(name, args, subcommands);
}
