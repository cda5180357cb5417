import { pickModel } from '../agents/models.ts';
import { loadConfig } from '../config/load.ts';
import { installedProviders } from '../config/providers.ts';
import { parseModelSpec } from '../core/base/models.ts';
import { dirOf } from '../core/base/project.ts';
import { USER } from '../core/base/roles.ts';
import { listed, oneLine } from '../core/base/text.ts';
import { commandNamed } from '../core/commands/command.ts';
import type { Outcome } from '../core/commands/decide.ts';
import type { Event } from '../core/events/event.ts';
import { chooseModel, type ModelChoice } from '../core/state/roster.ts';
import { agentOf, agentsOf, type Run, taskOf } from '../core/state/run.ts';
import { COMMANDS } from '../kinds/kinds.ts';
import type { RunRegistry } from './run-registry.ts';

/** The model that an event asks for by name. Work on a worker is left out, since the CLI there may list others. */
function modelAskedFor(run: Run, event: Event): ModelChoice | undefined {
  if (event.type === 'task.edited') {
    const { id, role, cast: named } = event.task;
    const namesNewModel = named && named !== taskOf(run, id).cast && parseModelSpec(named, run.roster.providers).model;
    const usesWorkers = agentsOf(run).some(({ worker }) => worker);
    return namesNewModel && !usesWorkers ? chooseModel(run, role, { named }) : undefined;
  }
  if (event.type !== 'agent.recast') return undefined;
  const { provider, worker } = agentOf(run, event.agentId);
  return worker ? undefined : { provider, wishes: event.wishes };
}

/**
 * Refuses the user's `set_model` or `edit_task` if the provider lists its models and none matches. The kernel can't, since
 * it does not know them. Any other command passes.
 */
export async function refuseUnlistedModel(
  runs: RunRegistry,
  runId: string,
  name: string,
  args: unknown,
): Promise<Outcome | undefined> {
  if (!['set_model', 'edit_task'].includes(commandNamed(COMMANDS, name)?.name ?? '')) return undefined;
  const recorder = runs.recorder(runId);
  const { run } = recorder;
  const [change] = recorder.decide(USER, name, args).events.flatMap((event) => modelAskedFor(run, event) ?? []);
  if (!change?.wishes.some(({ model }) => model)) return undefined;
  const { env, modelLists } = runs.services;
  const config =
    runs.drivers.get(runId)?.config ??
    loadConfig({ env, projectDir: dirOf(run.project), overrides: run.overrides }).config;
  const provider = installedProviders(config, env).find(({ id }) => id === change.provider);
  const models = provider ? await runs.track(modelLists.get(provider)) : [];
  if (models.length === 0 || pickModel(change.wishes, models)) return undefined;
  const wanted = oneLine(change.wishes[0]?.model ?? '', 100);
  const ids = models.map(({ id }) => id);
  const text = `${change.provider} lists no model "${wanted}", so nothing has changed. It has: ${listed(ids, 30)}.`;
  return { ok: false, code: 'refused', text, events: [] };
}
