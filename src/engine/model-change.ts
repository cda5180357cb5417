import { pickModel } from '../agents/models.ts';
import { loadConfig } from '../config/load.ts';
import { installedProviders } from '../config/providers.ts';
import { dirOf } from '../core/base/project.ts';
import { USER } from '../core/base/roles.ts';
import { listed, oneLine } from '../core/base/text.ts';
import { commandNamed } from '../core/commands/command.ts';
import type { Outcome } from '../core/commands/decide.ts';
import { agentOf } from '../core/state/run.ts';
import { COMMANDS } from '../kinds/kinds.ts';
import type { RunRegistry } from './run-registry.ts';

/**
 * Refuses the user's `set_model` if the agent's provider lists its models and none matches. The kernel can't, since it
 * does not know them. Any other command passes, and so does one for an agent on a worker, whose CLI may list others.
 */
export async function refuseUnlistedModel(
  runs: RunRegistry,
  runId: string,
  name: string,
  args: unknown,
): Promise<Outcome | undefined> {
  if (commandNamed(COMMANDS, name)?.name !== 'set_model') return undefined;
  const recorder = runs.recorder(runId);
  const { run } = recorder;
  const change = recorder.decide(USER, name, args).events.find((event) => event.type === 'agent.recast');
  if (!change) return undefined;
  const agent = agentOf(run, change.agentId);
  if (agent.worker) return undefined;
  const { env, modelLists } = runs.services;
  const config =
    runs.drivers.get(runId)?.config ??
    loadConfig({ env, projectDir: dirOf(run.project), overrides: run.overrides }).config;
  const provider = installedProviders(config, env).find(({ id }) => id === agent.provider);
  const models = provider ? await runs.track(modelLists.get(provider)) : [];
  if (models.length === 0 || pickModel(change.wishes, models)) return undefined;
  const wanted = oneLine(change.wishes[0]?.model ?? '', 100);
  const ids = models.map(({ id }) => id);
  const text = `${agent.provider} lists no model "${wanted}", so nothing has changed. It has: ${listed(ids, 30)}.`;
  return { ok: false, code: 'refused', text, events: [] };
}
