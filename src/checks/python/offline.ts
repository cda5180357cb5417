import { join } from 'node:path';
import { replaceFile } from '../workdir.ts';

/**
 * pip fetches a build backend to install a package, even if every dependency is there. A detected set-up therefore
 * asks this module first. It succeeds, so that pip is skipped, only if nothing is missing and the index is out of reach.
 */
export const OFFLINE_MODULE = 'flightdeck_offline';

const source = (args: string[]) => `import subprocess, sys

REQUIREMENTS = ${JSON.stringify(args)}

def pip(*args):
    command = [sys.executable, "-m", "pip", "--disable-pip-version-check", *args]
    return subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0

if pip("index", "versions", "setuptools", "--retries=0", "--timeout=5"):
    sys.exit(1)
if not pip("install", "--no-index", "--no-build-isolation", *REQUIREMENTS):
    sys.exit(1)
print("The package index is out of reach. The packages that are installed already will do.")
`;

export function writeOfflineModule(sitePackages: string, requirements: string[], files: string[]): void {
  const args = [...files.flatMap((file) => ['-r', file]), '--', 'pytest', ...requirements];
  replaceFile(join(sitePackages, `${OFFLINE_MODULE}.py`), source(args));
}
