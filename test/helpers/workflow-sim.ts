import { beginWorkflow } from '../../src/kinds/workflow/begin.ts';
import { concatenate } from '../../src/kinds/workflow/inputs.ts';
import { parsePlan } from '../../src/plans/workflow.ts';
import { Sim } from './sim.ts';

/** A workflow on the core alone. The test gives the replies of its writers and judges. */
export class WorkflowSim extends Sim {
  constructor(given, settings = {}) {
    const parsed = parsePlan(given);
    if (!parsed.ok) throw new Error(parsed.errors.join('\n'));
    super(settings, {}, (start) => beginWorkflow(start, { plan: parsed.plan, hash: 'hash' }));
    this.flow();
  }

  usual(effect) {
    if (effect.kind === 'read-files') return { result: [] };
    if (effect.kind !== 'compute') return super.usual(effect);
    return { result: { text: concatenate(this.run, this.run.workflow.nodes.get(effect.nodeId)), errors: [] } };
  }

  reply(agentId, text) {
    return this.end(agentId, {}, { reply: { text, errors: text ? [] : ['Its reply is empty.'] } });
  }

  /** Ends turns until none is left. */
  work(textOf = (nodeId, _role) => `Text of ${nodeId}`) {
    while (this.busy.length > 0) {
      const { id, role, turn } = this.agent(this.busy[0]);
      this.reply(id, textOf(turn.taskId, role));
    }
    return this;
  }

  answer = (verb, reason) => this.steer(verb, { id: this.report.waitingFor[0].id, reason });
  lastPrompt = (nodeId) => this.told(`${nodeId}-writer`).at(-1);

  get statuses() {
    return Object.fromEntries(this.report.tasks.map(({ id, status }) => [id, status]));
  }
}
