import { check, type Finding } from '../finding.ts';
import type { Folder } from '../folder.ts';
import { type Pyproject, pyprojectIn } from '../python/pyproject.ts';
import { pip } from './pip.ts';
import { poetry } from './poetry.ts';
import { uv } from './uv.ts';

const TEST_FILE = /^(?:(?:src\/)?(?:[^/]+\/)?(?:tests?|testing)\/(?:.+\/)?)?(?:test_[^/]*|[^/]*_test|conftest)\.py$/;
const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'];

/** What shows that the project has tests that pytest can run. */
async function signOfTests({ files, has, read }: Folder, pyproject: Pyproject): Promise<string | undefined> {
  if (pyproject.tool.pytest) return 'the pytest settings in pyproject.toml';
  const own = ['pytest.ini', 'pytest.toml'].find(has);
  if (own) return own;
  for (const file of ['setup.cfg', 'tox.ini']) {
    if (/^\[(tool:)?pytest\]/m.test(await read(file))) return `the pytest settings in ${file}`;
  }
  // Without a manifest here, tests further down belong to another project, such as bindings or an example.
  const isPythonProject = MANIFESTS.some(has);
  return files.find((path) => TEST_FILE.test(path) && (isPythonProject || /^(tests?\/)?[^/]+$/.test(path)));
}

/** uv, Poetry or pip, with pytest. */
export async function python(folder: Folder): Promise<Finding[]> {
  const pyproject = pyprojectIn(await folder.read('pyproject.toml'));
  const sign = await signOfTests(folder, pyproject);
  if (!sign) return [];
  const { setups, pytest } =
    (await uv(folder, pyproject)) ?? poetry(folder, pyproject) ?? (await pip(folder, pyproject));
  return [...setups, check(pytest, sign)];
}
