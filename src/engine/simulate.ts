import { basename } from 'node:path';
import { loadConfig } from '../config/load.ts';
import { installedProviders, providerIds } from '../config/providers.ts';
import type { Approval } from '../core/approvals/approval.ts';
import { troupeSchema } from '../core/crew/casting.ts';
import { fold } from '../core/events.ts';
import type { Detected } from '../core/outcomes.ts';
import { isReferred, isUnread } from '../core/prd/prd.ts';
import { dirOf, type Project } from '../core/project.ts';
import { LEAD } from '../core/roles.ts';
import { countsOf } from '../core/run/outline.ts';
import { type Report, reportOf } from '../core/run/report.ts';
import { settingsSchema } from '../core/settings.ts';
import { type Run, taskOf, tasksOf } from '../core/state.ts';
import { providersIn } from '../core/workflow/cast.ts';
import { pausedAt } from '../core/workflow/stages.ts';
import { JUDGE, nodeOf } from '../core/workflow/workflow.ts';
import { FunctionHost, type Question } from '../host/function-host.ts';
import { sampleOf } from '../plans/sample.ts';
import { drive, embedded } from './embedded.ts';
import { customRoles } from './instructions.ts';
import { Ledger } from './ledger.ts';
import { type Job, openingOf, warned } from './opening.ts';
import type { Layers } from './start.ts';
import { modelsByProvider, providersNamed } from './troupe.ts';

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
async function canned(run: Run, { meta: { agentId, role, taskId = '' }, call }: Question): Promise<string> {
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

  async function answer(question: Question) {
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
    const troupe = troupeSchema.parse({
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
    await drive(new Ledger(services, run), config, services, { answer: agree });
    const report = reportOf(run, { now: Date.now(), runDir, driven: false });
    return {
      report: { simulation: true, ...report, ...countsOf(run), pausedAt: pausedAt(run) ?? null },
      prompts: services.secrets.learn(env).within(prompts),
      warnings: events.flatMap((event) => (event.type === 'run.warned' ? [event.text] : [])),
    };
  });
}
