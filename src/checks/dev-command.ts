import type { Project } from '../core/base/project.ts';
import { managerOf } from './ecosystems/node-managers.ts';
import { hasScript, manifestIn } from './ecosystems/package-json.ts';
import { type Folder, folderAt } from './folder.ts';

async function fromPackageJson(folder: Folder): Promise<string | undefined> {
  const manifest = manifestIn(await folder.read('package.json'));
  const script = manifest && ['dev', 'start', 'serve'].find((name) => hasScript(manifest, name));
  return script && `${(await managerOf(folder, manifest)).program} run ${script}`;
}

const fromProcfile = async ({ read }: Folder) => /^web:[ \t]*(\S.*)$/m.exec(await read('Procfile'))?.[1];

function fromFramework({ has, isExecutable }: Folder): string | undefined {
  if (isExecutable('bin/dev')) return 'bin/dev';
  if (isExecutable('bin/rails')) return 'bin/rails server';
  return has('manage.py') ? 'python manage.py runserver "127.0.0.1:$PORT"' : undefined;
}

/** The command that starts a commit's dev server, if its files suggest one. A framework starts its own bundler. */
export async function detectDevCommand(project: Project, commit: string): Promise<string | undefined> {
  const folder = await folderAt(project, commit);
  return fromFramework(folder) ?? (await fromPackageJson(folder)) ?? (await fromProcfile(folder));
}
