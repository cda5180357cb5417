import { Chaos } from '../chaos/chaos.ts';
import { bestOf } from '../chaos/scenarios/best-of.ts';
import { crew } from '../chaos/scenarios/crew.ts';
import { prd } from '../chaos/scenarios/prd.ts';
import { pullRequest } from '../chaos/scenarios/pull-request.ts';
import { sync } from '../chaos/scenarios/sync.ts';
import { workflow } from '../chaos/scenarios/workflow.ts';
import { test } from '../helpers/world.ts';

const SCENARIOS = [crew, prd, workflow, bestOf, sync, pullRequest];
const KILLS = Number(process.env.CHAOS_KILLS ?? 2);
const [FIRST, LAST = FIRST] = (process.env.CHAOS_SEEDS ?? `1-${SCENARIOS.length}`).split('-').map(Number);

for (let seed = FIRST; seed <= LAST; seed++) {
  const scenario = SCENARIOS.at((seed - 1) % SCENARIOS.length);

  test(`seed ${seed}, ${scenario.name}: kills lose nothing, repeat nothing and leave no process`, async ({
    world,
    task,
    annotate,
    onTestFailed,
  }) => {
    task.meta.scenario = scenario.name;
    const onKill = ({ kind, detail }) => annotate(detail ? `${kind}: ${detail}` : kind, kind);
    const chaos = new Chaos(world, scenario, { seed, kills: KILLS, onKill });
    onTestFailed(() => console.error(chaos.log.map((entry) => entry.stderr ?? entry).join('')));
    await scenario.run(chaos);
    await chaos.expectCleanEnd();
  });
}
