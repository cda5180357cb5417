import type { Processes } from '../processes/processes.ts';
import type { AgentListener, AgentSpec, LiveAgent } from './agent.ts';
import { withAttachmentAccess } from './attachment-access.ts';
import { withTightenedRules } from './ordered-rules.ts';
import { canNestSandbox } from './own-sandbox.ts';

/**
 * Rejects with a `ProviderFault` when the provider refuses all its agents, and otherwise with what went wrong.
 * A start that fails or is aborted leaves no process.
 */
export async function startAgent(
  spec: AgentSpec,
  listener: AgentListener,
  processes: Processes,
  signal: AbortSignal,
): Promise<LiveAgent> {
  signal.throwIfAborted();
  if (spec.provider.oneShot) {
    const { OneShotAgent } = await import('./one-shot.ts');
    return new OneShotAgent(spec, listener, processes);
  }
  const { AcpAgent } = await import('./acp/acp-agent.ts');
  const { orderedRules, ownSandboxAdvice } = spec.provider;
  const tightened = orderedRules ? await withTightenedRules(spec, orderedRules, processes, signal) : spec.provider;
  const provider = withAttachmentAccess(tightened, spec.attachmentsDir);
  const isBlocked = ownSandboxAdvice && spec.sandbox && !(await canNestSandbox(spec, processes));
  const advice = isBlocked ? ownSandboxAdvice : undefined;
  return AcpAgent.start({ ...spec, provider, advice }, listener, processes, signal);
}
