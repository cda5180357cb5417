import { readSkills } from '../../config/skills.ts';
import { dirOf } from '../../core/base/project.ts';
import { LEAD } from '../../core/base/roles.ts';
import type { ProjectKnowledge } from '../../core/commands/command.ts';
import { toolsFor } from '../../core/commands/tools.ts';
import type { Background } from '../../core/prompts/background.ts';
import type { Agent } from '../../core/state/agent.ts';
import type { Run } from '../../core/state/run.ts';
import type { Provider } from '../../protocol/provider.ts';
import { toolsPrompt } from '../../protocol/tools-prompt.ts';
import { instructionsFor } from '../instructions.ts';
import type { Services } from '../services.ts';

const EARLIER_RUNS = 3;

export const projectKnowledge = ({ knowledge }: Services, { project }: Run): ProjectKnowledge => ({
  recall: (query) => knowledge.search(dirOf(project), query, 8),
  skill(name) {
    const found = readSkills(project).skills.find((skill) => skill.name.toLowerCase() === name.toLowerCase());
    return found && `${found.body}\n\n(From ${found.file})`;
  },
});

/** Loads what a run's prompts need from outside the run: instructions, skills, stored knowledge and earlier runs. */
export class BackgroundLoader {
  readonly #services: Services;
  readonly #run: Run;
  /** By agent, a fingerprint of the skills that it was last told about. */
  readonly #skillsSent = new Map<string, string>();

  constructor(services: Services, run: Run) {
    this.#services = services;
    this.#run = run;
  }

  backgroundFor(agent: Agent, provider: Provider): Background {
    const run = this.#run;
    const { knowledge, journal } = this.#services;
    const instructions = agent.turn?.describesRole
      ? instructionsFor(agent.role, run.roster.roles, run.kind)
      : undefined;
    // An agent needs commands to use skills and stored knowledge.
    if (!run.kind.agentsUseCommands) return { instructions };
    const skills = this.#changedSkills(agent);
    if (!agent.turn?.describesRole) return { skills };

    const project = dirOf(run.project);
    const task = run.tasks.get(agent.job?.taskId ?? '');
    const runs = agent.id === LEAD ? journal.list({ project, limit: EARLIER_RUNS + 1 }) : [];
    return {
      skills,
      instructions,
      reach: toolsPrompt(provider, toolsFor(run, agent.role)),
      knowledge: knowledge.search(project, task ? `${task.title} ${task.description} ${task.files}` : run.goal, 5),
      earlier: runs.filter(({ id }) => id !== run.id).slice(0, EARLIER_RUNS),
    };
  }

  /** The project's skills, or undefined if the agent already knows them as they are. */
  #changedSkills(agent: Agent) {
    const { skills } = readSkills(this.#run.project);
    const fingerprint = skills.map(({ name, description, body }) => name + description + body).join();
    // A turn that describes the role is the first of its session, which knows no skills yet.
    const known = agent.turn?.describesRole ? '' : (this.#skillsSent.get(agent.id) ?? '');
    this.#skillsSent.set(agent.id, fingerprint);
    return fingerprint === known ? undefined : skills;
  }
}
