import type { Detected } from '../../core/base/outcomes.ts';
import { DEVELOPER, LEAD, USER } from '../../core/base/roles.ts';
import { clip, lines, oneLine, paragraphs, quote } from '../../core/base/text.ts';
import type { Event, EventOf } from '../../core/events/event.ts';
import { tell, warned } from '../../core/rules/inbox.ts';
import { beginRun, type Start } from '../../core/rules/lifecycle.ts';
import { byPriority, turnOrder } from '../../plans/order.ts';
import type { Source } from '../../plans/source.ts';
import type { Story } from '../../plans/story.ts';
import type { Opening, RunRequest } from '../definition.ts';
import { startWithLead } from '../definition.ts';

/** The maximum total length of the stories in the planner's first prompt. */
const OPENING_CHARS = 60_000;

export interface Document extends Omit<EventOf<'prd.opened'>, 'type' | 'order' | 'storyCount' | 'opening'> {
  /** If there are none, the planner writes them. */
  stories: Story[];
  inTurn?: boolean;
}

function openingPrompt(open: Story[], ordered: boolean, frontEnd: boolean): string {
  const describe = ({ id, title, description, files }: Story) =>
    clip(
      lines(`${id}: ${title}`, files.length > 0 && `Files: ${files.join(', ')}`, oneLine(description, 1000)),
      Math.floor(OPENING_CHARS / open.length),
    );
  return paragraphs(
    `These stories are open:\n${quote(USER, paragraphs(...open.map(describe)))}`,
    ordered &&
      'The PRD declares no dependencies, so they run one at a time, in that order. For each story that needs none of ' +
        'those before it, direct EXECUTE to start it now. In doubt, leave it.',
    frontEnd && 'Where its files do not show that a story is front-end work, direct EXECUTE with `frontend: true`.',
    'Then end your turn, and work begins.',
  );
}

/** Opens the document and declares its stories. Those that it marks as done are recorded as landed. */
export function openDocument({ stories, inTurn, ...document }: Document, opening: boolean): Event[] {
  const open = byPriority(stories);
  return [
    { type: 'prd.opened', ...document, order: turnOrder({ stories, inTurn }), storyCount: stories.length, opening },
    ...stories.map((story): Event => {
      const { done: _, leftOut: __, ...spec } = story;
      return {
        type: 'task.declared',
        task: { ...spec, role: DEVELOPER, priority: -1 - open.indexOf(story), by: USER },
      };
    }),
    ...stories.flatMap(({ id: taskId, done, leftOut }): Event[] => {
      if (done) return [{ type: 'task.landed', taskId }];
      return leftOut ? [{ type: 'task.closed', taskId, as: 'skipped', reason: leftOut }] : [];
    }),
  ];
}

/** The first events of a PRD run. */
export function beginPrd(start: Start, found: Detected, document: Document): Event[] {
  const { frontendDev, frontendReviewer } = start.settings.roles;
  const open = byPriority(document.stories);
  const ordered = turnOrder(document).length > 0 && document.stories.every(({ dependsOn }) => dependsOn.length === 0);
  const frontEnd = open.length > 0 && (frontendDev ?? frontendReviewer) !== undefined;
  const opening = ordered || frontEnd;
  return [
    ...beginRun(start, found, { kind: 'prd', leadModel: start.settings.roles.planner, extraChecks: document.gates }),
    ...openDocument(document, opening),
    ...(opening ? [tell(LEAD, openingPrompt(open, ordered, frontEnd))] : []),
  ];
}

/** What a run takes from a file with stories: its goal, the document, and the warnings of its reader. */
export function documentOf({ file, fileName, prd }: Source & { kind: 'prd' }, tracked: string | undefined) {
  const { name = fileName, background, gates, stories, inTurn, format, tag, companions, warnings } = prd;
  const document: Document = { file, tracked, background, gates, stories, inTurn, format, tag, companions };
  return { goal: name, document, warnings: warnings.map((warning) => warned(`${fileName}: ${warning}`)) };
}

/** Begins a PRD run. The planner writes the stories if the request is a task, or a file with no story in it. */
export function beginFromRequest(opening: Opening, request: RunRequest, found: Detected): Event[] {
  const { source, tracked, task = '' } = request;
  const begin = (goal: string, document: Document) => beginPrd(startWithLead(opening, goal, request), found, document);
  if (source?.kind !== 'prd') return begin(task, { background: '', gates: [], stories: [] });
  const { file, text, prd } = source;
  if (prd.stories.length === 0) {
    const warning = warned(`${file} has no stories that could be made out, so the planner rewrites it.`);
    return [...begin(text, { file, background: '', gates: prd.gates, stories: [] }), warning];
  }
  const { goal, document, warnings } = documentOf(source, tracked);
  return [...begin(goal, document), ...warnings];
}
