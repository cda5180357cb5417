import { LEAD } from '../core/base/roles.ts';
import type { TimedCheck } from '../core/effects/effect.ts';
import { batchOf, tipOf } from '../core/state/queue.ts';
import { taskOf } from '../core/state/run.ts';
import { folderOwnershipOf } from '../core/state/shared-folder.ts';
import type { CheckRequest } from '../host/host.ts';
import { CHECKS, HOOKS } from '../host/host.ts';
import type { Performers } from '../kinds/runtime.ts';
import type { EffectContext } from './effect-context.ts';
import { placeOf, present, setupFor } from './effect-context.ts';

async function runChecks(
  context: EffectContext,
  how: Pick<CheckRequest, 'commit' | 'fromScratch' | 'mayRewrite'>,
): Promise<TimedCheck> {
  const { run, services, signal } = context;
  const started = Date.now();
  const request = { ...how, checks: run.checks.commands, setup: await setupFor(context, how.commit) };
  const checked = await services.host.check(placeOf(run, CHECKS), request, signal);
  return { ...checked, ms: Date.now() - started };
}

export const branchPerformers = {
  survey: ({ detect }, { commit }) => detect(commit),
  verify: (context, { commit }) => runChecks(context, { commit, fromScratch: true, mayRewrite: 'any' }),
  build: ({ run, services }) => services.landing.build(run, services),
  check(context) {
    const { queue, rewritten } = context.run;
    return runChecks(context, { commit: present(tipOf(batchOf(queue))), fromScratch: false, mayRewrite: rewritten });
  },
  land: ({ run, services }) => services.landing.land(run),
  confirm: ({ run, services }) => services.landing.land(run),
  async hook(context) {
    const { run, services, signal } = context;
    const { name, commit, env } = present(run.hooks[0]);
    const request = { commands: run.settings.hooks[name], env, commit, setup: await setupFor(context, commit) };
    return services.host.hook(placeOf(run, HOOKS), request, signal);
  },
  async evict({ run, services }, { taskId }) {
    await services.host.evict({ ...placeOf(run, LEAD), share: folderOwnershipOf(run, taskOf(run, taskId)) });
  },
} satisfies Partial<Performers<EffectContext>>;
