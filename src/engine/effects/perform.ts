import type { Effect, EffectKind, KernelEffects, ResultOf } from '../../core/effects/effect.ts';
import type { Performers, RuntimeContext } from '../../kinds/runtime.ts';
import { runtimeOf } from '../../kinds/runtimes.ts';
import { agentPerformers } from './agent-effects.ts';
import { branchPerformers } from './branch-effects.ts';
import type { EffectContext } from './effect-context.ts';
import { takeoverPerformers } from './takeover-effects.ts';

const KERNEL_PERFORMERS: Performers<EffectContext, keyof KernelEffects> = {
  ...agentPerformers,
  ...branchPerformers,
  ...takeoverPerformers,
};

/** Carries out one effect, of the kernel or of the run's kind. */
export async function perform<Name extends EffectKind>(
  context: EffectContext,
  effect: Effect<Name>,
): Promise<ResultOf<Name>> {
  const { run, services } = context;
  const performers: Partial<Performers<EffectContext & RuntimeContext>> = {
    ...KERNEL_PERFORMERS,
    ...runtimeOf(run).performers,
  };
  const performer = performers[effect.kind];
  if (!performer) throw new Error(`${run.kind.title} has no effect "${effect.kind}".`);
  return performer({ ...context, workflowHooks: services.workflowHooks }, effect);
}
