import { LEAD } from '../../core/base/roles.ts';
import { batchOf, tipOf } from '../../core/state/queue.ts';
import { taskOf } from '../../core/state/run.ts';
import { folderOwnershipOf } from '../../core/state/shared-folder.ts';
import { HOOKS } from '../../host/host.ts';
import type { Performers } from '../../kinds/runtime.ts';
import { checkCandidate, checkHead } from './checking.ts';
import { compareCandidates } from './compare-candidates.ts';
import type { EffectContext } from './effect-context.ts';
import { placeOf, present, setupFor } from './effect-context.ts';
import { examineTests } from './test-evidence.ts';

export const branchPerformers = {
  detectChecks: ({ detect }, { commit }) => detect(commit),
  checkHead: (context, { commit }) => checkHead(context, commit, context.run.settings.limits.checkRetries),
  // While the environment is known to be broken, the timer does the retrying.
  recheckHead: (context, { commit, tries }) =>
    checkHead(context, commit, tries === 0 ? context.run.settings.limits.checkRetries : 0),
  examineTests: (context, { taskId }) => examineTests(context, taskOf(context.run, taskId)),
  compareCandidates: (context, { taskId }) => compareCandidates(context, taskOf(context.run, taskId)),
  build(context) {
    const { queue } = context.run;
    if (!queue.suspects) context.candidates.forget();
    return context.candidates.build(context, batchOf(queue).taskIds);
  },
  check: (context) => checkCandidate(context, present(tipOf(batchOf(context.run.queue)))),
  land: ({ run, services }) => services.landing.land(run),
  confirmHead: ({ run, services }) => services.landing.land(run),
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
