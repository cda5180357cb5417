import { readSkills } from '../../config/skills.ts';
import { dirOf } from '../../core/base/project.ts';
import { LEAD, USER } from '../../core/base/roles.ts';
import type { ProjectKnowledge } from '../../core/commands/command.ts';
import { toolsFor } from '../../core/commands/tools.ts';
import type { Background } from '../../core/prompts/background.ts';
import type { Agent } from '../../core/state/agent.ts';
import type { ChosenKnowledge } from '../../core/state/knowledge.ts';
import type { Run } from '../../core/state/run.ts';
import type { Provider } from '../../protocol/provider.ts';
import { toolsPrompt } from '../../protocol/tools-prompt.ts';
import { readAttachment } from '../attachments.ts';
import { instructionsFor } from '../instructions.ts';
import type { Services } from '../services.ts';
import { chooseKnowledge } from './choose-knowledge.ts';

const EARLIER_RUNS = 3;

export const projectKnowledge = (services: Services, { id: runId, project }: Run): ProjectKnowledge => ({
  recall: (query) => services.knowledge.search(dirOf(project), query, 8),
  isByUser: (key) => services.knowledge.isByUser(dirOf(project), key),
  isPinned: (key) => services.knowledge.isPinned(dirOf(project), key),
  attachment: (id) => readAttachment(services, id, runId)?.attachment,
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
  /** By agent, fingerprints of the knowledge that its session has been given. */
  readonly #knowledgeSent = new Map<string, Set<string>>();

  constructor(services: Services, run: Run) {
    this.#services = services;
    this.#run = run;
  }

  backgroundFor(agent: Agent, provider: Provider): Background {
    const run = this.#run;
    const { journal } = this.#services;
    const instructions = agent.turn?.describesRole
      ? instructionsFor(agent.role, run.roster.roles, run.kind)
      : undefined;
    const chosen = chooseKnowledge(this.#services.knowledge, run, agent);
    // An agent needs commands to use skills. One that has none gets prompts that are each complete by themselves.
    if (!run.kind.agentsUseCommands) return { instructions, knowledge: chosen };
    const knowledge = this.#newKnowledge(agent, chosen);
    const skills = this.#changedSkills(agent);
    if (!agent.turn?.describesRole) return { skills, knowledge };

    const project = dirOf(run.project);
    const runs = agent.id === LEAD ? journal.list({ project, limit: EARLIER_RUNS + 1 }) : [];
    return {
      skills,
      instructions,
      reach: toolsPrompt(provider, toolsFor(run, agent.role)),
      knowledge,
      earlier: runs.filter(({ id }) => id !== run.id).slice(0, EARLIER_RUNS),
    };
  }

  /** The entries that the agent has not been given yet. In the middle of a job, it is given only the user's. */
  #newKnowledge({ id, turn }: Agent, chosen: ChosenKnowledge[]): ChosenKnowledge[] {
    // A prompt that was cut short may never have reached the model.
    const startsAfresh = turn?.describesRole || turn?.followUp?.kind === 'continue';
    const sent = (startsAfresh ? undefined : this.#knowledgeSent.get(id)) ?? new Set();
    const fingerprintOf = ({ key, content, why }: ChosenKnowledge) => JSON.stringify([key, content, why === 'pinned']);
    const isDue = ({ why, source }: ChosenKnowledge) =>
      startsAfresh || turn?.describesJob || why === 'pinned' || source.split(' ')[0] === USER;
    const fresh = chosen.filter((entry) => isDue(entry) && !sent.has(fingerprintOf(entry)));
    for (const entry of fresh) sent.add(fingerprintOf(entry));
    this.#knowledgeSent.set(id, sent);
    return fresh;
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
