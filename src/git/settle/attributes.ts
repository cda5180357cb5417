import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type ConfigEntry, readConfig } from '../config.ts';
import { pathInside } from '../files.ts';
import { Git, splitNul } from '../git.ts';
import type { GitSettings } from '../settings.ts';

// Git takes merge attributes from the files of its work tree, and the user's checkout may be on any branch. Before
// git 2.41 it can't be given a commit instead, so merges get a work tree that holds only a commit's attribute files.

const EMPTY_TREES: Record<string, string> = {
  sha1: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  sha256: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
};

async function writeAttributeFiles({ git, objectFormat }: GitSettings, commit: string, dir: string): Promise<void> {
  const list = ['diff-tree', '-r', '-z', EMPTY_TREES[objectFormat] ?? '', commit, '--', ':(glob)**/.gitattributes'];
  const rows = (await git.run(list)).matchAll(/:\d+ (\d+) \w+ (\w+) A\0([^\0]+)\0/g);
  for (const [, mode = '', blob = '', path = ''] of rows) {
    const file = join(dir, path);
    if (!mode.startsWith('100') || !pathInside(dir, file)) continue;
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, await git.bytes(['cat-file', 'blob', blob]));
  }
}

/** A custom driver still runs in the user's checkout, since its command may name a script there. Its files do not. */
function driverSettings(config: ConfigEntry[], dir: string): string[] {
  const enter = 'unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; cd "$FLIGHTDECK_CHECKOUT" || exit 1';
  return config
    .filter(({ key }) => /^merge\..+\.driver$/.test(key))
    .map(({ key, value = '' }) => {
      const command = value.replace(/%./g, (code) => (/[OAB]/.test(code) ? `${dir}/${code}` : code));
      return `${key}=${enter}; ${command}`;
    });
}

export class MergeAttributes {
  /** Git in the user's repository, with these attributes. */
  readonly git: Git;
  /** A scratch folder, which holds the work tree. */
  readonly dir: string;
  readonly #defaultDriver: string;

  private constructor(git: Git, dir: string, defaultDriver: string) {
    this.git = git;
    this.dir = dir;
    this.#defaultDriver = defaultDriver;
  }

  /** `dir` is an empty folder, which must exist for as long as the result is used. */
  static async of(settings: GitSettings, commit: string, dir: string): Promise<MergeAttributes> {
    const { git, gitDir } = settings;
    const workTree = join(dir, 'attributes');
    await mkdir(workTree);
    const [config] = await Promise.all([readConfig(git), writeAttributeFiles(settings, commit, workTree)]);
    const env = {
      ...git.env,
      GIT_DIR: gitDir,
      GIT_WORK_TREE: workTree,
      GIT_INDEX_FILE: join(dir, 'no-index'),
      FLIGHTDECK_CHECKOUT: git.cwd,
    };
    const wholeIndex = ['core.sparseCheckout=false', 'core.splitIndex=false', 'index.sparse=false'];
    const merging = new Git(workTree, env, { settings: () => [...wholeIndex, ...driverSettings(config, workTree)] });
    return new MergeAttributes(merging, dir, config.findLast(({ key }) => key === 'merge.default')?.value ?? 'text');
  }

  /** Whether all of these files get git's ordinary text merge. With any other, the repository has had its say. */
  async areMergedAsText(paths: string[]): Promise<boolean> {
    const fields = splitNul(await this.git.run(['check-attr', '-z', '--stdin', 'merge'], `${paths.join('\0')}\0`));
    const drivers = fields.filter((_, i) => i % 3 === 2);
    return drivers.every((driver) => ['set', 'text'].includes(driver === 'unspecified' ? this.#defaultDriver : driver));
  }
}
