import { LEAD } from '../base/roles.ts';
import { clip, oneLine, paragraphs } from '../base/text.ts';
import type { Event, EventOf } from '../events/event.ts';
import type { Decision } from '../state/approval.ts';
import { submissionOf } from '../state/attempt.ts';
import { declaredTasks } from '../state/candidates.ts';
import type { Knowledge } from '../state/knowledge.ts';
import type { Run } from '../state/run.ts';

const MAX_LESSONS = 5;
const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s+/;
const LABEL =
  /^[#*_\s]*(?:lessons?(?: learn(?:ed|t))?|learn(?:ed|t|ings?)|gotchas?|pitfalls?|caveats?)[*_\s]*(?::[*_\s]*|$)/i;
const LESSON_PHRASE =
  /\b(?:(?:I|we) learn(?:ed|t)|turn(?:s|ed) out|beware|watch out|next time|lesson(?: learn(?:ed|t))?:)/i;

/**
 * Finds the lessons in a summary: text after a label such as "Lesson:", the list below such a heading, and sentences
 * with a phrase such as "turns out".
 */
export function lessonsIn(summary: string): string[] {
  const found: string[] = [];
  let listing = false;
  for (const row of summary.split(/\r?\n/).filter((text) => text.trim())) {
    const text = row.replace(BULLET, '').trim();
    const labelled = LABEL.test(text);
    const rest = text.replace(LABEL, '');
    if (labelled || (listing && BULLET.test(row))) found.push(rest);
    else found.push(...text.split(/(?<=[.!?])\s+/).filter((sentence) => LESSON_PHRASE.test(sentence)));
    listing = labelled ? rest === '' : listing && BULLET.test(row);
  }
  return [...new Set(found.filter(Boolean))].slice(0, MAX_LESSONS).map((lesson) => clip(lesson, 1000));
}

type Noted = EventOf<'knowledge.noted'>;

const noted = (run: Run, kind: Knowledge['kind'], key: string, content: string, by: string): Noted => ({
  type: 'knowledge.noted',
  kind,
  key: oneLine(key, 100),
  content,
  source: `${by} in run ${run.id}`,
});

export const decisionNoted = (run: Run, { title, rationale, reason, by }: Decision): Noted =>
  noted(run, 'decision', title, paragraphs(title, rationale, reason), by);

/**
 * Stores a run's accepted decisions and the lessons in its summaries, for the project's later runs. A run that finishes
 * again stores only what is new, since the user may have edited or deleted the rest.
 */
export function knowledgeToKeep(run: Run): Event[] {
  const summaries = [
    ...declaredTasks(run).map((task) => ({ by: task.agentId ?? task.id, text: submissionOf(task)?.summary })),
    { by: LEAD, text: run.lead.summary },
  ];
  const entries = [
    ...[...run.decisions.values()]
      .filter(({ status }) => status === 'accepted')
      .map((decision) => decisionNoted(run, decision)),
    ...summaries.flatMap(({ by, text = '' }) =>
      lessonsIn(text).map((lesson) => noted(run, 'lesson', lesson, lesson, by)),
    ),
  ];
  const latestByKey = new Map(entries.map((entry) => [entry.key, entry]));
  return [...latestByKey.values()].filter(({ key, content }) => run.knowledgeNoted.get(key) !== content);
}
