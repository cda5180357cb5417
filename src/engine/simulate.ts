import { basename } from 'node:path';
import { loadConfig } from '../config/load.ts';
import { installedProviders, providerIds } from '../config/providers.ts';
import type { Detected } from '../core/base/outcomes.ts';
import { dirOf, type Project } from '../core/base/project.ts';
import { settingsSchema } from '../core/base/settings.ts';
import { warned } from '../core/rules/inbox.ts';
import type { Approval } from '../core/state/approval.ts';
import type { Issue } from '../core/state/pull-request.ts';
import { rosterSchema } from '../core/state/roster.ts';
import { agentOf, type Run, taskOf } from '../core/state/run.ts';
import { type AgentRequest, FunctionHost } from '../host/function-host.ts';
import type { RunRequest } from '../kinds/definition.ts';
import { fold, kindFor } from '../kinds/kinds.ts';
import { runtimeOf } from '../kinds/runtimes.ts';
import { type Report, reportOf } from '../views/report.ts';
import { countsOf, pausedAt } from '../views/run-log.ts';
import { driveEmbedded, withEmbeddedEngine } from './embedded.ts';
import { customRoles } from './instructions.ts';
import { RunRecorder } from './run-recorder.ts';
import type { Layers } from './start/configure.ts';
import { modelsByProvider, providersNamed } from './start/roster.ts';

export interface Simulation extends Layers {
  request: RunRequest;
  project: Project;
  /** An empty folder, whose name is the run's id. */
  runDir: string;
  env: NodeJS.ProcessEnv;
  base?: string;
  issue?: Issue;
  found?: Detected;
  /** Approves a workflow's gates and checkpoints. */
  approve?: boolean;
}

export type Simulated = Report & ReturnType<typeof countsOf> & { simulation: true; pausedAt: string | null };

export interface SimulatedPrompt {
  agentId: string;
  provider: string;
  model?: string;
  taskId?: string;
  text: string;
}

/** Each author submits at once and each reviewer approves, unless the kind of run has a reply of its own. */
async function cannedReply(run: Run, { meta: { agentId, taskId = '' }, call }: AgentRequest): Promise<string> {
  const text = `[sim output for ${taskId || agentId}]`;
  const agent = agentOf(run, agentId);
  const own = await runtimeOf(run).simulateTurn?.(run, agent, call, text);
  if (own !== undefined) return own;
  if (agent.job?.kind === 'work') await call('complete_task', { summary: text });
  else if (agent.job?.kind === 'review') {
    const criteria = taskOf(run, taskId).acceptance.map((_, i) => ({ index: i + 1, met: true }));
    await call('submit_review', { verdict: 'approve', feedback: text, criteria: criteria.slice(0, 100) });
  }
  return text;
}

/** Runs a job on the real rules with canned replies. It starts no process and touches nothing outside its folder. */
export function simulate(
  simulation: Simulation,
): Promise<{ report: Simulated; prompts: SimulatedPrompt[]; warnings: string[] }> {
  const { request, project, runDir, env, base = '', found = { checks: [] } } = simulation;
  const kind = kindFor(request);
  const projectDir = dirOf(project);
  const { config, warnings } = loadConfig({
    env,
    projectDir,
    userFile: simulation.configFile,
    overrides: simulation.config,
  });
  const provider = config.provider.id ?? installedProviders(config, env)[0]?.id ?? 'simulated';
  const workspace = { ...config.workspace, setup: '' };
  const settings = settingsSchema.parse({ ...config, checks: config.checks ?? found.checks, workspace, hooks: {} });
  const prompts: SimulatedPrompt[] = [];
  let run: Run;

  async function answer(question: AgentRequest) {
    const {
      text,
      meta: { agentId, taskId },
      wish: { model },
    } = question;
    // A lead's later prompts depend on its real plan, so only its first is reported.
    if (run.tasks.size > 0 || prompts.length === 0)
      prompts.push({ agentId, provider: run.agents.get(agentId)?.provider ?? provider, model, taskId, text });
    return { text: await cannedReply(run, question) };
  }

  return withEmbeddedEngine(runDir, { host: new FunctionHost(answer) }, async (services) => {
    const required = kind.requiredProviders?.toStart(request).map(({ id }) => id) ?? [];
    const providers = [...new Set([...providerIds(config), ...providersNamed(config), ...required])];
    const unknownProviders = [...providersNamed(config), ...Object.keys(modelsByProvider(config))].filter(
      (id) => !providerIds(config).includes(id),
    );
    warnings.push(...unknownProviders.map((id) => `There is no provider "${id}", though the settings name it.`));
    const roster = rosterSchema.parse({
      providers,
      roles: customRoles(services, projectDir),
      models: modelsByProvider(config),
    });
    const runId = basename(runDir);
    const events = [
      ...kind.begin({ runId, project, base, settings, provider, troupe: roster }, request, found),
      ...(simulation.issue ? [{ type: 'issue.read', issue: simulation.issue } as const] : []),
      ...warnings.map(warned),
    ];
    run = fold(services.journal.append(runId, 0, Date.now(), events));
    const approveGates = async ({ subject }: Approval) =>
      simulation.approve && (subject.kind === 'gate' || subject.kind === 'checkpoint') ? { approved: true } : undefined;
    await driveEmbedded(new RunRecorder(services, run), config, services, { answer: approveGates });
    const report = reportOf(run, { now: Date.now(), runDir, driven: false });
    return {
      report: { simulation: true, ...report, ...countsOf(run), pausedAt: pausedAt(run) ?? null },
      prompts: services.secrets.learn(env).maskData(prompts),
      warnings: events.flatMap((event) => (event.type === 'run.warned' ? [event.text] : [])),
    };
  });
}
