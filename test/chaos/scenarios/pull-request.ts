import { expect, onTestFinished } from 'vitest';
import { Bench } from '../../forge/bench.ts';
import { GitLab } from '../../forge/gitlab.ts';
import { planning } from '../../helpers/crew.ts';
import type { Scenario } from '../chaos.ts';
import { GIT_STEPS } from '../git-trap.ts';
import { ownerAtForgeWrite, ownerAtPush, WITH_GIT } from '../kills.ts';

/** A finished run gets its pull request, which is followed through a red job, a review comment and a moved base. */
export const pullRequest: Scenario = {
  name: 'pr',
  progress: [8, 52],
  kills: [...WITH_GIT, ownerAtPush, ownerAtForgeWrite('POST', 'PUT')],
  // The first push, the opening of the pull request, and the answer to the comment.
  aimed: [
    { at: 0, kill: ownerAtPush },
    { at: 0, kill: ownerAtForgeWrite('POST') },
    { at: 33, kill: ownerAtForgeWrite('POST') },
  ],
  gitSteps: [...GIT_STEPS, 'push', 'fetch'],
  async run(chaos) {
    const { world, limits } = chaos;
    const forge = await new GitLab().open(world);
    onTestFinished(() => forge.front.close());
    chaos.forge = forge;
    const bench = new Bench(world, forge);
    await bench.begin();
    bench.configure({}, { limits });
    chaos.play(planning(['a']));
    const { runId, branch, head } = (await world.run(0)).report;

    const { number } = (await chaos.finish(['pr', runId], () => ['pr', runId])).pullRequest;
    forge.finishJob(head, 'unit', false, 'Red.');
    forge.review('reviewer', number, 'a.txt', 'Please shout it.');
    const base = await bench.pushAsReviewer('main', 'moved.txt');
    const isUpToDate = () => {
      const synced = world.events('task.landed').find(({ taskId }) => taskId === 'sync');
      return synced !== undefined && forge.request(number).body.includes(`Passed on ${synced.commit}`);
    };
    const following = await chaos.drive(() => ['pr', runId, '--follow', '--json'], isUpToDate);
    await bench.while(following, () => isUpToDate() && world.events('pr.answered').length > 0);
    // An owner that has just started would refuse to follow a pull request that is merged.
    const polls = () => forge.front.count(/^GET .*\/discussions\?/);
    const before = polls();
    await bench.while(following, () => polls() > before);
    forge.merge(number);

    const { code, report, stderr } = await following.ended;
    expect(code, stderr).toBe(0);
    chaos.expectLanded(report, ['a', 'ci', 'comments', 'sync']);
    expect([forge.tip(forge.path, branch), world.git('rev-parse', `${branch}^2`)]).toEqual([report.head, base]);
    expect(forge.pulls()).toMatchObject([{ draft: false }]);
    expect(forge.front.count(/^POST .*\/merge_requests$/)).toBe(1);
    expect(forge.answers(number)).toEqual([expect.stringContaining('Dealt with in')]);
    for (const trouble of ['pr.failed', 'pr.diverged', 'pr.delayed']) expect(world.events(trouble)).toEqual([]);
    expect(forge.problems).toEqual([]);
    expect(report.tasks).toHaveLength(4);
  },
};
