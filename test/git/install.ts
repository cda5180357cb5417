import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import which from 'which';

/** The oldest git that Flightdeck accepts, and the newest that conda-forge has. */
const PACKAGES = { '2.38': 'git=2.38', newest: 'git' };

export const VERSIONS = Object.keys(PACKAGES);

const prefixOf = (version) => resolve(process.env.TEST_GITS_DIR ?? 'node_modules/.cache/gits', version);

export const gitOf = (version) => join(prefixOf(version), 'bin/git');

export function setup() {
  for (const program of ['git-crypt', 'git-lfs', 'ssh-keygen']) {
    if (!which.sync(program, { nothrow: true })) throw new Error(`These tests need ${program}. Install it.`);
  }
  for (const version of VERSIONS.filter((each) => !existsSync(gitOf(each)))) {
    if (!which.sync('micromamba', { nothrow: true })) {
      throw new Error(`These tests need micromamba to install git, or else a git of your own at ${gitOf(version)}.`);
    }
    const where = ['--prefix', prefixOf(version), '--override-channels', '--channel', 'conda-forge'];
    execFileSync('micromamba', ['create', '--yes', '--quiet', ...where, PACKAGES[version]], { stdio: 'inherit' });
  }
}
