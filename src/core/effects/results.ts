import type { Event } from '../events/event.ts';
import type { GivenKnowledge } from '../state/knowledge.ts';
import type { Run } from '../state/run.ts';
import { agentHandlers } from './agent-results.ts';
import { branchHandlers } from './branch-results.ts';
import type { Effect, EffectHandler, EffectHandlers, EffectKind, KernelEffects, ResultOf } from './effect.ts';
import { keyOf } from './effect.ts';
import { plan } from './plan.ts';
import { takeoverHandlers } from './takeover.ts';

// The engine reports the end of each effect here. A report for an effect that is no longer planned gives no events.

const KERNEL_HANDLERS: EffectHandlers<keyof KernelEffects> = {
  ...agentHandlers,
  ...branchHandlers,
  ...takeoverHandlers,
};

function handlerOf<Name extends EffectKind>(run: Run, name: Name): EffectHandler<Name> {
  const handlers: Partial<EffectHandlers> = { ...KERNEL_HANDLERS, ...run.kind.effects?.handlers };
  const handler = handlers[name];
  if (!handler) throw new Error(`${run.kind.title} has no effect "${name}".`);
  return handler;
}

function isPlanned(run: Run, effect: { kind: EffectKind }): boolean {
  const key = keyOf(effect);
  return plan(run).some((planned) => planned.kind === effect.kind && keyOf(planned) === key);
}

export function effectSucceeded<Name extends EffectKind>(
  run: Run,
  effect: Effect<Name>,
  result: ResultOf<Name>,
  now: number,
): Event[] {
  return isPlanned(run, effect) ? handlerOf<Name>(run, effect.kind).onResult(run, effect, result, now) : [];
}

export function effectFailed<Name extends EffectKind>(
  run: Run,
  effect: Effect<Name>,
  message: string,
  now: number,
): Event[] {
  return isPlanned(run, effect) ? handlerOf<Name>(run, effect.kind).onError(run, effect, message, now) : [];
}

/** The prompt has reached the agent, so it must never be sent again. The effect goes on until the turn ends. */
export function promptSent(run: Run, effect: Effect<'prompt'>, entries: GivenKnowledge[] = []): Event[] {
  if (!isPlanned(run, effect)) return [];
  const { agentId } = effect;
  const sent: Event = { type: 'turn.sent', agentId };
  return entries.length > 0 ? [sent, { type: 'knowledge.given', agentId, entries }] : [sent];
}
