import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { statePaths } from '../../config/paths.ts';
import { InputError } from '../../core/base/errors.ts';
import { lines, paragraphs } from '../../core/base/text.ts';
import { plainProject } from '../../engine/start/inspect-request.ts';
import { readSource } from '../../engine/start/source.ts';
import type { StartRequest } from '../../engine/start/start-request.ts';
import type { Source } from '../../plans/source.ts';
import { withUserPath } from '../../processes/user-path.ts';
import { type JsonFlag, note, printResult } from '../output.ts';
import { describePlan, describeStories } from '../views/plan.ts';

/** Reads a workflow, or a PRD that has at least one story. */
async function readPlanFile(given: string, tag?: string): Promise<Source> {
  const source = await readSource(resolve(given), 'plan', tag);
  if (source.kind === 'workflow' || source.prd.stories.length > 0) return source;
  throw new InputError(
    `${source.file} has no stories: no heading such as "### US-001: Title", no "userStories" and no checklist. ` +
      '`flightdeck run --prd` would have the planner rewrite it.',
  );
}

export async function validate(file: string, flags: JsonFlag & { tag?: string }): Promise<void> {
  const source = await readPlanFile(file, flags.tag);
  const { document, text } =
    source.kind === 'workflow' ? describePlan(source.plan) : describeStories(source.prd, source.fileName);
  const { warnings } = source.kind === 'workflow' ? source : source.prd;
  for (const warning of warnings) note(`Warning: ${warning}`);
  printResult(flags, { ...document, warnings }, text);
}

export async function simulate(
  file: string,
  dir: string | undefined,
  flags: JsonFlag & { project: string; approve?: boolean; tag?: string },
): Promise<number> {
  const source = await readPlanFile(file, flags.tag);
  const [engine, { EXIT_CODES, printReport }] = await Promise.all([
    import('../../engine/simulate.ts'),
    import('../follow.ts'),
  ]);
  const project = plainProject(resolve(flags.project));
  const root = resolve(dir ?? join(statePaths(process.env).stateDir, 'simulations'));
  const runDir = withUserPath(root, () => {
    mkdirSync(root, { recursive: true, mode: 0o700 });
    return mkdtempSync(join(realpathSync(root), 'sim-'));
  });
  note('This is a simulation: the replies are canned, and no agent, check or hook is run.');
  const { report, warnings } = await engine.simulate({
    request: { source },
    project,
    runDir,
    env: process.env,
    approve: flags.approve,
  });
  for (const warning of warnings) note(`Warning: ${warning}`);
  await printReport(flags, report);
  if (report.pausedAt) note('Add --approve to simulate what comes after a yes.');
  return EXIT_CODES[report.status];
}

/** Prints the prompts that a run would send, by simulating it in a temporary folder that is then deleted. */
export async function dryRun(request: StartRequest, flags: JsonFlag): Promise<number> {
  const [engine, { inspectRequest }] = await Promise.all([
    import('../../engine/simulate.ts'),
    import('../../engine/start/inspect-request.ts'),
  ]);
  const inspected = await inspectRequest(request);
  const scratch = mkdtempSync(join(tmpdir(), 'flightdeck-'));
  try {
    const { prompts, warnings } = await engine.simulate({
      ...inspected,
      runDir: join(scratch, 'dry-run'),
      approve: true,
      env: process.env,
    });
    for (const warning of [...inspected.repositoryWarnings, ...warnings]) note(`Warning: ${warning}`);
    const shown = prompts.map(({ agentId, provider, model, taskId, text }) =>
      lines(
        `===== To ${agentId} (${[provider, model].filter(Boolean).join(':')})${taskId ? `, for ${taskId}` : ''} =====`,
        text,
      ),
    );
    printResult(flags, { dryRun: true, prompts }, paragraphs(...shown));
    note('This was a dry run: nothing was started, and the replies that later prompts quote are canned.');
    return 0;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
