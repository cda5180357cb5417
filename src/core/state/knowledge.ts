import { z } from 'zod';
import { LEAD } from '../base/roles.ts';
import { clip, oneLine, paragraphs, quote } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Decision } from './approval.ts';
import { type Run, tasksOf } from './run.ts';

/** Something that a project knows beyond one run. A later entry replaces an earlier one with its key. */
export const knowledgeSchema = z.object({
  key: z.string(),
  kind: z.enum(['note', 'decision', 'lesson']),
  content: z.string(),
  source: z.string(),
});
export type Knowledge = z.infer<typeof knowledgeSchema>;

const MOST_LESSONS = 5;
const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s+/;
const LABEL =
  /^[#*_\s]*(?:lessons?(?: learn(?:ed|t))?|learn(?:ed|t|ings?)|gotchas?|pitfalls?|caveats?)[*_\s]*(?::[*_\s]*|$)/i;
const TELLING = /\b(?:(?:I|we) learn(?:ed|t)|turn(?:s|ed) out|beware|watch out|next time|lesson(?: learn(?:ed|t))?:)/i;

/** What follows a label such as "Lesson:", the list below such a heading, and sentences that read like a lesson. */
export function lessonsIn(summary: string): string[] {
  const found: string[] = [];
  let listing = false;
  for (const row of summary.split(/\r?\n/).filter((text) => text.trim())) {
    const text = row.replace(BULLET, '').trim();
    const labelled = LABEL.test(text);
    const rest = text.replace(LABEL, '');
    if (labelled || (listing && BULLET.test(row))) found.push(rest);
    else found.push(...text.split(/(?<=[.!?])\s+/).filter((sentence) => TELLING.test(sentence)));
    listing = labelled ? rest === '' : listing && BULLET.test(row);
  }
  return [...new Set(found.filter(Boolean))].slice(0, MOST_LESSONS).map((lesson) => clip(lesson, 1000));
}

const noted = (run: Run, kind: Knowledge['kind'], key: string, content: string, by: string): Event => ({
  type: 'knowledge.noted',
  kind,
  key: oneLine(key, 100),
  content,
  source: `${by} in run ${run.id}`,
});

export const decisionNoted = (run: Run, { title, rationale, reason, by }: Decision): Event =>
  noted(run, 'decision', title, paragraphs(title, rationale, reason), by);

/** What is worth keeping from a run that ends. */
export function knowledgeToKeep(run: Run): Event[] {
  const summaries = [
    ...tasksOf(run).map((task) => ({ by: task.agentId ?? task.id, text: task.summary })),
    { by: LEAD, text: run.lead.summary },
  ];
  return [
    ...[...run.decisions.values()]
      .filter(({ status }) => status === 'accepted')
      .map((decision) => decisionNoted(run, decision)),
    ...summaries.flatMap(({ by, text = '' }) =>
      lessonsIn(text).map((lesson) => noted(run, 'lesson', lesson, lesson, by)),
    ),
  ];
}

/** The entries, quoted, sharing that many characters. */
export function quoteKnowledge(entries: readonly Knowledge[], room: number): string {
  const told = ({ kind, key, content }: Knowledge) => (kind === 'note' ? `${key}: ${content}` : content);
  const share = Math.floor(room / entries.length);
  return entries.map((entry) => quote(`stored knowledge, by ${entry.source}`, clip(told(entry), share))).join('\n');
}
