import { names, readArgs } from './args.ts';
import { LOOK, OTHER, tool, type Use } from './use.ts';

/** A tool's subcommands, by what they do. One that isn't listed goes to a person. */
interface Verbs {
  look?: string;
  build: string;
  change?: string;
  /** Options that take a value and may come before the subcommand. */
  valued?: string;
}

const NODE: Verbs = {
  look: 'ls list ll view info show why explain outdated root prefix bin help search',
  build: 'run run-script test t start ci install i pack rebuild audit',
  change: 'add remove rm uninstall un update up upgrade dedupe prune init pkg',
  valued: '--prefix -C --dir --cwd -w --workspace --filter -F --loglevel',
};

const VERBS = new Map<string, Verbs>(
  Object.entries({
    npm: NODE,
    pnpm: { ...NODE, valued: '-C --dir --filter -F' },
    yarn: NODE,
    bun: NODE,
    deno: { look: 'info doc', build: 'run test task check lint bench compile cache', change: 'fmt add remove' },
    pip: { look: 'list show freeze check index help', build: 'wheel' },
    uv: {
      look: 'tree',
      build: 'sync venv build export',
      change: 'add remove lock init',
      valued: '--directory --project',
    },
    poetry: { look: 'show check', build: 'install sync build', change: 'add remove lock update init' },
    pdm: { look: 'list info', build: 'install sync build', change: 'add remove lock update' },
    pipenv: { look: 'graph', build: 'install sync', change: 'uninstall lock update' },
    cargo: {
      look: 'tree metadata search help version',
      build: 'build b check c test t run r clippy doc bench clean fetch nextest',
      change: 'fmt fix add remove update init new generate-lockfile',
    },
    go: {
      look: 'version list doc help env',
      build: 'build test run vet tool',
      change: 'fmt fix get mod generate work',
    },
    bundle: { look: 'list show info outdated check', build: 'install', change: 'add remove update lock' },
    composer: {
      look: 'show validate',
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

/** These take a script's name in place of a subcommand, so it is their own outward subcommands that are listed. */
const RUNS_SCRIPTS = names('pnpm yarn bun');
const OUTWARD = names(`publish unpublish deprecate login logout adduser owner access token team tag dist-tag link unlink
  global config set env setup store cache self-update create dlx x exec npm plugin version patch-commit pm`);

/** Scripts and targets whose names say that they act beyond the worktree. */
export const shipsOut = (name: string): boolean => /(?:^|[:/_-])(?:deploy|publish|release)(?:$|[:._-])/i.test(name);

/** Whether a formatter or linter was told to rewrite files. */
export const fixes = (args: readonly string[]): boolean =>
  args.some((word) => /^--(?:write|fix|fix-only|apply|in-place|autocorrect|update-?snapshots?)(?:=true)?$/i.test(word));

function pip(args: string[], inVenv: boolean): Use | undefined {
  const { operands, has, values } = readArgs(args, '-t --target');
  if (operands[0] !== 'install' && operands[0] !== 'uninstall') return undefined;
  const targets = values('-t --target');
  if (has('--user --system --break-system-packages') || !(inVenv || targets.length > 0)) return OTHER;
  return tool('build', args);
}

/** Package managers, and build tools with subcommands. */
export function packageTool(name: string, args: string[], inVenv: boolean): Use | undefined {
  if (name === 'uv' && args[0] === 'pip') {
    return args[1] === 'sync' ? tool('build', args) : packageTool('pip', args.slice(1), true);
  }
  const verbs = VERBS.get(name);
  if (!verbs) return undefined;
  const installing = name === 'pip' && pip(args, inVenv);
  if (installing) return installing;
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const given = readArgs(own, verbs.valued);
  const operands = given.operands.filter((word) => !word.startsWith('+'));
  const [verb = '', next = ''] = name === 'yarn' && operands[0] === 'workspace' ? operands.slice(2) : operands;
  const among = (list = '') => verb !== '' && names(list).has(verb);
  if (name === 'go' && verb === 'env' && given.has('-w -u')) return OTHER;
  if (among(verbs.look) || (verb === 'config' && ['get', 'list'].includes(next))) return LOOK;
  if (own.some((word) => /^(?:-g|--global|--location(?:=global)?)$/.test(word))) return OTHER;
  const isScript = RUNS_SCRIPTS.has(name) && !OUTWARD.has(verb) && !among(verbs.build) && !among(verbs.change);
  const script = verb === 'run' || verb === 'run-script' || verb === 'task' ? next : isScript ? verb : '';
  if (shipsOut(script) || (name === 'go' && verb === 'run' && next.includes('@'))) return OTHER;
  if (among(verbs.change))
    return tool(args.some((word) => /^--(?:check|dry-run)$/.test(word)) ? 'build' : 'change', args);
  if (!among(verbs.build) && !isScript && verb !== '') return OTHER;
  const adds = ['install', 'i', 'audit'].includes(verb) && next !== '';
  return tool(adds || fixes(args) || /^(?:format|fmt)$|(?:^|:)fix$/.test(script) ? 'change' : 'build', args);
}
