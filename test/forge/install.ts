import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import which from 'which';
import { startGitea } from './gitea-server.ts';

const CACHE = resolve(process.env.TEST_FORGES_DIR ?? 'node_modules/.cache/forges');
const GITEA = join(CACHE, 'gitea/bin/gitea');
const DESCRIPTION_FILE = 'package/generated/api.github.com.json';

export const GITHUB_DESCRIPTION = join(CACHE, DESCRIPTION_FILE);

function installGitea() {
  if (!which.sync('micromamba', { nothrow: true })) {
    throw new Error(`These tests need micromamba to install Gitea, or else a Gitea of your own at ${GITEA}.`);
  }
  const where = ['--prefix', join(CACHE, 'gitea'), '--override-channels', '--channel', 'conda-forge'];
  execFileSync('micromamba', ['create', '--yes', '--quiet', ...where, 'gitea=1.25'], { stdio: 'inherit' });
}

/** The package unpacks to 400 MB, so it is no dependency, and one file is taken from it. */
function downloadDescription() {
  const options = { cwd: CACHE, encoding: 'utf8' };
  const archive = execFileSync(
    'npm',
    ['pack', '--silent', '--pack-destination', CACHE, '@octokit/openapi@24.0.0'],
    options,
  ).trim();
  execFileSync('tar', ['-xzf', archive, DESCRIPTION_FILE], options);
  rmSync(join(CACHE, archive));
}

export async function setup({ provide }) {
  mkdirSync(CACHE, { recursive: true });
  if (!existsSync(GITEA)) installGitea();
  if (!existsSync(GITHUB_DESCRIPTION)) downloadDescription();
  const { stop, ...gitea } = await startGitea(GITEA);
  provide('gitea', gitea);
  return stop;
}
