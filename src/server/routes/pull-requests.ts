import { z } from 'zod';
import { publishingSchema } from '../../engine/pull-requests/options.ts';
import { absolutePath } from '../../engine/start/absolute-path.ts';
import { ForgeError } from '../../forge/forge.ts';
import { HttpError, noInput, route } from '../route.ts';

const LONG_POLL_MS = 5000;

export const pullRequestRoutes = {
  'GET /runs/:id/pr': route("Where the run's pull request goes. Nothing is pushed", noInput, (_, { engine, param }) =>
    engine.pullRequests.destination(param('id')),
  ),

  'POST /runs/:id/pr': route(
    "Pushes the run's branch, opens or updates its pull request, and gives the report",
    publishingSchema.extend({ configFile: absolutePath.optional() }),
    async ({ configFile, ...options }, { engine, param }) => {
      try {
        await engine.pullRequests.publish(param('id'), options, configFile);
      } catch (error) {
        if (error instanceof ForgeError)
          throw new HttpError(409, 'refused', engine.services.secrets.mask(error.message));
        throw error;
      }
      return engine.report(param('id'));
    },
  ),

  'DELETE /runs/:id/pr': route(
    "Takes back the wish for a pull request at the run's end, and gives the report",
    noInput,
    async (_, { engine, param }) => {
      await engine.pullRequests.withdraw(param('id'));
      return engine.report(param('id'));
    },
  ),

  'POST /runs/:id/pr/follow': route(
    'Turns following the pull request on or off, and gives the report',
    z.strictObject({ on: z.boolean() }),
    ({ on }, { engine, param }) => {
      engine.pullRequests.setFollowing(param('id'), on);
      return engine.report(param('id'));
    },
  ),

  'GET /runs/:id/pr/news': route(
    'Waits five seconds for an event after a number, while the pull request is opened or followed',
    z.object({ after: z.coerce.number().int().min(0).default(0), follow: z.stringbool().default(false) }),
    async ({ after, follow }, { engine, param }) => {
      await engine.pullRequests.waitForNews(param('id'), after, follow, LONG_POLL_MS);
      return { ok: true };
    },
  ),
};
