import { posix } from 'node:path';
import { splitLines } from './lines.ts';
import { changedSide, mapSides, type Sides } from './sides.ts';

// What is known of each package manager's lockfile.

export interface LockFormat {
  /** Brings the lockfile in line with the manifests, and runs no install scripts. */
  argv: string[];
  env?: Record<string, string>;
  /** A lockfile with the entries of both sides, from which the package manager starts. */
  combine(texts: Sides<string>): string;
  /** The packages that a lockfile pins, each with its version. */
  pins(text: string): string[];
  /** A manifest beside the lockfile, which the command may put in order. */
  sorts?: string;
}

const ANY_LOCKFILE = /[.-]lock(b|file|\.\w+)?$|(^|\/)(npm-shrinkwrap\.json|go\.(work\.)?sum|Package\.resolved)$/;

/** Also true for the lockfiles of package managers that we don't run. Those are never merged as text. */
export const isLockfile = (path: string): boolean => ANY_LOCKFILE.test(path);

/** npm, pnpm and Yarn 1 merge the sides of a conflict themselves. */
const asConflict = ({ base, landed, task }: Sides<string>) =>
  `<<<<<<< landed\n${landed}\n||||||| base\n${base}\n=======\n${task}\n>>>>>>> task\n`;

/** Merges files that are a series of blocks. Where both sides changed a block, the landed one is taken. */
function combineBlocks(texts: Sides<string>, start: RegExp, keyOf: (block: string) => string): string {
  const blocks = mapSides(texts, (text) => new Map(text.split(start).map((block) => [keyOf(block), block.trimEnd()])));
  const keys = new Set([...blocks.landed.keys(), ...blocks.task.keys()]);
  const merged = Array.from(keys).flatMap((key) => {
    const sides = mapSides(blocks, (side) => side.get(key));
    return sides[changedSide(sides) ?? 'landed'] ?? [];
  });
  return `${merged.join('\n\n')}\n`;
}

const pinsBy = (pattern: RegExp) => (text: string) =>
  Array.from(text.matchAll(pattern), (match) => match.slice(1).join(' '));

const tomlPins = pinsBy(/^\[\[package\]\]\r?\nname = "(.+)"\r?\n(?:version = "(.+)")?(?:\r?\nsource = (.*git.*))?/gm);
const yarnPins = pinsBy(/^"?(@?[^@\s]+)@.*:\r?\n {2}version:? "?([^"\r\n]+)/gm);

const TOML_PACKAGES = {
  combine: (texts: Sides<string>) =>
    combineBlocks(texts, /^(?=\[\[package\]\]|\[metadata\])/m, (block) => tomlPins(block)[0] ?? block.slice(0, 10)),
  pins: tomlPins,
};

const NPM: LockFormat = {
  argv: ['npm', 'install', '--package-lock-only', '--ignore-scripts', '--no-audit', '--no-fund'],
  combine: asConflict,
  pins: pinsBy(/"(?:[^"\n]*node_modules\/)?([^"\n]+)": \{\s*(?:"name": .*\s*)?"version": "(.+)"/g),
};

const YARN_1: LockFormat = {
  argv: ['yarn', 'install', '--ignore-scripts', '--non-interactive'],
  combine: asConflict,
  pins: yarnPins,
};

const YARN: LockFormat = {
  argv: ['yarn', 'install', '--mode=update-lockfile'],
  // Yarn 1 ignores the mode, and reads the last of these.
  env: { YARN_ENABLE_IMMUTABLE_INSTALLS: 'false', YARN_ENABLE_SCRIPTS: 'false', npm_config_ignore_scripts: 'true' },
  combine: (texts) => combineBlocks(texts, /^(?=[^\s#])/m, (block) => splitLines(block)[0] ?? ''),
  pins: yarnPins,
};

const FORMATS = new Map<string, LockFormat>(
  Object.entries({
    'package-lock.json': NPM,
    'npm-shrinkwrap.json': NPM,
    'pnpm-lock.yaml': {
      argv: ['pnpm', 'install', '--lockfile-only', '--no-frozen-lockfile', '--ignore-scripts', '--ignore-pnpmfile'],
      combine: asConflict,
      pins: pinsBy(/^ {2}'?([^\s(']+).*:\r?\n {4}resolution:/gm),
    },
    'Cargo.lock': { argv: ['cargo', 'update', '--workspace'], ...TOML_PACKAGES },
    'uv.lock': { argv: ['uv', 'lock', '--no-build'], ...TOML_PACKAGES },
    'poetry.lock': {
      argv: ['poetry', 'lock', '--no-interaction'],
      // Its environment then goes with the scratch checkout.
      env: { POETRY_VIRTUALENVS_IN_PROJECT: 'true' },
      ...TOML_PACKAGES,
    },
    'go.sum': {
      argv: ['go', 'mod', 'tidy'],
      combine: ({ landed, task }) => [...new Set(splitLines(landed + task))].sort().join(''),
      // It holds only checksums. The versions are in go.mod.
      pins: () => [],
      sorts: 'go.mod',
    },
  } satisfies Record<string, LockFormat>),
);

export function lockFormatOf(path: string, text: string): LockFormat | undefined {
  const name = posix.basename(path);
  if (name === 'yarn.lock') return /^__metadata:/m.test(text) ? YARN : YARN_1;
  return FORMATS.get(name);
}
