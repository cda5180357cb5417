import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { z } from 'zod';
import type { Failure } from '../../core/base/outcomes.ts';
import type { Env } from '../../git/git.ts';
import { staysInside } from '../../processes/symlinks.ts';
import { requirementsFiles } from '../ecosystems/pip.ts';
import { isInside, type RunProgram, replaceFile, textOf, type Workdir } from '../workdir.ts';
import { consoleScriptsOf, distributionsIn, filesOf, programsOf } from './distributions.ts';
import { writeOfflineModule } from './offline.ts';
import { normalizedName, pyprojectIn, testRequirementsOf } from './pyproject.ts';
import { realPathOf, redirector } from './redirect.ts';
import { writeConsoleScript, writeWrapper } from './scripts.ts';
import { mirrorSite } from './site-mirror.ts';
import { markerOf, pathName, scriptsOf, venvOf } from './variables.ts';

/**
 * Run by the user's Python. It makes an empty environment, and writes down where the user's packages are.
 * An environment that uv made has no pip, so the wheel that comes with Python is unpacked into the cache.
 */
const CREATE = `import importlib.util, json, os, pathlib, site, sys, sysconfig, venv, zipfile

target, cache, report = map(pathlib.Path, sys.argv[1:])
venv.EnvBuilder(symlinks=os.name != "nt").create(str(target))

def spare_pip():
    folders = [sysconfig.get_config_var("WHEEL_PKG_DIR"), os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")]
    for wheel in (wheel for folder in folders if folder for wheel in pathlib.Path(folder).glob("pip-*.whl")):
        unpacked, partial = cache / wheel.stem, cache / "partial-pip"
        if not unpacked.exists():
            zipfile.ZipFile(str(wheel)).extractall(str(partial))
            partial.rename(unpacked)
        return [str(unpacked)]
    return []

sites = site.getsitepackages() + [site.getusersitepackages()]
report.write_text(json.dumps({
    "version": "%d.%d" % sys.version_info[:2],
    "prefix": sys.prefix,
    "sites": [path for path in sys.path if path in sites and os.path.isdir(path)],
    "ownSite": str(next(target.glob("Lib/site-packages" if os.name == "nt" else "lib/*%d.%d*/site-packages" % sys.version_info[:2]))),
    "sparePip": [] if importlib.util.find_spec("pip") else spare_pip(),
}))
`;

const reportSchema = z.object({
  version: z.string(),
  prefix: z.string(),
  sites: z.array(z.string()),
  ownSite: z.string(),
  sparePip: z.array(z.string()),
});
type Report = z.infer<typeof reportSchema>;

function userPython(env: Env): string | undefined {
  const names = process.platform === 'win32' ? ['python', 'python3'] : ['python3', 'python'];
  const paths = [env.VIRTUAL_ENV && scriptsOf(env.VIRTUAL_ENV), env[pathName(env)]];
  const found = paths.flatMap((path) => (path ? names.map((name) => which.sync(name, { path, nothrow: true })) : []));
  return found.find((program) => program !== null);
}

