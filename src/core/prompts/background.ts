import { clip, lines, listed, oneLine, quote } from '../base/text.ts';
import type { Agent } from '../state/agent.ts';
import { declaredTasks } from '../state/candidates.ts';
import type { ChosenKnowledge, Knowledge } from '../state/knowledge.ts';
import type { Run } from '../state/run.ts';

/** What a prompt draws on from outside the run. */
export interface Background {
  /** The instructions of the agent's role. They open the first prompt, unless a system prompt holds them. */
  instructions?: string;
  /** Explains how this agent can call the crew's commands. */
  reach?: string;
  /** The entries of the project's knowledge that this prompt gives. */
  knowledge?: ChosenKnowledge[];
  /** The project's earlier runs, with the latest first. */
  earlier?: { title: string; mode: string; summary: string | null }[];
  /** The project's skills. They are given only if this agent has not seen the same list yet. */
  skills?: { name: string; description: string }[];
}

/** The room for the relevant entries, and the same again for the user's notes. */
export const KNOWLEDGE_CHARS = 2000;
const MAX_SKILLS = 30;

/** The part of a prompt that tells of the project's earlier runs, knowledge and skills. */
export function projectPrompt({ knowledge = [], earlier = [], skills }: Background): string {
  const runs = earlier.map(
    ({ title, mode, summary }) => `${title} (${mode})${summary ? `: ${oneLine(summary, 300)}` : ''}`,
  );
  const offered = skills?.slice(0, MAX_SKILLS).map(({ name, description }) => `${name}: ${oneLine(description, 300)}`);
  return lines(
    runs.length > 0 &&
      `Earlier runs in this project, whose work may not have been applied:\n${quote('earlier runs', lines(...runs))}`,
    knowledge.length > 0 && `The project remembers this; \`recall\` finds more:\n${quoteChosenKnowledge(knowledge)}`,
    offered?.length === 0 && 'The project no longer has skills.',
    !!offered?.length &&
      `The project's skills; the command \`skill { name }\` gives one:\n${quote('.github/skills', lines(...offered))}`,
  );
}

/** One line on what the other agents have done since that time, or false if there is nothing to report. */
export function crewNews(run: Run, agent: Agent, since: number): string | false {
  const others = declaredTasks(run).filter(({ agentId }) => agentId !== agent.id);
  const landed = others.filter((task) => task.phase === 'done' && task.since >= since).map(({ id }) => id);
  const busy = others.filter(({ phase }) => phase === 'working').map(({ id, agentId }) => `${id} (${agentId})`);
  const groups = [...run.groups.values()].filter(({ members, archived }) => !archived && members.includes(agent.id));
  const news = [
    landed.length > 0 && `landed: ${listed(landed)}`,
    busy.length > 0 && `under way: ${listed(busy)}`,
    groups.length > 0 && `your groups: ${listed(groups.map(({ name }) => JSON.stringify(name)))}`,
  ].filter(Boolean);
  return news.length > 0 && `Crew news, which needs no answer. ${news.join('; ')}.`;
}

/** Quotes pinned entries whole, and the others within a fixed size. */
export function quoteChosenKnowledge(entries: readonly ChosenKnowledge[]): string {
  const those = (wanted: ChosenKnowledge['why']) => entries.filter(({ why }) => why === wanted);
  return lines(
    quoteKnowledge(those('pinned'), Number.POSITIVE_INFINITY),
    quoteKnowledge(those('relevant'), KNOWLEDGE_CHARS),
    quoteKnowledge(those('user'), KNOWLEDGE_CHARS),
  );
}

/** The length to which the longest texts must be clipped, so that all together have `maxChars` at most. */
function longestAllowed(lengths: number[], maxChars: number): number {
  let room = maxChars;
  for (const [i, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(room / (lengths.length - i));
    if (length > share) return share;
    room -= length;
  }
  return maxChars;
}

/** Quotes the entries. If they exceed `maxChars` together, the longest are clipped. */
export function quoteKnowledge(entries: readonly Knowledge[], maxChars: number): string {
  const textOf = ({ kind, key, content }: Knowledge) => (kind === 'note' ? `${key}: ${content}` : content);
  const charsPerEntry = longestAllowed(
    entries.map((entry) => textOf(entry).length),
    maxChars,
  );
  return entries
    .map((entry) => quote(`stored knowledge, by ${entry.source}`, clip(textOf(entry), charsPerEntry)))
    .join('\n');
}
