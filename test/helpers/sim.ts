import { settingsSchema } from '../../src/core/base/settings.ts';
import { decide } from '../../src/core/commands/decide.ts';
import { plan } from '../../src/core/effects/plan.ts';
import { effectFailed, effectSucceeded, promptSent } from '../../src/core/effects/results.ts';
import { advance } from '../../src/core/rules/advance.ts';
import { finalistsToCompare } from '../../src/core/state/candidates.ts';
import { rosterSchema } from '../../src/core/state/roster.ts';
import { crewKind } from '../../src/kinds/crew/kind.ts';
import { COMMANDS, evolve, parseEvent } from '../../src/kinds/kinds.ts';
import { reportOf } from '../../src/views/report.ts';

const PROJECT = { root: '/repo', subdir: '', gitDir: '/repo/.git' };
const MOST_STEPS = 20_000;

const beginCrew = (start, found) => crewKind.begin(start, { task: start.goal }, found);

/** The core alone, with the test as its clock, its agents and its git. Turns stay open until the test ends them. */
export class Sim {
  now = 1_000_000;
  /** The earliest time that a rule is waiting for. */
  wakeAt = Number.POSITIVE_INFINITY;
  room = 50;
  /** What is special about every agent's session. */
  sessions = {};
  journal = [];
  prompts = [];
  /** The agents that have changed files while they answered a message. */
  edited = new Set();
  run;
  /** Sees each event before it is applied. */
  watch = (_event) => {};
  #commits = 0;

  constructor(settings = {}, more = {}, opening = beginCrew) {
    const usual = { checks: ['test'], workspace: { setup: '' }, review: { reviewers: [] } };
    const start = { runId: 'run', goal: 'Build it.', project: PROJECT, base: 'base', provider: 'one', ...more };
    start.troupe = rosterSchema.parse(more.troupe ?? {});
    this.record(opening({ ...start, settings: settingsSchema.parse({ ...usual, ...settings }) }, { checks: [] }));
  }

  /** A run whose lead has declared these tasks and ended its turn. */
  static planned(tasks, settings = {}, more = {}) {
    const sim = new Sim(settings, more).flow();
    const specs = tasks.map((task) => ({ role: 'developer', ...(typeof task === 'string' ? { taskId: task } : task) }));
    sim.must('lead', 'declare_tasks', { tasks: specs });
    return sim.end('lead');
  }

  record(events) {
    for (const event of events) {
      const entry = { ...parseEvent(event.type, event), seq: this.journal.length + 1, at: this.now };
      this.watch(entry);
      this.journal.push(JSON.stringify(entry));
      this.run = evolve(this.run, entry);
    }
  }

  settle() {
    for (let steps = 0; steps < MOST_STEPS; steps++) {
      this.wakeAt = Number.POSITIVE_INFINITY;
      const reached = (time) => {
        if (time > this.now) this.wakeAt = Math.min(this.wakeAt, time);
        return time <= this.now;
      };
      const room = this.room - [...this.run.agents.values()].filter((agent) => agent.process !== 'down').length;
      const events = advance(this.run, { reached, room, othersWaiting: false });
      if (events.length === 0) return;
      this.record(events);
    }
    throw new Error(`The rules go round in circles: ${this.journal.slice(-6).join('\n')}`);
  }

  /** Ends an effect with `{ result }` or `{ error }`. With `{ sent: true }`, a prompt reaches its agent. */
  resolve(effect, { result, error, sent }) {
    const { run, now } = this;
    if (effect.kind === 'inspect') this.edited.delete(effect.agentId);
    if (sent) {
      const agent = this.agent(effect.agentId);
      const { taskId } = agent.turn;
      this.prompts.push({ agentId: agent.id, taskId, text: run.kind.renderTurn(run, agent, agent.turn, {}) });
      this.record(promptSent(run, effect));
    } else {
      this.record(error ? effectFailed(run, effect, error, now) : effectSucceeded(run, effect, result, now));
    }
    this.settle();
  }

