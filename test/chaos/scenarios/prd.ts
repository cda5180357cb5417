import { expect } from 'vitest';
import type { Scenario } from '../chaos.ts';
import { GIT_STEPS } from '../git-trap.ts';
import { WITH_GIT } from '../kills.ts';
import { together } from '../together.ts';

const STORIES = ['US-2', 'US-3'];

/** The two open stories run side by side, so their marks are made in different versions of the file. */
const PRD = `# Sample

### US-1: One
- [x] It was done before

### US-2: Two
**Dependencies:** US-1
- [ ] The file of US-2 is there

### US-3: Three
**Dependencies:** US-1
- [ ] The file of US-3 is there`;

async function agree(turn) {
  if (turn.role === 'developer') return turn.deliver();
  if (turn.role !== 'lead')
    return turn.tool('submit_review', { verdict: 'approve', criteria: [{ index: 1, met: true }] });
  for (const [, taskId] of turn.text.matchAll(/^# Decide on (\S+),/gm))
    await turn.tool('direct', { action: 'APPROVE', taskId, reason: 'Both agree.' });
}

export const prd: Scenario = {
  name: 'PRD',
  progress: [3, 28],
  kills: WITH_GIT,
  gitSteps: GIT_STEPS,
  async run(chaos) {
    const { world, limits } = chaos;
    world.init({ 'prd.md': `${PRD}\n` });
    world.configure({ limits });
    const bothBegun = together(2);
    chaos.play(async (turn) => {
      if (turn.role !== 'developer' || (await bothBegun(turn))) await agree(turn);
    });

    const report = await chaos.finish(['--project', world.repo, '--prd', 'prd.md', '--reviewer', 'scripted']);
    chaos.expectLanded(report, STORIES);
    expect(world.show(report.branch, 'prd.md')).toBe(PRD.replaceAll('[ ]', '[x]'));
    expect(world.events('review.submitted')).toHaveLength(STORIES.length);
    for (const { id, commit, attempts } of report.tasks.filter((task) => STORIES.includes(task.id))) {
      const added = world.git('show', '--format=', commit, '--', 'prd.md').match(/^\+-.*/gm);
      expect([added, attempts]).toEqual([[`+- [x] The file of ${id} is there`], 1]);
    }
  },
};
