import { z } from 'zod';
import { invalidValue } from '../../core/base/problems.ts';
import { roleSchema } from '../../core/base/roles.ts';
import { cleaningSchema } from '../../engine/clean.ts';
import { allRoles } from '../../engine/instructions.ts';
import { examineSandbox } from '../../engine/sandbox-health.ts';
import { changeSettings, deleteRole, readSettings } from '../../engine/settings.ts';
import { readStats } from '../../engine/stats.ts';
import { noInput, replace, route } from '../route.ts';

const DOCTOR_MS = 30_000;

const change = z.strictObject({ path: z.array(z.string().min(1).max(200)).min(1).max(4), value: z.unknown() });

export const systemRoutes = {
  'GET /roles': route('All roles, with their instructions', noInput, (_, { engine }) => allRoles(engine.services)),

  'POST /roles': route(
    'Adds a role, or replaces one',
    roleSchema.extend({ replace }),
    ({ replace, ...role }, { engine }) => {
      if (!replace && allRoles(engine.services).some(({ id }) => id === role.id))
        throw invalidValue('id', `There is a role "${role.id}" already. Edit that one, or choose another id.`);
      engine.services.preferences.saveRole(role);
      return role;
    },
  ),

  'DELETE /roles/:id': route(
    'Deletes a role that was made here; a built-in one that it replaced comes back',
    noInput,
    (_, { engine, param }) => ({
      ok: deleteRole(engine.services, param('id')),
    }),
  ),

  'GET /settings': route('Your configuration', noInput, (_, { engine }) => readSettings(engine.services)),

  'POST /settings': route(
    'Changes keys of your config file; null removes one',
    z.strictObject({ changes: z.array(change).max(200) }),
    ({ changes }, { engine }) => changeSettings(engine.services, changes),
  ),

  'GET /doctor': route('What is installed and signed in', noInput, async (_, { engine: { services } }) => {
    const { examine } = await import('../../engine/doctor.ts');
    return examine({
      env: services.env,
      projectDir: services.stateDir,
      limitMs: DOCTOR_MS,
      signal: services.shutdown.signal,
    });
  }),

  'GET /sandbox': route(
    "The sandbox's mode, and whether it works on this machine",
    noInput,
    (_, { engine: { services } }) => examineSandbox(readSettings(services).config.sandbox, services.env),
  ),

  'POST /adapters/:provider': route(
    "Installs a provider's adapter into the state folder with npm, unless a working copy is there",
    noInput,
    async (_, { engine: { services }, param }) => {
      const { adapterOf, installAdapter } = await import('../../engine/adapters.ts');
      const { env, shutdown } = services;
      return installAdapter(adapterOf(param('provider'), env), env, shutdown.signal);
    },
  ),

  'GET /workers': route("The cluster's workers, with their free slots", noInput, (_, { engine }) => engine.workers()),

  'GET /search': route(
    'Searches messages, tasks, decisions, activity and transcripts',
    z.object({ q: z.string().default(''), run: z.string().optional() }),
    ({ q, run }, { engine: { services } }) => {
      services.transcripts.flush();
      return services.search.find(q, { runId: run });
    },
  ),

  'GET /stats': route(
    'How each role and model has done',
    z.object({ project: z.string().optional().describe("Only in this project's folder") }),
    ({ project }, { engine }) => readStats(engine.services.journal, project),
  ),

  'POST /pause': route(
    'Pauses all runs, or lifts that',
    z.strictObject({ paused: z.boolean() }),
    async ({ paused }, { engine }) => ({
      runs: await engine.pauseAll(paused),
    }),
  ),

  'POST /clean': route("Removes finished runs' worktrees, and old runs' records", cleaningSchema, (body, { engine }) =>
    engine.clean(body),
  ),
};