/** The name under which the project is installed, if it is a package. */
function packageName(cwd: string): string | undefined {
  const { project, tool } = pyprojectIn(textOf(join(cwd, 'pyproject.toml')));
  const name =
    project?.name ??
    tool.poetry?.name ??
    /^\[metadata\]\n(?:(?!\[).*\n)*?name\s*=\s*(\S+)/m.exec(textOf(join(cwd, 'setup.cfg')))?.[1] ??
    /\bsetup\([\s\S]*?\bname\s*=\s*['"]([\w.-]+)['"]/.exec(textOf(join(cwd, 'setup.py')))?.[1];
  return typeof name === 'string' ? normalizedName(name) : undefined;
}

/** The folder from which a package's modules are imported. */
function importRoot(folder: string): string {
  const src = join(folder, 'src');
  return existsSync(src) && !existsSync(join(src, '__init__.py')) ? src : folder;
}

/** Lets the new environment see the user's packages, with the worktree in place of the user's copy of the project. */
function inheritPackages(dir: Workdir, { version, prefix, sites, ownSite, sparePip }: Report): void {
  const { project, root, cwd } = dir;
  const installed = sites.flatMap(distributionsIn);
  const kept = [root, ...[prefix, ...sites].map(realPathOf)];
  const toWorktree = redirector([[project.root, root]], kept);
  const name = packageName(cwd);
  const own = installed.filter(
    (each) => each.name === name || (each.source && toWorktree(each.source) !== each.source),
  );
  // The user may have installed the project from another clone of it.
  const clones = own.flatMap(({ source }) => (source && !isInside(project.root, source) ? [source] : []));
  const redirect = redirector([[project.root, root], ...clones.map((clone): [string, string] => [clone, cwd])], kept);
  const copies = own.filter(({ editable }) => !editable);

  const mirrorsDir = join(dir.toolsDir, 'user-packages');
  rmSync(mirrorsDir, { recursive: true, force: true });
  const mirrors = sites.map((site, index) => {
    const mirror = join(mirrorsDir, String(index));
    mirrorSite(site, mirror, redirect, copies.flatMap(filesOf));
    return mirror;
  });

  const packages = [...(name ? [cwd] : []), ...copies.flatMap(({ source }) => (source ? [redirect(source)] : []))];
  const lines = [
    ...packages.map(importRoot),
    // `addsitedir` runs the mirror's own `.pth` files. The plain line lets pip leave the mirror out of isolated builds.
    ...mirrors.flatMap((mirror) => [mirror, `import site; site.addsitedir(${JSON.stringify(mirror)})`]),
    ...sparePip,
  ];
  // `.pth` files are read in the order of their names, and what set-up installs must come first.
  replaceFile(join(ownSite, 'zz_flightdeck.pth'), `${lines.join('\n')}\n`);

  const pips = ['pip', 'pip3', `pip${version}`].map((each) => [each, 'pip._internal.cli.main:main'] as const);
  for (const [script, target] of [...pips, ...installed.flatMap(consoleScriptsOf)]) {
    writeConsoleScript(scriptsOf(venvOf(dir)), script, target);
  }
  for (const program of installed.flatMap(programsOf)) writeWrapper(scriptsOf(venvOf(dir)), program);
}

/** Gives a worktree a virtual environment of its own. It needs no network. */
export async function createVenv(dir: Workdir, env: Env, run: RunProgram): Promise<Failure | undefined> {
  const scratch = markerOf(dir);
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch, { recursive: true });
  const python = userPython(env);
  if (!python) return undefined;

  const [script, reportFile] = [join(scratch, 'create.py'), join(scratch, 'report.json')];
  writeFileSync(script, CREATE);
  // -E keeps PYTHONPATH out of the report, and -B keeps compiled files out of the user's folders.
  const failure = await run([python, '-E', '-B', script, venvOf(dir), dir.cacheDir, reportFile]);
  if (failure) {
    // A `python3` that does not start at all, such as pyenv's for a missing version, counts as no Python.
    const cannotStart = await run([python, '--version']);
    return cannotStart ? undefined : failure;
  }
  const report = reportSchema.parse(JSON.parse(readFileSync(reportFile, 'utf8')));
  if (![report.ownSite, scriptsOf(venvOf(dir))].every((path) => staysInside(dir.toolsDir, path))) {
    throw new Error(`The Python environment ${venvOf(dir)} leads out of its folder.`);
  }
  inheritPackages(dir, report);
  writeOfflineModule(
    report.ownSite,
    testRequirementsOf(pyprojectIn(textOf(join(dir.cwd, 'pyproject.toml')))),
    requirementsFiles((path) => existsSync(join(dir.cwd, path))),
  );
  return undefined;
}
