import { z } from 'zod';
import { planTrial } from '../../engine/trial.ts';
import { type Context, noInput, route } from '../route.ts';

const target = z.object({ task: z.string().optional().describe("A task's id. By default, the run's result") });

const devServerOf = ({ engine, param }: Context) => ({ server: engine.devServers.view(param('id')) });

export const trialRoutes = {
  'GET /runs/:id/trial': route('What `flightdeck try` checks out', target, async ({ task }, { engine, param }) => {
    await engine.refresh(param('id'));
    return planTrial(engine.run(param('id')), task);
  }),

  'GET /runs/:id/dev': route("The run's latest dev server, with the end of its log", noInput, (_, context) =>
    devServerOf(context),
  ),

  'POST /runs/:id/dev': route("Starts the project's dev server in a checkout", target, async ({ task }, context) => {
    const { engine, param } = context;
    await engine.refresh(param('id'));
    await engine.devServers.start(engine.run(param('id')), task);
    return devServerOf(context);
  }),

  'DELETE /runs/:id/dev': route('Stops the dev server', noInput, async (_, context) => {
    await context.engine.devServers.stop(context.param('id'));
    return devServerOf(context);
  }),
};
