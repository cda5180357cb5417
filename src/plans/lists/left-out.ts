import { isToRun, type ReadStory } from '../story.ts';

/** Leaves out the stories that wait, directly or not, for one of `postponed`. Their tool would not start them either. */
export function leaveOutDependants(stories: ReadStory[], postponed: string[]): void {
  const waitedFor = [...postponed];
  for (const id of waitedFor) {
    for (const story of stories.filter((each) => isToRun(each) && each.dependsOn.includes(id))) {
      story.leftOut = `it waits for ${id}, which is not run`;
      waitedFor.push(story.id);
    }
  }
}

/** Whether a story waits for one that is not done. If not, a status of "blocked" has a cause outside the file. */
export const hasOpenDependency = ({ dependsOn }: ReadStory, stories: ReadStory[]): boolean =>
  stories.some(({ id, done }) => !done && dependsOn.includes(id));
