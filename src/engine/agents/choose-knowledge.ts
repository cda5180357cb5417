import { dirOf } from '../../core/base/project.ts';
import type { Agent } from '../../core/state/agent.ts';
import type { ChosenKnowledge, Knowledge } from '../../core/state/knowledge.ts';
import type { Run } from '../../core/state/run.ts';
import type { KnowledgeBase } from '../../store/knowledge.ts';

const RELEVANT_ENTRIES = 5;
const NOTES_OF_USER = 5;

/**
 * What an agent should know of its project: the pinned entries, those that share the most words with its task, and the
 * user's latest other notes, which may be too general to share any.
 */
export function chooseKnowledge(store: KnowledgeBase, run: Run, agent: Agent): ChosenKnowledge[] {
  const project = dirOf(run.project);
  const task = run.tasks.get(agent.job?.taskId ?? '');
  const subject = task ? `${task.title} ${task.description} ${task.files}` : run.goal;
  const chosen: ChosenKnowledge[] = [];
  function take(why: ChosenKnowledge['why'], entries: Knowledge[], limit?: number): void {
    const others = entries.filter((entry) => !chosen.some(({ key }) => key === entry.key));
    chosen.push(...others.slice(0, limit).map((entry) => ({ ...entry, why })));
  }
  take('pinned', store.pinned(project));
  take('relevant', store.search(project, subject, chosen.length + RELEVANT_ENTRIES), RELEVANT_ENTRIES);
  take('user', store.notesOfUser(project, chosen.length + NOTES_OF_USER), NOTES_OF_USER);
  return chosen;
}
