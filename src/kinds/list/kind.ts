import type { Detected } from '../../core/base/outcomes.ts';
import { KERNEL_COMMANDS } from '../../core/commands/table.ts';
import type { Event } from '../../core/events/event.ts';
import { beginRun } from '../../core/rules/lifecycle.ts';
import { crewKind } from '../crew/kind.ts';
import type { KindDefinition, Opening, RunRequest } from '../definition.ts';
import { documentOf, openDocument } from '../prd/begin.ts';
import { prdEvents } from '../prd/events.ts';
import { prdLongTexts, renderPrdTurn } from '../prd/prompts.ts';
import { executorModel, storiesBlockedBy, storyNeeds, storyReviewers } from '../prd/state.ts';
import { passOnToAuthors, withoutLead } from './messages.ts';

/** With no planner to read them, the user's context files go to every agent. */
function begin(opening: Opening, { source, tracked, context }: RunRequest, found: Detected): Event[] {
  if (source?.kind !== 'prd') throw new Error('A run without a planner starts from a file with stories.');
  const { goal, document, warnings } = documentOf(source, tracked);
  const companions = [...(document.companions ?? []), ...(context ? [{ name: 'context.md', text: context }] : [])];
  return [
    ...beginRun({ ...opening, goal }, found, { kind: 'list', withoutLead: true, extraChecks: document.gates }),
    ...openDocument({ ...document, companions }, false),
    ...warnings,
  ];
}

/** The tasks are the stories of a file, which run in its own order. There is no lead: the reviewers' verdicts decide. */
export const listKind: KindDefinition = {
  ...crewKind,
  name: 'list',
  title: 'A run without a planner',
  leadSumsUp: false,
  usesRoleSettings: true,
  commands: KERNEL_COMMANDS.map(withoutLead),
  leadTools: [],

  accepts: ({ source, withoutPlanner = false }) => withoutPlanner && source?.kind === 'prd',
  begin,
  extraChecks: (run) => run.prd?.gates ?? [],

  unmetNeeds: storyNeeds,
  tasksBlockedBy: storiesBlockedBy,
  modelFor: executorModel,
  reviewersFor: storyReviewers,
  passOnWords: passOnToAuthors,
  renderTurn: renderPrdTurn,
  longTexts: prdLongTexts,
  events: prdEvents,
};
