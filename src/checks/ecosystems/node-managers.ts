import type { Folder } from '../folder.ts';
import { type Manifest, manifestIn } from './package-json.ts';

interface Commands {
  program: string;
  /** Installs exactly what the lockfile says, and fails if that is out of date. */
  installLocked: string;
  install: string;
  test: string;
  /** Runs `test` in each member of a workspace. */
  testMembers: string;
  /** Runs a program of the project's dependencies. */
  exec: string;
}

const MANAGERS = {
  npm: {
    program: 'npm',
    installLocked: 'npm ci',
    install: 'npm install --no-package-lock',
    test: 'npm test',
    testMembers: 'npm test --workspaces --if-present',
    exec: 'npm exec --no --',
  },
  pnpm: {
    program: 'pnpm',
    installLocked: 'pnpm install --frozen-lockfile',
    install: 'pnpm install',
    test: 'pnpm test',
    testMembers: 'pnpm --recursive run test',
    exec: 'pnpm exec',
  },
  yarn: {
    program: 'yarn',
    installLocked: 'yarn install --frozen-lockfile',
    install: 'yarn install',
    test: 'yarn test',
    testMembers: 'yarn workspaces run test',
    exec: 'yarn run',
  },
  berry: {
    program: 'yarn',
    installLocked: 'yarn install --immutable',
    install: 'yarn install --no-immutable',
    test: 'yarn test',
    testMembers: 'yarn workspaces foreach --all run test',
    exec: 'yarn run',
  },
  bun: {
    program: 'bun',
    installLocked: 'bun install --frozen-lockfile',
    install: 'bun install',
    // `bun test` is Bun's own test runner, not the script.
    test: 'bun run test',
    testMembers: 'bun run --filter "*" test',
    exec: 'bun run',
  },
} satisfies Record<string, Commands>;

type Name = keyof typeof MANAGERS;

const LOCKFILES: [string, Name][] = [
  ['package-lock.json', 'npm'],
  ['npm-shrinkwrap.json', 'npm'],
  ['pnpm-lock.yaml', 'pnpm'],
  ['bun.lock', 'bun'],
  ['bun.lockb', 'bun'],
  ['yarn.lock', 'yarn'],
];

export interface Manager extends Commands {
  name: Name;
  lockfile?: string;
  /** What shows that the project uses this package manager. */
  reason: string;
  /** The project is a member of a workspace that starts in a folder above it. */
  isMember: boolean;
}

/** The folder, such as `../../`, and the manifest of the workspace that the project is a member of. */
async function workspaceAbove({ upwards, read, has }: Folder) {
  if (has('pnpm-workspace.yaml') || LOCKFILES.some(([file]) => has(file))) return undefined;
  for (const path of upwards('package.json').slice(1)) {
    const dir = path.replace('package.json', '');
    const manifest = manifestIn(await read(path));
    if (manifest && (manifest.workspaces || has(`${dir}pnpm-workspace.yaml`))) return { dir, manifest };
  }
  return undefined;
}

/** The `packageManager` field decides; without it, the lockfile does. */
export async function managerOf(folder: Folder, own: Manifest): Promise<Manager> {
  const above = await workspaceAbove(folder);
  const { dir, manifest } = above ?? { dir: '', manifest: own };
  const has = (file: string) => folder.has(dir + file);
  const [, declared, major] = /^(npm|pnpm|yarn|bun)@(\d+)?/.exec(manifest.packageManager) ?? [];
  const signs: [string, Name][] = [...LOCKFILES, ['pnpm-workspace.yaml', 'pnpm'], ['.yarnrc.yml', 'yarn']];
  const [sign, bySign] = signs.find(([file, name]) => has(file) && (!declared || name === declared)) ?? [];
  let name = (declared as Name | undefined) ?? bySign ?? 'npm';
  if (name === 'yarn') {
    const isBerry = major
      ? major !== '1'
      : has('.yarnrc.yml') || /^__metadata:/m.test(await folder.read(`${dir}yarn.lock`));
    if (isBerry) name = 'berry';
  }
  const lockfile = LOCKFILES.some(([file]) => file === sign) ? dir + sign : undefined;
  const manifestReason = declared ? `\`packageManager\` in ${dir}package.json` : 'package.json, with no lockfile';
  return { ...MANAGERS[name], name, lockfile, reason: sign ? dir + sign : manifestReason, isMember: !!above };
}
