import { setup } from '../finding.ts';
import type { Folder } from '../folder.ts';
import { extrasOf, groupsOf, type Pyproject, pyprojectIn, testListOf } from '../python/pyproject.ts';
import type { Installer } from './pip.ts';

/** The lockfile lies beside the project, or at the root of its workspace. */
async function lockfileOf({ upwards, read }: Folder): Promise<string | undefined> {
  const [lockfile] = upwards('uv.lock');
  if (lockfile === undefined || lockfile === 'uv.lock') return lockfile;
  const root = pyprojectIn(await read(lockfile.replace('uv.lock', 'pyproject.toml')));
  return root.tool.uv?.workspace ? lockfile : undefined;
}

export async function uv(folder: Folder, pyproject: Pyproject): Promise<Installer | undefined> {
  const lockfile = await lockfileOf(folder);
  if (!lockfile) return undefined;
  const extra = testListOf(extrasOf(pyproject));
  const group = testListOf(groupsOf(pyproject));
  // Without --locked, uv would rewrite a lockfile that is out of date.
  const flags = [
    '--locked',
    pyproject.tool.uv?.workspace && '--all-packages',
    extra && `--extra ${extra}`,
    group && group !== 'dev' && `--group ${group}`,
  ];
  // A member of a workspace does not get the tools of the root, though they are in the lockfile.
  const member = lockfile !== 'uv.lock' && !extra && !group;
  const hasPytest = !member && /^name = "pytest"$/m.test(await folder.read(lockfile));
  return {
    setups: [setup(`uv sync ${flags.filter(Boolean).join(' ')}`, lockfile)],
    pytest: hasPytest ? 'uv run --locked pytest' : 'uv run --locked --with pytest pytest',
  };
}
