import { basename } from 'node:path';
import { loadConfig } from '../config/load.ts';
import { installedProviders, providerIds } from '../config/providers.ts';
import type { Detected } from '../core/base/outcomes.ts';
import { dirOf, type Project } from '../core/base/project.ts';
import { LEAD } from '../core/base/roles.ts';
import { settingsSchema } from '../core/base/settings.ts';
import { fold } from '../core/events/event.ts';
import type { Approval } from '../core/state/approval.ts';
import { rosterSchema } from '../core/state/roster.ts';
import { type Run, taskOf, tasksOf } from '../core/state/run.ts';
import { type AgentRequest, FunctionHost } from '../host/function-host.ts';
import { isReferred, isUnread } from '../kinds/prd/state.ts';
import { providersIn } from '../kinds/workflow/agents.ts';
import { pausedAt } from '../kinds/workflow/stages.ts';
import { JUDGE, nodeOf } from '../kinds/workflow/state.ts';
import { sampleOf } from '../plans/sample.ts';
import { type Report, reportOf } from '../views/report.ts';
import { countsOf } from '../views/run-log.ts';
import { drive, embedded } from './embedded.ts';
import { customRoles } from './instructions.ts';
import { type Job, openingOf, warned } from './opening.ts';
import { modelsByProvider, providersNamed } from './roster.ts';
import { RunRecorder } from './run-recorder.ts';
import type { Layers } from './start.ts';

export interface Simulation extends Layers {
  job: Job;
  project: Project;
  /** An empty folder, whose name is the run's id. */
  runDir: string;
  env: NodeJS.ProcessEnv;
  base?: string;
  tracked?: string;
  found?: Detected;
  /** Says yes at a workflow's gates and checkpoints. */
  approve?: boolean;
}

export type Simulated = Report & ReturnType<typeof countsOf> & { simulation: true; pausedAt: string | null };

export interface Asked {
  agentId: string;
  provider: string;
  model?: string;
  taskId?: string;
  text: string;
}

/** Everybody does their part at once, and agrees. */
async function canned(run: Run, { meta: { agentId, role, taskId = '' }, call }: AgentRequest): Promise<string> {
  const said = `[sim output for ${taskId || agentId}]`;
  if (run.workflow) {
    const { checkpoint, contract } = nodeOf(run, taskId).spec;
    if (role === JUDGE) return 'VERDICT: ACCEPT';
    if (checkpoint) return `DECISION: continue\n${said}`;
    return contract.schema === undefined ? said : JSON.stringify(sampleOf(contract.schema));
  }
  if (agentId === LEAD) {
    for (const { id } of tasksOf(run).filter((task) => isReferred(task) && !isUnread(run, task)))
      await call('direct', { action: 'APPROVE', taskId: id, reason: said });
  } else if (run.agents.get(agentId)?.job?.kind === 'work') await call('complete_task', { summary: said });
  else {
    const criteria = taskOf(run, taskId).acceptance.map((_, i) => ({ index: i + 1, met: true }));
    await call('submit_review', { verdict: 'approve', feedback: said, criteria: criteria.slice(0, 100) });
  }
  return said;
}

/** Runs a job on the real rules with canned replies. It starts no process and touches nothing outside its folder. */
export function simulate(request: Simulation): Promise<{ report: Simulated; prompts: Asked[]; warnings: string[] }> {
  const { job, project, runDir, env, base = '', tracked, found = { checks: [] } } = request;
  const projectDir = dirOf(project);
  const { config, warnings } = loadConfig({ env, projectDir, userFile: request.configFile, overrides: request.config });
  const provider = config.provider.id ?? installedProviders(config, env)[0]?.id ?? 'simulated';
  const workspace = { ...config.workspace, setup: '' };
  const settings = settingsSchema.parse({ ...config, checks: config.checks ?? found.checks, workspace, hooks: {} });
  const prompts: Asked[] = [];
  let run: Run;

  async function answer(question: AgentRequest) {
    const {
      text,
      meta: { agentId, taskId },
      wish: { model },
    } = question;
    // What would follow a lead's first prompt depends on its plan.
    if (run.tasks.size > 0 || prompts.length === 0)
      prompts.push({ agentId, provider: run.agents.get(agentId)?.provider ?? provider, model, taskId, text });
    return { text: await canned(run, question) };
  }

  return embedded(runDir, { host: new FunctionHost(answer) }, async (services) => {
    const providers =
      job.source?.kind === 'workflow'
        ? [...providerIds(config), ...providersIn(job.source.plan).keys()]
        : providersNamed(config);
    const strangers = [...providersNamed(config), ...Object.keys(modelsByProvider(config))].filter(
      (id) => !providerIds(config).includes(id),
    );
    warnings.push(...strangers.map((id) => `There is no provider "${id}", though the settings name it.`));
    const troupe = rosterSchema.parse({
      providers,
      roles: customRoles(services, projectDir),
      models: modelsByProvider(config),
    });
    const runId = basename(runDir);
    const events = [
      ...openingOf({ runId, project, base, settings, provider, troupe }, found, job, tracked),
      ...warnings.map(warned),
    ];
    run = fold(services.journal.append(runId, 0, Date.now(), events));
    const agree = async ({ subject: { kind } }: Approval) =>
      request.approve && (kind === 'gate' || kind === 'checkpoint') ? { approved: true } : undefined;
    await drive(new RunRecorder(services, run), config, services, { answer: agree });
    const report = reportOf(run, { now: Date.now(), runDir, driven: false });
    return {
      report: { simulation: true, ...report, ...countsOf(run), pausedAt: pausedAt(run) ?? null },
      prompts: services.secrets.learn(env).within(prompts),
      warnings: events.flatMap((event) => (event.type === 'run.warned' ? [event.text] : [])),
    };
  });
}