  /** How an effect comes out when all goes well. Nothing, for a turn that is the test's to end. */
  usual(effect) {
    if (effect.kind === 'cancel') return undefined;
    if (effect.kind !== 'prompt') return { result: this.#usualResult(effect) };
    const { turn } = this.agent(effect.agentId);
    if (!turn.sent) return { sent: true };
    return turn.cancelling ? { result: { end: { reason: 'cancelled', words: '' } } } : undefined;
  }

  #usualResult(effect) {
    const agent = this.agent(effect.agentId);
    const session = agent && {
      id: agent.id,
      reloaded: agent.session !== undefined,
      systemPrompt: false,
      ...this.sessions,
      ...agent.wishes[0],
    };
    switch (effect.kind) {
      case 'prepare':
        return { conflicts: [], commit: 'unchanged' };
      case 'inspect':
        return this.edited.has(agent.id) ? this.sha() : agent.job.editing.commit;
      case 'launch':
        return { session };
      case 'choose':
        return session;
      case 'commit': {
        const changes = [{ status: 'added', path: `${agent.job.taskId}.txt`, blob: 'blob' }];
        return { kind: 'committed', commit: this.sha(), base: this.run.head, changes };
      }
      case 'handOver':
        return { folder: `/yours/${effect.taskId}`, conflicts: [] };
      case 'commitForUser': {
        const changes = [{ status: 'added', path: `${effect.taskId}.txt`, blob: 'blob' }];
        return { kind: 'committed', commit: this.sha(), base: this.run.head, changes };
      }
      case 'build':
        return {
          merged: this.run.queue.batch.taskIds.map((taskId) => ({ taskId, commit: this.sha() })),
          conflicts: [],
        };
      case 'checkpoint':
        return { commit: this.sha(), files: ['a'], left: [] };
      case 'check':
      case 'checkHead':
      case 'recheckHead':
        return { ms: 0, fromScratch: true, rewritten: [], findings: [] };
      case 'examineTests':
        return { evidence: { changed: [], findings: [], key: effect.commit } };
      case 'compareCandidates': {
        const entries = finalistsToCompare(this.run, this.run.tasks.get(effect.taskId)).map(({ id: taskId }, at) => {
          const work = effect.commits[at];
          return { taskId, work, anonymous: work, lines: 1, passes: [], fails: [] };
        });
        return { base: this.run.head, commit: 'candidates', entries };
      }
      case 'detectChecks':
        return { checks: [] };
      default:
        return undefined;
    }
  }

  /** Carries out effects until only open turns are left. */
  flow() {
    this.settle();
    for (let steps = 0; steps < MOST_STEPS; steps++) {
      const effect = plan(this.run).find((wanted) => this.usual(wanted));
      if (!effect) return this;
      this.resolve(effect, this.usual(effect));
    }
    throw new Error('The effects never end.');
  }

  call(by, name, args = {}) {
    const outcome = decide(this.run, {
      by,
      name,
      args,
      now: this.now,
      admit: () => true,
      allCommands: COMMANDS,
      library: this.library,
    });
    this.record(outcome.events);
    return outcome;
  }

  must(by, name, args = {}) {
    const { ok, text } = this.call(by, name, args);
    if (!ok) throw new Error(`${name} was refused: ${text}`);
    this.flow();
    return text;
  }

  /** A command of the user. As under the server, a finished run that it reopens is resumed. */
  steer(name, args = {}) {
    const { ok, text, reopened } = this.call('user', name, args);
    if (!ok) throw new Error(`${name} was refused: ${text}`);
    if (reopened) this.record([{ type: 'run.resumed' }]);
    this.flow();
    return text;
  }

  /** Gives the refusal, and fails if there was none. */
  refusal(by, name, args = {}) {
    const { ok, text } = this.call(by, name, args);
    if (ok) throw new Error(`${name} was carried out: ${text}`);
    return text;
  }

  end(agentId, end = {}, more = {}) {
    const effect = { kind: 'prompt', agentId, turn: this.agent(agentId).turn.number };
    this.resolve(effect, { result: { end: { reason: 'finished', words: '', ...end }, ...more } });
    return this.flow();
  }

  deliver(agentId, summary = 'Done.') {
    this.must(agentId, 'complete_task', { summary });
    return this.end(agentId);
  }

  wait(ms) {
    const until = this.now + ms;
    while (this.wakeAt <= until) {
      this.now = this.wakeAt;
      this.flow();
    }
    this.now = until;
    return this.flow();
  }

  library = { recall: () => [], isPinned: () => false, isByUser: () => false, skill: () => undefined };
  sha = () => `commit${++this.#commits}`;
  agent = (id) => this.run.agents.get(id);
  events = (type) => this.journal.map((text) => JSON.parse(text)).filter((event) => event.type === type);
  told = (agentId) => this.prompts.filter((prompt) => prompt.agentId === agentId).map(({ text }) => text);
  task = (id) => this.report.tasks.find((task) => task.id === id);

  get report() {
    return reportOf(this.run, { runDir: '/run', driven: true, now: this.now });
  }

  /** The agents that are in a turn. */
  get busy() {
    return [...this.run.agents.values()].filter((agent) => agent.turn).map(({ id }) => id);
  }
}
