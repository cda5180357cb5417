import { z } from 'zod';
import { InvalidValues } from '../../core/base/problems.ts';
import { createSample, DEMO_TASK, DEMO_TASK_WITH_QUESTION } from '../../demo/sample.ts';
import { applyTarget } from '../../engine/apply.ts';
import { diffOf } from '../../engine/diffs.ts';
import { logOf } from '../../engine/logs.ts';
import { absolutePath } from '../../engine/start/absolute-path.ts';
import { startSchema } from '../../engine/start/start-request.ts';
import { baseStatus } from '../../engine/sync.ts';
import { HttpError, noInput, route } from '../route.ts';

const commitId = z.string().regex(/^[\da-f]{40,64}$/);

const LONG_POLL_MS = 5000;
const HTTP_STATUS = { unknown: 404, forbidden: 403, invalid: 400, rate_limited: 429, refused: 409 } as const;

const callerOptions = z.strictObject({ configFile: absolutePath.optional(), attended: z.boolean().optional() });

export const runRoutes = {
  'GET /runs': route(
    'All runs, newest first',
    z.object({ project: z.string().optional(), limit: z.coerce.number().int().min(1).optional() }),
    (query, { engine }) => engine.services.journal.list(query),
  ),

  'POST /runs': route('Starts a run, and gives its report at once', startSchema, (body, { engine }) =>
    engine.start(body),
  ),

  'POST /demo': route(
    'Starts the scripted crew on a new sample repository',
    callerOptions.extend({
      asks: z.boolean().optional().describe('The lead asks one question, and waits for the answer'),
    }),
    async ({ asks, ...body }, { engine }) =>
      engine.start({
        ...body,
        project: await createSample(engine.services.stateDir),
        task: asks ? DEMO_TASK_WITH_QUESTION : DEMO_TASK,
        config: { provider: { id: 'demo' } },
      }),
  ),

  'GET /runs/:id': route('The report', noInput, async (_, { engine, param }) => {
    const refreshError = await engine.refresh(param('id'));
    const report = engine.report(param('id'));
    return { ...report, reason: report.reason ?? refreshError };
  }),

  'POST /runs/:id/resume': route(
    'Continues a run',
    callerOptions.extend({ automatic: z.boolean().optional() }),
    (body, { engine, param }) => engine.resume(param('id'), body),
  ),

  'POST /runs/:id/commands/:name': route(
    'Any crew command, as the user',
    z.unknown(),
    async (args, { engine, param }) => {
      const outcome = await engine.command(param('id'), param('name'), args);
      if (!outcome.ok && outcome.problems) throw new InvalidValues(outcome.text, outcome.problems);
      if (!outcome.ok) throw new HttpError(HTTP_STATUS[outcome.code], outcome.code, outcome.text);
      return { ok: true, text: outcome.text };
    },
  ),

  'GET /runs/:id/events': route(
    'Up to 1,000 events after a number; with none yet, it waits five seconds',
    z.object({ after: z.coerce.number().int().min(0).default(0), attended: z.stringbool().default(false) }),
    ({ after, attended }, { engine, param }) =>
      engine.pollEvents(param('id'), after, attended, AbortSignal.timeout(LONG_POLL_MS)),
  ),

  'GET /runs/:id/agents/:agent/transcript': route("An agent's transcript", noInput, (_, { engine, param }) =>
    engine.transcript(param('id'), param('agent')),
  ),

  'GET /runs/:id/tools': route(
    "Each agent's latest plan, and its latest tool call of each kind",
    noInput,
    (_, { engine, param }) => engine.services.transcripts.latestTools(param('id')),
  ),

  'GET /runs/:id/diff': route(
    'The patch of the run, or of one task; 8 MB at most',
    z.object({ task: z.string().optional(), at: commitId.optional(), head: commitId.optional() }),
    ({ task, ...moment }, { engine, param }) => diffOf(engine.run(param('id')), task, moment),
  ),

  'GET /runs/:id/logs/:name': route(
    'The last megabyte of the output of a check, a set-up or a hook',
    noInput,
    (_, { engine, param }) => logOf(engine.services.stateDir, engine.run(param('id')), param('name')),
  ),

  'GET /runs/:id/base': route(
    "Where the run's base branch is now, and how many of its commits the run's branch lacks",
    noInput,
    (_, { engine, param }) => baseStatus(engine.run(param('id'))),
  ),

  'POST /runs/:id/sync': route(
    "Merges the base branch into the run's, and has the crew mend the result",
    callerOptions.extend({ from: z.string().min(1).max(1000).optional().describe('Another branch to merge') }),
    (body, { engine, param }) => engine.sync(param('id'), body),
  ),

  'GET /runs/:id/apply': route(
    'The branch that applying the run would change, and whether that is under way or has been done',
    noInput,
    async (_, { engine, param }) => {
      // This is read first, so that `isApplied` is never older than the end of an apply that it reports.
      const state = engine.applications.stateOf(param('id'));
      const target = await applyTarget(engine.run(param('id')));
      if ('reason' in target) throw new HttpError(409, 'refused', target.reason);
      return { ...target, ...state };
    },
  ),

  'POST /runs/:id/apply': route(
    "Merges the run's branch into the project's current branch, unless that would turn it from green to red",
    z.object({
      check: z.boolean().default(true),
      onto: z.string().optional().describe('Refuse if another branch is checked out'),
      head: z.string().optional().describe("Refuse if the run's branch is at another commit"),
    }),
    async ({ check, ...expected }, { engine, param }) => {
      const result = await engine.apply(param('id'), check, expected);
      if (result.kind === 'refused') throw new HttpError(409, 'refused', `Nothing was changed. ${result.reason}`);
      return result;
    },
  ),
};
