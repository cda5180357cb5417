import { detectCommands } from '../../checks/detect.ts';
import { toolServersFor } from '../../config/providers.ts';
import type { Config } from '../../config/schema.ts';
import type { Detected } from '../../core/base/outcomes.ts';
import type { Provider } from '../../protocol/provider.ts';
import { AgentConnection } from '../agents/agent-connection.ts';
import { BackgroundLoader } from '../agents/background.ts';
import type { RunDriver } from '../run-driver.ts';
import type { Services } from '../services.ts';
import { BuiltCandidates } from './built-candidates.ts';
import type { RunResources } from './effect-context.ts';

/** Makes what the effects of one driven run share. */
export function createRunResources(driver: RunDriver, services: Services): RunResources {
  const { run } = driver.recorder;
  const connections = new Map<string, AgentConnection>();
  const providers = new Map<string, { config: Config; provider: Provider }>();
  let lastDetection: { commit: string; result: Promise<Detected> } | undefined;

  /** A provider is looked up again once the driver has a new configuration. */
  function providerFor(id: string): Provider {
    const { config } = driver;
    const cached = providers.get(id);
    if (cached?.config === config) return cached.provider;
    const provider = services.cluster.provider(config, id);
    providers.set(id, { config, provider });
    return provider;
  }

  return {
    run,
    services,
    connections,
    provider: providerFor,
    servers: ({ role, provider }) => toolServersFor(driver.config, role, provider),
    backgrounds: new BackgroundLoader(services, run),
    candidates: new BuiltCandidates(),
    connect(agent) {
      const connection = new AgentConnection(driver, services, agent, providerFor(agent.provider));
      connections.get(agent.id)?.flush();
      connections.set(agent.id, connection);
      return connection;
    },
    detect(commit) {
      if (lastDetection?.commit !== commit) lastDetection = { commit, result: detectCommands(run.project, commit) };
      return lastDetection.result;
    },
  };
}
