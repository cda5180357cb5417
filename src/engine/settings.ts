import { detectCommands } from '../checks/detect.ts';
import { type Change, editConfig } from '../config/edit.ts';
import { loadConfig } from '../config/load.ts';
import { statePaths } from '../config/paths.ts';
import { installedProviders } from '../config/providers.ts';
import { dirOf } from '../core/base/project.ts';
import { settingsSchema } from '../core/base/settings.ts';
import { Git, splitNul, userEnv } from '../git/git.ts';
import { openRepository } from '../git/repository.ts';
import type { Services } from './services.ts';

/** The user's configuration, without the parts that may hold a secret. */
export function readSettings({ env, stateDir, secrets }: Services) {
  const { config, warnings } = loadConfig({ env });
  const { server, provider, models } = config;
  const providers = secrets.maskData(
    Object.entries(config.providers).map(([id, { command, args }]) => ({ id, command, args })),
  );
  return {
    file: statePaths(env).userConfig,
    stateDir,
    warnings,
    providers,
    config: { ...settingsSchema.parse(config), server, provider, models },
  };
}

export function changeSettings(services: Services, changes: Change[]) {
  editConfig(statePaths(services.env).userConfig, changes);
  services.watchers.emit('catalogChanged');
  return readSettings(services);
}

const PLAN_PATHSPECS = ['prd', 'plan', 'todo', 'tasks', 'workflow'].flatMap((name) =>
  ['md', 'json'].map((extension) => `:(icase)*${name}*.${extension}`),
);

/** What a run in that folder would start with. It starts no agent. */
export async function preview({ env, cluster }: Services, dir: string) {
  const { project, head, warnings: repositoryWarnings } = await openRepository(dir);
  const { config, warnings } = loadConfig({ env, projectDir: dirOf(project) });
  const found = await detectCommands(project, head);
  const plans = await new Git(dirOf(project), userEnv()).run([
    'ls-files',
    '-zco',
    '--exclude-standard',
    ...PLAN_PATHSPECS,
  ]);
  const whyLocalOnly = await cluster.whyLocalOnly(project, head, config.workspace.mode === 'shared');
  const offered = whyLocalOnly ? [] : cluster.offeredProviders().map((id) => cluster.provider(config, id));
  const providers = new Map([...installedProviders(config, env), ...offered].map(({ id, name }) => [id, { id, name }]));
  return {
    plans: splitNul(plans).slice(0, 100),
    dir: dirOf(project),
    warnings: [...warnings, ...repositoryWarnings, ...(whyLocalOnly ? [whyLocalOnly] : [])],
    checks: config.checks ?? found.checks,
    detected: config.checks === undefined,
    setup: config.workspace.setup ?? found.setup,
    budget: config.budget.limit,
    provider: config.provider.id,
    providers: [...providers.values()],
  };
}
